"""The dashboard in Chromium, beside an empty Streamlit app."""

import contextlib
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Page

from evalsight.loaders import open_study
from evalsight.pages.menu import PAGES
from tests.driving import chromium

from .. import generate
from .browser import WATCH, dashboard, empty_app, listening, painted
from .processes import Command, resident


@contextlib.contextmanager
def _tab() -> Iterator[Page]:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(180_000)
        page.add_init_script(WATCH)
        yield page


def _filter_clicks(page: Page, turn: int = 0) -> float:
    """The median of three clicks, which keep 20%, 40% and 60% of the items. Each turn takes other levels."""
    seconds: list[float] = []
    for level in "1234512"[turn % 5 :][:3]:
        page.get_by_role("combobox", name=re.compile("Level$")).click()
        page.wait_for_timeout(400)
        page.get_by_role("option", name=level, exact=True).click()
        seconds.append(painted(page))
        page.keyboard.press("Escape")
    return statistics.median(seconds)


def _next_items(page: Page) -> float:
    seconds: list[float] = []
    for _ in range(5):
        page.keyboard.press("ArrowRight")
        seconds.append(painted(page))
    return statistics.median(seconds)


def _every_page(*folders: Path) -> None:
    """Each page is timed on the first study that fills it, in a new server, which remembers no Result."""
    visits: dict[str, Path] = {}
    for folder in folders:
        study = open_study(folder)
        filled = (page.module for page in PAGES if page.can_show(study, next(iter(study.benchmarks))))
        visits |= {name: folder for name in filled if name not in visits}
        del study
    with _tab() as page:
        with listening(empty_app) as (address, _):
            page.goto(address)
            painted(page)
            empty = _filter_clicks(page)
        print(f"  {'empty app':44}{empty * 1000:7.0f} ms")
        ratios: list[float] = []
        for path, folder in (visits | {"browse?item=q1": folders[0]}).items():
            with listening(dashboard(folder)) as (address, server):
                for name, first, seconds in _views(page, address + path.replace("overview", "")):
                    ratios.append(seconds / empty)
                    rest = f"opens in {first:5.1f} s{resident(server) / 2**20:6.0f} MiB"
                    print(f"  {f'{path} {name}':44}{seconds * 1000:7.0f} ms{ratios[-1]:6.1f}x   {rest}", flush=True)
    print(f"  median {statistics.median(ratios):.1f}x, worst {max(ratios):.1f}x")


def _views(page: Page, address: str) -> Iterator[tuple[str, float, float]]:
    """Each tab of a page: its name, and the seconds that it takes to open and to follow a click."""
    page.goto(address)
    first = painted(page)
    if "item=" in address:
        yield "next", first, _next_items(page)
        return
    tabs = page.get_by_test_id("stMain").get_by_role("radiogroup").first.get_by_role("radio")
    names = tabs.all_inner_texts() or [""]
    yield names[0], first, _filter_clicks(page)
    for turn, name in enumerate(names[1:], 1):
        page.goto(address)
        painted(page)
        tabs.nth(turn).click()
        yield name, painted(page), _filter_clicks(page, turn)


def million() -> None:
    _every_page(generate.varied(), generate.episodes())


def ten_million() -> None:
    _every_page(generate.varied(models=195))


def start() -> None:
    folder = generate.plain()
    open_study(folder)

    def first_paint(page: Page, command: Callable[[int], Command]) -> tuple[float, float]:
        """Until the whole page is still, and until its finding stands."""
        begun = time.perf_counter()
        with listening(command) as (address, _):
            ready = time.perf_counter() - begun
            page.goto(address)
            return ready + painted(page), ready + page.evaluate("times.told") / 1000

    with _tab() as page:
        rounds = [(first_paint(page, empty_app)[0], *first_paint(page, dashboard(folder))) for _ in range(5)]
    empty, ours, told = map(statistics.median, zip(*rounds, strict=True))
    print(f"  empty app {empty:.2f} s; evalsight {ours:.2f} s; {ours / empty:.1f}x; its finding after {told:.2f} s")
