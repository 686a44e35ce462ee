"""A real server and a real browser."""

import contextlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

COMMAND = str(Path(sys.executable).with_name("evalsight"))
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=40_000)


@contextlib.contextmanager
def serving(*arguments):
    """The address of `evalsight serve`, on a free port."""
    command = [COMMAND, "serve", *map(str, arguments), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.kill()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser:
        yield browser


def settle(page):
    """Wait until the script has run and stayed idle."""
    idle = "[data-testid=stApp][data-test-script-state=notRunning]"
    page.wait_for_selector("h1, .es-notice", timeout=120_000)
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_selector(idle, timeout=120_000)


def visit(page, address):
    page.goto(address)
    settle(page)


def pick(page, label, option):
    """Choose in a select box or a multi-select."""
    page.get_by_role("combobox", name=re.compile(rf"\b{re.escape(label)}$")).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.locator("h1").click()
    settle(page)
