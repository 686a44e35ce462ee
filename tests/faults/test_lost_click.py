import pytest
from driving import pick, serving, visit
from making import results, write
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg


@pytest.mark.browser
def test_a_filter_that_only_the_watcher_received_still_changes_the_numbers(page, tmp_path):
    """On a busy server, a click's own run can lose to the watcher's. Here it never arrives."""
    write(tmp_path / "alder.jsonl", results([True] * 40, category=sorted("ab" * 20)))
    losing = []

    def relay(socket):
        server = socket.connect_to_server()

        def forward(message):
            if not losing or BackMsg.FromString(message).rerun_script.is_auto_rerun:
                server.send(message)

        socket.on_message(forward)

    page.route_web_socket("**/_stcore/stream", relay)
    with serving(tmp_path) as address:
        visit(page, address + "categories")
        losing.append(True)
        pick(page, "Category", "b")
        expect(page.get_by_text("20 scored responses")).to_be_visible(timeout=30_000)
