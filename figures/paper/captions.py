"""What goes with every export: its caption, the command that rebuilds it, and the name of its file."""

import re
from collections.abc import Iterable

from ...data.options import flags
from ...data.result import Origin, Result, Table
from ...data.study import Study
from ...data.wording import listing
from ...queries.scope import Scope
from .naming import naming_of

# The screen asks a question where a paper names a subject.
_SUBJECTS = {
    "compare": "Differences in accuracy between runs",
    "contrasts": "Differences in accuracy between groups of items",
    "independence": "Dependence of accuracy on the group of items",
    "judges": "Agreement between judges",
    "self-preference": "Judges' leniency to their own models",
}


def subject(study: Study, result: Result, table: Table) -> str:
    """What is shown, of which items."""
    name, selection = study.display.name, result.origin.selection
    scope = Scope(study, selection)
    groups = [f"{word} {name(facet)}" for word, facet in (("by", selection.by), ("within", selection.within)) if facet]
    kept = [f"{name(facet)} is {' or '.join(map(name, values))}" for facet, values in scope.where.items()]
    conditions = list(dict.fromkeys(run.condition for run in scope.runs))
    others = {run.condition for run in study.runs if run.benchmark in scope.benchmarks} - set(conditions)
    shown = set(table.frame.get("benchmark", ()))
    benchmarks = [each for each in scope.benchmarks if each in shown] or scope.benchmarks
    parts = [
        " ".join(groups),
        f"on {listing(map(name, benchmarks))}" * bool(benchmarks),
        f"under {listing(map(name, conditions))}" * bool(others and conditions and conditions != ["base"]),
        f"where {' and '.join(kept)}" * bool(kept),
    ]
    about, title = " ".join(filter(None, parts)), table.title
    if title == result.origin.title:
        title = _SUBJECTS.get(result.origin.name, title)
    if title.endswith("?"):
        return f"{title} {about[:1].upper()}{about[1:]}."
    return f"{title}{',' * (' ' in title and bool(groups))} {about}."


def caption(study: Study, result: Result, table: Table, said: Iterable[str] = (), intervals: bool = True) -> str:
    """The Result's own method names its tests, its correction and, if they are shown, its `intervals`."""
    method, counts = result.brief_method(intervals), str(result.counts).replace("; none unscored", "")
    counts = "n = " * counts[0].isdigit() + counts
    simulated = ["Simulated data."] * result.origin.simulated
    sentences = [*simulated, subject(study, result, table), counts, *said, method, *result.notes]
    return " ".join(filter(None, sentences))


def command(study: Study, origin: Origin, verb: str, style: object, *more: str) -> str:
    return origin.command(verb, *flags(style), *flags(naming_of(study)), *more)


def slug(*words: str | None) -> str:
    """Safe as a file's name and as a LaTeX label."""
    return re.sub(r"[^a-z0-9]+", "-", "-".join(word[:60] for word in words if word).lower()).strip("-")


def stem(origin: Origin, detail: str | None = None) -> str:
    by = origin.selection.by
    return slug(origin.name, by and f"by-{by}", None if detail == "auto" else detail, "simulated" * origin.simulated)
