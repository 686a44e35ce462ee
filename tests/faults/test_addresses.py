"""Whatever is typed into the address, the page answers: with its view, or with what is wrong."""

import re

import pytest
from sweeping import NAMED, desk_of, draw, each_page, every_tab, home_of, undefined_in

MISTYPED = ("nonsense", "-1", "9" * 5000, ["", "a=b"])


@each_page
def test_every_parameter_mistyped(demo, menu_page):
    """All at once. Those that are refused would hide the others, so they are taken out one by one."""
    desk = desk_of(demo)
    for at, tab in enumerate(every_tab(demo, menu_page, desk, benchmark=home_of(demo, menu_page))):
        names = [name for name in tab.names if name not in tab.address]
        typed = {name: MISTYPED[(at + place) % len(MISTYPED)] for place, name in enumerate(names)}
        while typed:
            drawn = draw(demo, menu_page, desk, **tab.address, **typed)
            assert drawn.sentences()
            assert undefined_in(drawn.sentences()) == []
            if not (refusal := next((each for each in drawn.notices() if "cannot be shown" in each), None)):
                break
            del typed[next((name for name in typed if re.search(rf"(--|Unknown ){name}\b", refusal)), [*typed][-1])]


@pytest.mark.parametrize(
    ("module", "address", "said"),
    [
        ("categories", {"by": "zipf", "cut": "nan"}, "'nan' is not valid for --cut: Expected a finite number."),
        ("browse", {"only": "disagre"}, "Choose from: 'all', 'disagree'"),
        ("browse", {"item": "no-such-id"}, "has no item with the id no-such-id."),
        ("browse", {"page": "9" * 5000}, "240 items"),
        ("overview", {"benchmark": "no-such-benchmark"}, "These results have no benchmark=no-such-benchmark."),
        ("overview", {"model": ["Sim-Elm", "Sim-Elk"]}, "These results have no model=Sim-Elk."),
        ("categories", {"where": "type=drect", "judge": "al"}, "These results have no judge=al and where=type=drect."),
    ],
)
def test_the_page_says_what_is_wrong_or_does_without(demo, module, address, said):
    assert said in " ".join(draw(demo, NAMED[module], **address).sentences())
