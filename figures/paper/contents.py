"""Every analysis that a study can fill, with its figures and tables: what the report and the bundle hold."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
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
from .export import Figure, figure_of, paper_look, plots_height
from .printed import Printed, printed
from .renderer import drawing_threads

Progress = Callable[[float, str], None]
_Drawings = dict[str | None, Future[Figure]]  # by view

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
    with drawing_threads() as pool:
        made: list[tuple[Chapter, list[tuple[Entry, _Drawings]]]] = []
        for number, benchmark in enumerate(scope.benchmarks):
            own = _within(scope, benchmark)
            chapter, begun = Chapter(benchmark, _on_baselines(scope, benchmark, own)), []
            asked = list(_asked(study, benchmark, own))
            for step, (name, grouping) in enumerate(asked):
                title = analysis_named(name).title
                if progress:
                    progress((number + step / len(asked)) / len(scope.benchmarks), f"{benchmark}: {title}")
                try:
                    tried = (own,) if name in _ACROSS_CONDITIONS else (chapter.selection, own)
                    result = _result(study, name, [dataclasses.replace(each, **grouping) for each in tried])
                    drawings = _begin_figures(study, result, paper, every_view, pool)
                    begun.append((Entry(result, {}, _tables(study, result, paper)), drawings))
                except EvalsightError as error:
                    chapter.left_out.append(f"{title}: {error}")
            made.append((chapter, begun))
        return [_finished(chapter, begun) for chapter, begun in made]


def _on_baselines(scope: Scope, benchmark: str, selection: Selection) -> Selection:
    runs = [run for run in scope.runs if run.benchmark == benchmark]
    baselines = tuple(dict.fromkeys(run.condition for run in runs if run.role == "baseline"))
    narrower = not selection.condition and len(baselines) < len({run.condition for run in runs})
    return dataclasses.replace(selection, condition=baselines) if narrower else selection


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


def _tables(study: Study, result: Result, paper: Paper) -> dict[str | None, Printed]:
    parts = [part for part in (None, *result.extras) if not result.part(part).frame.empty]
    return {part: printed(study, result, TableStyle(paper.venue), part) for part in parts}


def _begin_figures(study: Study, result: Result, paper: Paper, every_view: bool, pool: Executor) -> _Drawings:
    """They are drawn while the next analyses run."""
    first, *others = views_of(result.origin.name)
    drawings: _Drawings = {}
    seen: set[str] = set()
    for view in [None] if first == "auto" and not every_view else [None, *others]:
        try:
            spec = specification(result, paper_look(study, paper), view)
            if view and plots_height(spec) > PAGE_HEIGHT:
                raise EvalsightError("It is taller than a page.")
        except EvalsightError as error:
            drawings[view] = Future()
            drawings[view].set_exception(error)
            continue
        if (drawn := json.dumps(spec)) not in seen:
            seen.add(drawn)
            style = FigureStyle(**dataclasses.asdict(paper), view=view)
            drawings[view] = pool.submit(figure_of, study, result, style, spec)
    return drawings


def _finished(chapter: Chapter, begun: list[tuple[Entry, _Drawings]]) -> Chapter:
    for entry, drawings in begun:
        for view, drawing in drawings.items():
            try:
                entry.figures[view] = drawing.result()
            except EvalsightError as error:
                named = f" '{view}'" if view else ""
                chapter.left_out.append(f"{entry.title}, the figure{named}: {error}")
        chapter.entries.append(entry)
    return chapter
