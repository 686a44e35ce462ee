"""The one sidebar of filters."""

from collections.abc import Iterable, Sequence

import streamlit as st

from ...data.catalog import Facet, Run
from ...data.options import updated
from ...data.selection import Selection
from ...data.study import Study
from ...data.wording import listing
from . import state
from .grouping import GROUPING_NAMES
from .links import BROWSE_NAMES
from .text import notice, say

OF_BENCHMARK = ("model", "condition", "where", "judge", "metric", *GROUPING_NAMES, *BROWSE_NAMES)
_OPEN_FACETS = 3
_PLACE = ("item", "page")  # in Browse; it means nothing in another list
_JUDGE_RULES = {"any": "Any judge accepts", "all": "All judges accept", "mean": "Mean of the judges"}
_REVIEWS = {
    "all": "Apply verdicts and exclusions",
    "verdicts": "Apply verdicts only",
    "exclusions": "Apply exclusions only",
    "none": "Apply none",
}
_CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "bh": "Benjamini-Hochberg", "none": "None"}


def filters(study: Study, every_condition: bool) -> tuple[str, Selection]:
    """The chosen benchmark, and the selection within it."""
    benchmark = next(iter(study.benchmarks))
    with st.sidebar:
        if len(study.benchmarks) > 1:
            benchmark = state.choose("Benchmark", "benchmark", _shown(study, study.benchmarks), resets=OF_BENCHMARK)
        else:
            say(study.display.name(benchmark), "es-benchmark")
        runs = [run for run in study.runs if run.benchmark == benchmark]
        models = _shown(study, (run.model for run in runs))
        every = f"All {len(models)}" if len(models) > 1 else "".join(models.values())
        chosen = {
            "benchmark": [benchmark] if len(study.benchmarks) > 1 else [],
            "model": state.choose_many("Models", "model", models, placeholder=every, resets=_PLACE),
            "condition": _conditions(study, runs, every_condition),
            "where": _facets(study, list(study.facets(benchmark).values())),
        }
        with st.expander("Scoring rules"):
            scoring = _scoring(runs)
            if study.reviews.now.version:
                scoring["apply_reviews"] = state.choose("Your reviews", "apply_reviews", _REVIEWS, resets=("page",))
    return benchmark, updated(Selection(), chosen | scoring)


def unmet_filters(study: Study, benchmark: str, selection: Selection) -> None:
    """A link may ask for what these results lack. Its reader must not take the page for the view that was meant."""
    runs = [run for run in study.runs if run.benchmark == benchmark]
    facets = study.facets(benchmark).values()
    known = {name: {getattr(selection, name)} for name in ("judge", "metric", "empty", "errors", "correction")}
    known["judge"] |= {*_JUDGE_RULES, *(judge for run in runs for judge in run.judges)}
    known["metric"] |= {metric for run in runs for metric in run.metrics}
    known |= {"benchmark": {benchmark}, "model": set(selection.model), "condition": {run.condition for run in runs}}
    known["where"] = {*selection.where, *(f"{each.name}={each.values[0]}" for each in facets if len(each.values) == 1)}
    asked = {name: state.get_all(name) for name in known}
    if unmet := [f"{name}={each[:80]}" for name in known for each in asked[name] if each not in known[name]]:
        notice("A filter in the address is not applied", f"These results have no {listing(unmet)}.")
        kept = {name: [each for each in asked[name] if each in known[name]] for name in known}
        st.button("Remove it from the address", on_click=state.put, kwargs=kept)


def _shown(study: Study, names: Iterable[str]) -> dict[str, str]:
    return {name: study.display.name(name) for name in study.display.ordered(names)}


def _conditions(study: Study, runs: Sequence[Run], every_condition: bool) -> list[str]:
    """Pages open on the baselines, though some then set every condition against them."""
    conditions = _shown(study, (run.condition for run in runs))
    if len(conditions) == 1:
        return []
    baselines = list(dict.fromkeys(run.condition for run in runs if run.role == "baseline")) or [runs[0].condition]
    every_condition = every_condition or len(baselines) == len(conditions)
    shown = f"All {len(conditions)}" if every_condition else ", ".join(conditions[name] for name in baselines)
    return state.choose_many("Conditions", "condition", conditions, placeholder=shown, resets=_PLACE) or baselines


def _facets(study: Study, facets: Sequence[Facet]) -> list[str]:
    facets = [facet for facet in facets if len(facet.values) > 1]
    pairs = [pair for facet in facets[:_OPEN_FACETS] for pair in _facet(study, facet)]
    if rest := facets[_OPEN_FACETS:]:
        in_use = any(pair.startswith(f"{facet.name}=") for facet in rest for pair in state.get_all("where"))
        with st.expander("More filters", expanded=in_use):
            pairs += [pair for facet in rest for pair in _facet(study, facet)]
    return pairs


def _facet(study: Study, facet: Facet) -> list[str]:
    choices = {f"{facet.name}={value}": shown for value, shown in _shown(study, facet.values).items()}
    current = state.get_all("where")

    def store(pairs: list[str]) -> None:
        state.put(**dict.fromkeys(_PLACE), where=[*(pair for pair in current if pair not in choices), *pairs])

    value = [pair for pair in current if pair in choices]
    label = study.display.name(facet.name).replace("_", " ")
    more = {"options": list(choices), "format_func": choices.__getitem__, "placeholder": f"All {len(choices)}"}
    return state.bound(st.multiselect, label[:1].upper() + label[1:], f"where-{facet.name}", value, store, **more)


def _scoring(runs: Sequence[Run]) -> dict[str, str | None]:
    rules: dict[str, str | None] = {}
    if len(judges := {judge: f"Only {judge}" for run in runs for judge in run.judges}) > 1:
        rules["judge"] = state.choose("Judges", "judge", _JUDGE_RULES | judges)
    if len(metrics := {metric: metric for run in runs for metric in run.metrics}) > 1:
        rules["metric"] = state.choose("Metric", "metric", {"": "Each run's first", **metrics}) or None
    counted, left = "Counts as wrong", "Is left unscored"
    rules["empty"] = state.choose("An empty reply with no verdict", "empty", {"wrong": counted, "exclude": left})
    rules["errors"] = state.choose("An API error with no verdict", "errors", {"exclude": left, "wrong": counted})
    rules["correction"] = state.choose("Correction for multiple tests", "correction", _CORRECTIONS)
    return rules
