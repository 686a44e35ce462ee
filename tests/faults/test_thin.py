"""A selection with no rows, one run or one item, and files that hold next to nothing: every page and every analysis."""

import re

import msgspec
import pytest
from making import results, write
from sweeping import NAMED, draw, each_page, every_tab, figures, home_of, undefined_in, written

from evalsight.data.analyses import ANALYSES
from evalsight.data.catalog import Facet
from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import analysis_named

NO_ROWS, ONE_ITEM = {"where": ["first=yes", "later=yes"]}, {"where": ["first=yes"]}
STATED = {"amber", "layers", "headline", "composition"}  # their figures come from no scored response


@pytest.fixture(scope="module")
def thin(demo_folder):
    """The demo with two more facets: `first=yes` keeps one item of a benchmark, and with `later=yes` none."""
    study = open_study(demo_folder)
    study.sql(
        """
        INSERT INTO facets
        SELECT item, facet, if((item = min(item) OVER (PARTITION BY benchmark)) = (facet = 'first'), 'yes', 'no'), NULL
        FROM items, (VALUES ('first'), ('later')) names(facet)
        """
    )
    itemised = [name for name, benchmark in study.benchmarks.items() if benchmark.items]
    added = [Facet(name, facet, ("no", "yes"), False, False) for name in itemised for facet in ("first", "later")]
    study.catalog = msgspec.structs.replace(study.catalog, facets=(*study.catalog.facets, *added))
    return study


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    write(folder / "alder.jsonl", results([True], category="a", benchmark="one-row"))
    for name, verdict in (("unscored", None), ("all-wrong", False)):
        for model in ("alder", "birch", "humans"):
            for condition in ("base", "no_image"):
                columns = {"category": list("aabbcc"), "model": model, "condition": condition, "benchmark": name}
                judged = [{"first": verdict, "second": verdict}] * 6
                write(folder / name / f"{model}-{condition}.jsonl", results(judged, **columns))
    return open_study(folder)


def selections(study, benchmark):
    run = next(run for run in study.runs if run.benchmark == benchmark and run.model == "Sim-Alder")
    filters = [NO_ROWS, ONE_ITEM] * bool(study.benchmarks[benchmark].items)
    return [{"benchmark": benchmark} | each for each in (*filters, {"model": run.model, "condition": run.condition})]


@each_page
def test_every_page(thin, tiny, menu_page):
    benchmark = "simulated-visual-evidence" if menu_page.module == "grounding" else home_of(thin, menu_page)
    cases = [(thin, each) for each in selections(thin, benchmark)]
    cases += [(tiny, {"benchmark": name}) for name in ("one-row", "unscored") if menu_page.can_show(tiny, name)]
    for study, address in cases:
        for tab in every_tab(study, menu_page, **address):
            assert tab.sentences(), tab.address
            assert undefined_in(tab.sentences()) == [], tab.address


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_as_table_and_figure(thin, tiny, name):
    analysis = analysis_named(name)
    benchmark = next(each for each in thin.benchmarks if analysis.needs.met(thin, each))
    cases = [(thin, each) for each in selections(thin, benchmark)]
    cases += [(tiny, {"benchmark": each}) for each in tiny.benchmarks if analysis.needs.met(tiny, each)]
    answered = 0
    for study, selection in cases:
        try:
            result = analysis(study, **selection)
        except EvalsightError:
            continue
        answered += 1
        assert undefined_in([result.finding, result.full_method, *result.notes]) == []
        drawn = figures(study, result, rendered=name not in STATED and selection.get("where") == ONE_ITEM["where"])
        assert [text for text in (*written(study, result), *drawn) if re.search(r"\b(nan|NaN)\b|<NA>", text)] == []
        if name not in STATED and (selection.get("where") == NO_ROWS["where"] or selection["benchmark"] == "unscored"):
            assert "0.0" not in result.finding
            for table in map(result.part, (None, *result.extras)):
                estimates = [each.name for each in table.columns if each.kind in ("rate", "points", "gap", "p")]
                assert table.frame.filter(estimates).isna().all(axis=None)
    assert answered


def test_totals_offer_no_items(demo):
    said = " ".join(draw(demo, NAMED["overview"], benchmark="simulated-visual-evidence (totals)").sentences())
    assert "scored responses" in said
    assert not re.search("Click a|No item is", said)


def test_totals_by_category_are_no_empty_data_set(tmp_path):
    counts = {
        "normal": {"n_pos": 50, "neg_acc": 0.9, "tp": 40, "fp": 5, "tn": 45, "fn": 10, "n_total": 100, "n_valid": 100}
    }
    totals = {"overall": counts, "per_category": {"color": counts}}
    write(tmp_path / "mme_evaluation_results.json", totals)
    study = open_study(tmp_path)
    with pytest.raises(EvalsightError, match="totals only"):
        analysis_named("composition")(study)
