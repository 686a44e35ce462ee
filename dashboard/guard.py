"""Who may talk to the server, and whom its pages may talk to."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Whatever a result file holds, the browser fetches nothing from another address.
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'; form-action 'self'"
)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """Without a token, only this machine, and only under its own name: that defeats DNS rebinding.

    With one, any browser that has once opened the address with `?token=`.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
                )
            await send(message)

        instead = None if scope["type"] == "lifespan" else self._instead(HTTPConnection(scope))
        if instead is None:
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await instead(scope, receive, send_with_policy)

    def _instead(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            address, foreign = urlsplit(f"//{host}"), origin not in (None, "null") and urlsplit(origin).netloc != host
            cookie = f"evalsight-{address.port}"
        except ValueError:
            return PlainTextResponse("The address is malformed.", 400)
        if foreign or (origin == "null" and request.scope["type"] == "websocket"):
            return PlainTextResponse("evalsight does not answer other sites.", 403)
        if self._token is None:
            if is_loopback(address.hostname) and request.client and is_loopback(request.client.host):
                return None
            return PlainTextResponse(
                "evalsight answers only this machine. To share it, use `evalsight serve --host`.", 403
            )
        if hmac.compare_digest(request.query_params.get("token", "").encode(), self._token.encode()):
            response = RedirectResponse(request.url.remove_query_params("token"), 303)
            response.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return response
        if hmac.compare_digest(request.cookies.get(cookie, "").encode(), self._token.encode()):
            return None
        return PlainTextResponse("Open the address that `evalsight serve` printed, with its token.", 403)
