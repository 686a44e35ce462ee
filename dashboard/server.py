"""The web server around the shell."""

import contextlib
import functools
import secrets
import socket
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from ..data.errors import EvalsightError
from . import shell
from .guard import Guard, is_loopback
from .live import LiveStudy
from .starting import import_ahead, spare_streamlit

_FIRST_PORT = 8501


def app_arguments(live: LiveStudy, token: str | None) -> dict[str, Any]:
    """For st.App."""
    spare_streamlit()
    return {
        "script_path": functools.partial(shell.main, live),
        "middleware": [Middleware(Guard, token=token)],
        "on_script_error": shell.apologise,
    }


def serve(live: LiveStudy, host: str, port: int | None, open_browser: bool) -> None:
    token = None if is_loopback(host) else secrets.token_urlsafe(24)
    port = _free_port(host, port)
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{name}:{port}/" + (f"?token={token}" if token else "")

    @contextlib.asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        print(f"evalsight is at {address}\nPress Ctrl+C to stop it.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        import_ahead()
        yield

    own = {"server.address": host, "server.port": port, "server.headless": True, "server.enableCORS": True}
    quiet = {"logger.level": "warning", "logger.hideWelcomeMessage": True}
    settings = tomllib.loads((Path(__file__).parent / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    st.App(**app_arguments(live, token), lifespan=announce).run(config=dict(_dotted(settings)) | own | quiet)


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _free_port(host: str, wanted: int | None) -> int:
    cause: object = None
    for port in range(_FIRST_PORT, _FIRST_PORT + 100) if wanted is None else [wanted]:
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
                return probe.getsockname()[1]
        except (OSError, OverflowError) as error:
            cause = error
    raise EvalsightError(f"Cannot listen on {host}: {cause}. Choose another --port or --host.")
