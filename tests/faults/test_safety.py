"""The guards of a running server, and the ways in which a browser might name a file outside the given folders."""

import http.client
import io
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from making import results, write
from PIL import Image
from sweeping import NAMED, draw

from evalsight.dashboard.live import LiveStudy
from evalsight.data.errors import EvalsightError
from evalsight.figures.pictures import full_size
from evalsight.loaders import open_study

SOCKET = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
SOCKET |= {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}
# The command, taking its loopback address for a shared one: no test may open a port to the network.
SHARED = """
import sys
from evalsight.dashboard import cli, server
server.is_loopback = lambda host: False
cli.main(["serve", sys.argv[1], "--port", "0", "--no-browser"])
"""


def ask(address, path="/", method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
    finally:
        connection.close()


@pytest.fixture
def folder(tmp_path):
    """Results, beside a private picture and a private table."""
    Image.new("RGB", (8, 8)).save(tmp_path / "private.png")
    write(tmp_path / "private.csv", "id,question\nq0,the secret\nq1,the secret\n")
    write(tmp_path / "results" / "alder.jsonl", results([True, False]))
    return tmp_path / "results"


def test_only_this_machine_under_its_own_name(demo_address):
    assert urlsplit(demo_address).hostname == "127.0.0.1"
    status, headers, _ = ask(demo_address)
    assert (status, headers["Content-Security-Policy"].startswith("default-src 'self'")) == (200, True)
    assert ask(demo_address, "/_stcore/stream", **SOCKET)[0] == 101
    for foreign in ({"Host": "rebound.example"}, {"Host": "127.0.0.1.example"}, {"Origin": "http://other.example"}):
        assert ask(demo_address, **foreign)[0] == 403
        assert ask(demo_address, "/_stcore/stream", **SOCKET, **foreign)[0] == 403
        assert ask(demo_address, "/_stcore/upload_file/a/b", "PUT", **foreign)[0] == 403


def test_no_address_serves_a_file(demo_address, demo_folder):
    file = (demo_folder / "evalsight.toml").as_posix()
    for route in ("", "/static", "/app/static", "/media", "/component/a", "/_stcore/bidi-components/item_grid"):
        for path in (file, "/.." * 12 + file, "/%2e%2e" * 12 + file, "/" + file):
            assert b"simulated = true" not in ask(demo_address, route + path)[2]


def test_a_shared_server_needs_its_token(folder):
    with subprocess.Popen([sys.executable, "-c", SHARED, folder], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[-1] for line in server.stdout if "http://" in line)
            query = urlsplit(address).query
            assert len(query) > len("token=") + 30
            for path in ("/", "/?token=", "/?token=guess", "/_stcore/health", "/media/a.csv"):
                assert ask(address, path)[0] == 403
            assert ask(address, "/_stcore/stream", **SOCKET)[0] == 403
            status, headers, _ = ask(address, f"/browse?item=q0&{query}")
            assert (status, headers["Location"].endswith("/browse?item=q0")) == (303, True)
            assert "HttpOnly" in headers["Set-Cookie"]
            cookie = headers["Set-Cookie"].partition(";")[0]
            assert ask(address, Cookie=cookie)[0] == 200
            assert ask(address, "/_stcore/stream", **SOCKET, Cookie=cookie)[0] == 101
            assert ask(address, Cookie=cookie, Origin="http://other.example")[0] == 403
        finally:
            server.kill()


def test_a_result_file_names_no_picture_outside(folder):
    private = folder.parent / "private.png"
    (folder / "link.png").symlink_to(private)
    names = [str(private), "../private.png", "private.png", private.as_uri(), "link.png", "own.png"]
    own = write(folder / "own.png", private.read_bytes())
    write(folder / "alder.jsonl", results([True] * len(names), image=names))
    assert open_study(folder).sql("SELECT path FROM pictures")["path"].tolist() == [str(own)]
    own.unlink()
    own.symlink_to(private)
    with pytest.raises(EvalsightError, match="moved"):
        full_size(str(own))


@pytest.mark.parametrize("top", ["../..", "{top}"])
def test_uploaded_settings_name_nothing_outside(folder, top):
    top = top.format(top=folder.parent.as_posix())
    settings = f"""version = 1
        [files."*.jsonl"]
        items = "{top}/private.csv"
        pictures = "{top}"
        [files."{top}/private.csv"]
        model = "taken"
    """
    run = write(folder.parent / "birch.jsonl", results([True, True], image="private.png")).read_bytes()
    live = LiveStudy([str(folder)])
    live.upload([("evalsight.toml", io.BytesIO(settings.encode())), ("birch.jsonl", io.BytesIO(run))])
    study = live.opened[0]
    assert sorted(run.model for run in study.runs) == ["alder", "birch"]
    assert study.sql("SELECT path FROM pictures UNION SELECT question FROM questions").dropna().empty


def test_the_address_names_no_file_outside(folder):
    study, private = open_study(folder), folder.parent / "private.csv"
    for name in (str(private), "../private.csv"):
        assert "the secret" not in str(draw(study, NAMED["files"], section="setup", file=name).elements)
        refused = str(draw(study, NAMED["sql"], query=f"FROM '{name}'").elements)
        assert ("the secret" in refused, "only these tables" in refused) == (False, True)
