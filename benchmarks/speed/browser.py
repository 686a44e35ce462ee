"""Servers to time, and the time from a click to the last change of the page."""

import contextlib
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Page

from .processes import EVALSIGHT, Command

# A change counts at the frame that shows it. Streamlit's own sign of running is no part of the result.
WATCH = """
window.times = {acted: 0, painted: 0, ended: 0, told: 0};
for (const kind of ["pointerup", "keydown"]) addEventListener(kind, () => times.acted = performance.now(), true);
new MutationObserver(changes => {
  const own = node => (node.closest ? node : node.parentElement)?.closest("[data-testid=stMain]");
  if (changes.some(change => own(change.target))) requestAnimationFrame(() => times.painted = performance.now());
  if (!times.told && document.querySelector(".es-finding")) times.told = performance.now();
}).observe(document, {subtree: true, childList: true, characterData: true});
new MutationObserver(() => {
  const idle = document.querySelector("[data-test-script-state=notRunning]");
  if (idle && times.ended <= times.acted) requestAnimationFrame(() => times.ended = performance.now());
}).observe(document, {subtree: true, attributeFilter: ["data-test-script-state"]});
"""
_QUIET = """
document.querySelector("[data-testid=stApp][data-test-script-state=notRunning] [data-testid=stMain] h1")
&& !document.querySelector("[data-testid=stSkeleton], [data-testid=stSpinner]")
&& (times.last = times.painted > times.acted ? times.painted : times.ended) > times.acted
&& performance.now() - times.last > 700
"""


def dashboard(folder: Path) -> Callable[[int], Command]:
    return lambda port: [EVALSIGHT, "serve", folder, "--no-browser", "--port", str(port)]


def empty_app(port: int) -> Command:
    options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true", "--logger.level=error"]
    script = Path(__file__).with_name("empty_app.py")
    return [sys.executable, "-m", "streamlit", "run", script, *options, "--browser.gatherUsageStats=false"]


@contextlib.contextmanager
def listening(command: Callable[[int], Command]) -> Iterator[tuple[str, psutil.Popen]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with psutil.Popen(command(port), stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(port):
                if server.poll() is not None:
                    raise SystemExit(f"failed: {command(port)}")
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}/", server
        finally:
            server.kill()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def painted(page: Page) -> float:
    """Wait until the page is still. Seconds from the last click or key, or from the request, to its last change.

    Where nothing changes, to the end of Streamlit's run.
    """
    page.wait_for_function(_QUIET, polling=100, timeout=180_000)
    return page.evaluate("times.last - times.acted") / 1000
