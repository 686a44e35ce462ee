"""Text from result files stays text on every page, and the open dashboard asks no other server for anything."""

import json
import re
import shutil
from urllib.parse import quote, urlencode

import pytest
from driving import serving, visit
from making import results, write
from sweeping import NAMED, draw, each_page, every_tab, home_of

from evalsight.loaders import open_study
from evalsight.pages.menu import PAGES
from evalsight.queries.reviews.reviewing import set_note, set_tag

# HTML, Markdown, LaTeX, Vega, SQL and a formula. It has no slash, so that a file can bear it.
SIGNS = "<u id=made>**b**![p](x)$x^2$\\'\";--.[0]=1+1"
FOREIGN = " ![p](http://elsewhere.invalid/a.png) <img src=http://elsewhere.invalid/b.png> http://elsewhere.invalid"
NAMES = re.compile(r"^(Sim-Birch|diffuse reflection|direct|color|perimeters|style|noise_0.75|Kettle|Boiled|quiz001)$")
PASSAGES = re.compile("question|response|output|feedback|instructions")
# The fields of Streamlit's messages that it reads as Markdown.
MARKDOWN = {"label", "help", "body", "content", "caption", "title", "text", "alt"}


def marked(value, key=""):
    if isinstance(value, dict):
        return {marked(name): marked(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [marked(each, key) for each in value]
    if isinstance(value, str):
        return value + SIGNS + FOREIGN if PASSAGES.search(key) else value + SIGNS * bool(NAMES.match(value))
    return value


@pytest.fixture(scope="module")
def hostile(demo_folder, tmp_path_factory):
    """The demo with the signs in names and passages, and a benchmark that has them in every field."""
    folder = shutil.copytree(demo_folder, tmp_path_factory.mktemp("hostile") / f"all{SIGNS}")
    for path in folder.rglob("*.json*"):
        if not path.name.startswith("evalsight"):
            lines = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
            write(path, "\n".join(json.dumps(marked(json.loads(line))) for line in lines))
    for path in sorted(folder.rglob("*Sim-Birch*"), reverse=True):
        path.rename(path.with_name(path.name.replace("Sim-Birch", "Sim-Birch" + SIGNS)))
    for run in range(4):
        verdicts = [{f"j{SIGNS}": (at + run) % 3 > 0, f"k{SIGNS}": at % 2 > 0} for at in range(12)]
        columns = {name: [f"{at % size}{SIGNS}" for at in range(12)] for name, size in (("id", 12), (f"f{SIGNS}", 2))}
        columns |= {"model": f"{run % 2}{SIGNS}", "condition": f"c{run // 2}{SIGNS}", "benchmark": SIGNS}
        columns |= dict.fromkeys(("question", "response", "reference"), SIGNS + FOREIGN)
        write(
            folder / "own" / f"{run}{SIGNS}.jsonl", results(verdicts, image="http://elsewhere.invalid/c.png", **columns)
        )
    write(folder / f"broken{SIGNS}.json", "[{" + SIGNS)
    study = open_study(folder)
    query = "SELECT response FROM responses JOIN items USING (item) WHERE id = $id"
    for response in study.sql(query, id=f"0{SIGNS}")["response"].tolist():
        set_tag(study, response, SIGNS)
        set_note(study, response, SIGNS)
    return study


def read_as_markup(message):
    kind = type(message).__name__
    for field, value in message.ListFields():
        for each in value if field.is_repeated else [value]:
            if hasattr(each, "ListFields"):
                yield from read_as_markup(each)
            elif kind == "Html" or (kind == "BidiComponent" and message.component_name == "clickable"):
                yield from re.findall(".{0,80}<u id=made", str(each))
            elif field.name in MARKDOWN and re.search(r"\*\*b\*\*|!\[p\]", str(each)):
                yield f"{kind}.{field.name}: {each}"


def assert_text(pages):
    assert [found for page in pages for element in page.elements for found in read_as_markup(element)] == []
    assert [notice for page in pages for notice in page.notices() if "cannot be shown" in notice] == []


@each_page
def test_text_stays_text(hostile, menu_page):
    benchmarks = {home_of(hostile, menu_page), *[SIGNS] * menu_page.can_show(hostile, SIGNS)}
    pages = [tab for name in benchmarks for tab in every_tab(hostile, menu_page, benchmark=name)]
    assert_text(pages)
    assert any("id=made" in str(element) for page in pages for element in page.elements)


@pytest.mark.parametrize("maths", ["true", "false"])
def test_an_item_of_each_benchmark(hostile, maths):
    firsts = hostile.sql("SELECT benchmark, min(id) FROM items GROUP BY ALL").to_numpy()
    shown = {"maths": maths, "replay": "true"}
    assert_text([draw(hostile, NAMED["browse"], benchmark=name, item=item, **shown) for name, item in firsts])


def test_names_select_what_they_name(hostile):
    for chosen, found in (({"tag": SIGNS}, "1 item"), ({"where": f"f{SIGNS}=1{SIGNS}"}, "6 items")):
        said = draw(hostile, NAMED["browse"], benchmark=SIGNS, model=f"0{SIGNS}", **chosen).sentences()
        assert any(each.startswith(found) for each in said)


@pytest.mark.browser
def test_in_a_browser_nothing_is_made_of_the_text_and_nothing_is_fetched(hostile, page):
    homes = {each.module: SIGNS if each.can_show(hostile, SIGNS) else home_of(hostile, each) for each in PAGES}
    places = [f"{module}?benchmark={quote(name)}" for module, name in homes.items()]
    places.append("browse?" + urlencode({"benchmark": SIGNS, "item": f"0{SIGNS}", "maths": "true"}))
    places += ["browse?item=sim001&replay=true", "browse?benchmark=simulated-virtual-devices&item=kettle1-1"]
    amiss = []
    with serving(*hostile.paths) as address:
        foreign = re.compile(f"^(?!(http|ws){re.escape(address.removeprefix('http'))}|data:|blob:)")
        page.route(foreign, lambda route: (amiss.append(route.request.url), route.abort()))
        page.route_web_socket(foreign, lambda socket: amiss.append(socket.url))
        # What the policy stops never becomes a request, so its reports count too.
        page.on("console", lambda said: amiss.extend([said.text] * ("Content Security Policy" in said.text)))
        page.on("pageerror", lambda error: amiss.append(f"{page.url}: {error}"))
        for place in places:
            visit(page, address + place)
            made = "u#made, img[src=x], a[href=x], [src*=elsewhere], a[href*=elsewhere], [data-testid=stException]"
            assert page.locator(made).count() == 0, place
            assert page.get_by_text(re.compile("went wrong|cannot be shown|Page not found")).count() == 0, place
            for chart in page.get_by_test_id("stVegaLiteChart").filter(visible=True).all():
                chart.locator("svg.marks, canvas").first.wait_for(state="attached")
    assert amiss == []
