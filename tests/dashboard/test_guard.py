import asyncio
import urllib.error
import urllib.request

import pytest

from evalsight.dashboard.guard import Guard


def answer(token, host="localhost:1", client="127.0.0.1", query="", kind="http", **headers):
    """The status, or the last message's type for a WebSocket."""
    sent = []

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def send(message):
        sent.append(message)

    raw = [(name.encode(), value.encode()) for name, value in ({"host": host} | headers).items()]
    scope = {"type": kind, "headers": raw, "client": (client, 1), "path": "/", "query_string": query.encode()}
    asyncio.run(Guard(app, token)(scope, None, send))
    return sent[0].get("status", sent[0]["type"])


def test_without_a_token_only_this_machine_under_its_own_name():
    assert answer(None) == 200
    assert answer(None, host="rebound.example:1") == 403
    assert answer(None, client="192.0.2.1") == 403
    assert answer(None, kind="websocket", origin="http://other.example") == "websocket.close"


def test_with_a_token_only_those_who_have_it():
    assert answer("s3cret") == answer("s3cret", query="token=guess") == 403
    assert answer("s3cret", kind="websocket") == "websocket.close"
    assert answer("s3cret", query="token=s3cret") == 303
    assert answer("s3cret", host="lab.example:1", client="192.0.2.1", cookie="evalsight-1=s3cret") == 200


def test_the_running_server_is_guarded(demo_address):
    assert demo_address.startswith("http://127.0.0.1:")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(urllib.request.Request(demo_address, headers={"Host": "rebound.example"}))
