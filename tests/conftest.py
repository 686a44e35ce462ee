import os

import pytest
from driving import CHROMIUM, chromium, serving
from hypothesis import HealthCheck, settings

from evalsight.data.demo import write_demo
from evalsight.loaders import open_study

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVALSIGHT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("EVALSIGHT_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory, _own_cache):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder)
    return folder


@pytest.fixture(scope="session")
def demo(demo_folder):
    return open_study(demo_folder)


@pytest.fixture(scope="session")
def demo_address(demo_folder):
    with serving(demo_folder) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
