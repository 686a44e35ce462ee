"""Every analysis that a study can fill, with its figures and tables: what the report and the bundle hold."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ...data.analyses import ANALYSES
from ...data.errors import EvalsightError
from ...data.result import Result
from ...data.selection import Selection
from ...data.study import Study
from ...data.styling import PAGE_HEIGHT, FigureStyle, Paper, TableStyle
from ...queries import analysis_named
from ...queries.scope import Scope
from ..drawing import specification, views_of
from .export import Figure, figure_of, paper_look
from .printed import Printed, printed

Progress = Callable[[float, str], None]

LEADING = "findings"
# They set conditions against the clean run, but also give rows for that run alone.
_ACROSS_CONDITIONS = ("amber", "layers", "margins", "mme", "target-rank", "yes-no")


@dataclass(frozen=True)
class Entry:
    result: Result
    figures: dict[str | None, Figure]  # by view; None is the default
    tables: dict[str | None, Printed]  # by part; None is the main one

    @property
    def title(self) -> str:
        origin = self.result.origin
        return origin.title + f" by {origin.selection.by}" * bool(origin.name == "accuracy" and origin.selection.by)


@dataclass(frozen=True)
class Chapter:
    """Of one benchmark."""

    benchmark: str
    selection: Selection  # on its baselines, unless conditions were named
    entries: list[Entry] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # each with its reason


def analyses_for(study: Study, benchmark: str) -> list[str]:
    met = [name for name in ANALYSES if analysis_named(name).needs.met(study, benchmark)]
    return sorted(met, key=lambda name: name != LEADING)


def chapters(
    study: Study, selection: Selection, paper: Paper, progress: Progress | None = None, every_view: bool = False
) -> list[Chapter]:
    """Without `every_view`, a chart that picks its own form comes only in that form."""
    scope = Scope(study, selection)
    if not scope.runs:
        raise EvalsightError("No run matches this selection.")
    made: list[Chapter] = []
    for number, benchmark in enumerate(scope.benchmarks):
        own = _within(scope, benchmark)
        runs = [run for run in scope.runs if run.benchmark == benchmark]
        baselines = tuple(dict.fromkeys(run.condition for run in runs if run.role == "baseline"))
        narrower = not own.condition and len(baselines) < len({run.condition for run in runs})
        chapter = Chapter(benchmark, dataclasses.replace(own, condition=baselines) if narrower else own)
        asked = list(_asked(study, benchmark, own))
        for step, (name, grouping) in enumerate(asked):
            title = analysis_named(name).title
            if progress:
                progress((number + step / len(asked)) / len(scope.benchmarks), f"{benchmark}: {title}")
            try:
                tried = (own,) if name in _ACROSS_CONDITIONS else (chapter.selection, own)
                result = _result(study, name, [dataclasses.replace(each, **grouping) for each in tried])
                chapter.entries.append(_entry(study, result, paper, chapter.left_out, every_view))
            except EvalsightError as error:
                chapter.left_out.append(f"{title}: {error}")
        made.append(chapter)
    return made


def _within(scope: Scope, benchmark: str) -> Selection:
    """Without the models and conditions that only other benchmarks have."""
    runs, selection = [run for run in scope.runs if run.benchmark == benchmark], scope.selection
    return dataclasses.replace(
        selection,
        benchmark=(benchmark,) if len(scope.study.benchmarks) > 1 else (),
        model=tuple(name for name in selection.model if any(run.model == name for run in runs)),
        condition=tuple(name for name in selection.condition if any(run.condition == name for run in runs)),
    )


def _asked(study: Study, benchmark: str, selection: Selection) -> Iterator[tuple[str, dict]]:
    """Each analysis, and the changes to the selection for it. Accuracy comes twice: in all, and by group."""
    ungrouped = {"by": None, "within": None, "merge": (), "cut": ()}
    for name in analyses_for(study, benchmark):
        yield name, {} if analysis_named(name).grouped else ungrouped
        if name == "accuracy" and (facet := selection.by or next(iter(study.facets(benchmark)), None)):
            yield name, {"by": facet}


def _result(study: Study, name: str, selections: list[Selection]) -> Result:
    """Of the first selection that gives rows: an analysis of conditions finds none among the baselines."""
    reason = ""
    for selection in dict.fromkeys(selections):
        try:
            result = analysis_named(name)(study, selection)
        except EvalsightError as error:
            reason = str(error)
            continue
        if not result.table.empty:
            return result
        reason = result.finding
    raise EvalsightError(reason)


def _entry(study: Study, result: Result, paper: Paper, left_out: list[str], every_view: bool) -> Entry:
    first, *others = views_of(result.origin.name)
    figures: dict[str | None, Figure] = {}
    seen: set[str] = set()
    for view in [None] if first == "auto" and not every_view else [None, *others]:
        try:
            spec = specification(result, paper_look(study, paper), view)
            if (drawn := json.dumps(spec)) in seen:
                continue
            if view and spec.get("height", 0) > PAGE_HEIGHT:
                raise EvalsightError("It is taller than a page.")
            figures[view] = figure_of(study, result, FigureStyle(**dataclasses.asdict(paper), view=view), spec)
            seen.add(drawn)
        except EvalsightError as error:
            left_out.append(f"{result.origin.title}, the figure '{view or first}': {error}")
    parts = [part for part in (None, *result.extras) if not result.part(part).frame.empty]
    return Entry(result, figures, {part: printed(study, result, TableStyle(paper.venue), part) for part in parts})
