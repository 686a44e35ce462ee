"""A table as papers print it: models as rows and groups as columns, with the best marked. Writers only spell it."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.catalog import HUMANS
from ...data.display import Display
from ...data.result import Column, Result, Table
from ...data.study import Study
from ...data.styling import TableStyle
from ...data.wording import UNDEFINED, listing
from ...queries import analysis_named
from ...queries.standings import best_rows, with_standings
from ..tables import cell, cells, heading, is_interval, is_numeric, shown_columns
from .captions import caption
from .naming import distinct_display

_RUN, _GROUPS = ("benchmark", "condition", "model"), ("within", "group")
_ALL = "All"
# In other analyses the highest accuracy is no merit: it is on other items, or without the picture.
_RANKINGS = ("accuracy", "ranks")


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    best: bool = False
    tied: bool = False  # not significantly worse than the best


@dataclass(frozen=True)
class GridColumn:
    heading: str
    cells: list[Cell]
    numeric: bool = True
    over: str = ""  # a heading that it shares with its neighbours


@dataclass(frozen=True)
class Grid:
    columns: list[GridColumn]
    keys: int  # the leading columns, which name the rows
    breaks: frozenset[int]  # the rows that open a section
    caption: str = ""
    legend: str = ""  # the part of the caption that explains the cells
    wide: bool = False  # groups are columns

    @property
    def marked(self) -> bool:
        return any(each.best for column in self.columns for each in column.cells)

    @property
    def length(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0


def grid_of(study: Study, result: Result, style: TableStyle, part: str | None = None) -> Grid:
    marked, tests = (result, "") if style.no_marks or part else with_standings(study, result)
    table, display = marked.part(part), distinct_display(study)
    frame = _in_order(table.frame, display)
    if not tests:
        ranked = result.origin.name in _RANKINGS and not part and not style.no_marks
        frame = frame.assign(best=ranked and best_rows(frame), tied=False)
    hidden = {"unscored"} if "unscored" in frame and not frame["unscored"].any() else set()
    shown = [
        each
        for each in shown_columns(table)
        if each.name not in hidden and not (style.no_intervals and is_interval(each))
    ]
    said: list[str] = []
    if any(each.name == "test" for each in shown) and _is_constant(frame["test"]):
        shown = [each for each in shown if each.name != "test"]
        test = str(frame["test"].iloc[0])
        said += [f"Test: {test}."] * (test.lower() not in result.method.lower())
    if not style.long and (value := _pivot_value(frame, shown)):
        overall = _overall(study, result, style) if result.origin.name == "accuracy" and not part else None
        grid = _wide(frame, overall, shown, value, display)
        spread = next((f", with its {each.label}" for each in shown if each.high), "")
        said.append(f"Each cell is {heading(value)[:1].lower()}{heading(value)[1:]}{spread}.")
    else:
        alike = [each for each in shown if each.kind == "name" and _is_constant(frame[each.name])]
        named = [f"{display.name(each.label)} is {display.name(frame[each.name].iloc[0])}" for each in alike]
        said += [f"In every row, {listing(named, len(named))}."] * bool(named)
        shown = [each for each in shown if each not in alike]
        grid = _long(Table(table.title, frame, table.columns), shown, display)
    if grid.marked:
        said.append(
            "The best model is in bold" + (f"; † marks those not significantly worse. {tests}" if tests else ".")
        )
    words = caption(study, result, table, said, any(map(is_interval, shown)))
    return dataclasses.replace(grid, caption=words, legend=" ".join(said))


def _is_constant(column: pd.Series) -> bool:
    return len(column) > 1 and bool(column.notna().all()) and column.nunique() == 1


def _in_order(frame: pd.DataFrame, display: Display) -> pd.DataFrame:
    """Models in their display order, if they have one, within each benchmark and condition."""
    if "model" not in frame or not set(frame["model"]) & set(display.order):
        return frame.reset_index(drop=True)
    places = {
        key: frame[key].map({name: at for at, name in enumerate(display.ordered(frame[key]))})
        for key in _RUN
        if key in frame
    }
    return frame.loc[pd.DataFrame(places).sort_values(list(places), kind="stable").index].reset_index(drop=True)


def _pivot_value(frame: pd.DataFrame, shown: list[Column]) -> Column | None:
    """The one estimate of a table of runs by groups. A table that says more than that stays as it is."""
    keys = [key for key in (*_RUN, *_GROUPS) if key in frame]
    rest = [each for each in shown if each.name not in keys and each.kind != "count" and not each.high]
    simple = (
        len(rest) == 1 and is_numeric(rest[0]) and [is_interval(each) for each in shown if each.high] in ([], [True])
    )
    if not simple or frame.empty or not set(_RUN) <= set(keys) or not set(_GROUPS) & set(keys):
        return None
    return rest[0] if frame["benchmark"].nunique() == 1 and not frame.duplicated(keys).any() else None


def _overall(study: Study, result: Result, style: TableStyle) -> pd.DataFrame:
    """From the counts of all items, never from the groups' rates."""
    ungrouped = result.origin.selection.ungrouped()
    overall = analysis_named("accuracy")(study, ungrouped, benchmark=result.table["benchmark"].iloc[0])
    return (overall if style.no_marks else with_standings(study, overall)[0]).table


def _interval(low: float, high: float, column: Column, display: Display) -> str:
    return "" if pd.isna(low) else f"[{cell(low, column.kind, display)}, {cell(high, column.kind, display)}]"


def _wide(
    frame: pd.DataFrame, overall: pd.DataFrame | None, shown: list[Column], value: Column, display: Display
) -> Grid:
    runs = frame[list(_RUN)].drop_duplicates()
    sections = runs.assign(human=runs["model"] == HUMANS, setting=runs.groupby("condition", sort=False).ngroup())
    runs = sections.sort_values(["setting", "human"], kind="stable")
    spread = next((each for each in shown if each.high), None)
    counted = "n" in frame

    names = list(runs[list(_RUN)].itertuples(index=False, name=None))

    def column(rows: list[dict[Any, Any]], title: str, over: str = "") -> GridColumn:
        by_run = {tuple(row[key] for key in _RUN): row for row in rows}
        own = [by_run.get(run, {}) for run in names]
        made = [
            Cell(
                cell(row.get(value.name), value.kind, display),
                _interval(row[spread.name], row[spread.high], spread, display) if spread and row else "",
                row.get("best", False),
                row.get("tied", False),
            )
            for row in own
        ]
        if counted:
            sizes = [row["n"] for row in own if row and row["model"] != HUMANS] or [row["n"] for row in own if row]
            ends = (min(sizes, default=None), max(sizes, default=None))
            made.append(Cell("–".join(dict.fromkeys(cell(end, "count", display) for end in ends))))
        return GridColumn(title, made, over=over)

    groups: dict[str, dict[str, list[dict[Any, Any]]]] = {}
    for row in frame.to_dict("records"):
        *parent, name = (row[key] for key in _GROUPS if key in row)
        groups.setdefault("".join(parent), {}).setdefault(name, []).append(row)
    columns = [
        column(rows, display.name(name), display.name(over))
        for over, members in groups.items()
        for name, rows in members.items()
    ]
    several = runs["condition"].nunique() > 1
    labels = [display.run(*run) if several else display.name(run[0]) for run in runs[["model", "condition"]].to_numpy()]
    footer = "n (models)" if 0 < runs["human"].sum() < len(runs) else "n"
    first = GridColumn("Model", [Cell(each) for each in labels + [footer] * counted], numeric=False)
    breaks = _changes(runs[["setting", "human"]]) | ({len(runs)} if counted else set())
    whole = [] if overall is None else [column(overall.to_dict("records"), _ALL)]
    return Grid([first, *whole, *columns], 1, frozenset(breaks), wide=True)


def _changes(keys: pd.DataFrame) -> set[int]:
    rows = keys.to_numpy().tolist()
    changes = {at for at in range(1, len(rows)) if rows[at] != rows[at - 1]}
    return changes if len(changes) <= max(len(rows) // 2, 1) else set()


def _long(table: Table, shown: list[Column], display: Display) -> Grid:
    frame = table.frame
    marks = [frame[name].tolist() for name in ("best", "tied")]

    def column(each: Column) -> GridColumn:
        if each.high and is_interval(each):
            ends = zip(frame[each.name], frame[each.high], strict=True)
            made = [Cell(_interval(low, high, each, display) or UNDEFINED) for low, high in ends]
        elif each.name == "accuracy":
            made = [Cell(text, "", *own) for text, *own in zip(cells(table, each, display), *marks, strict=True)]
        else:
            made = [Cell(text) for text in cells(table, each, display)]
        return GridColumn(display.name(heading(each)), made, is_numeric(each))

    keys = next((at for at, each in enumerate(shown) if is_numeric(each)), 1)
    sections = [key for key in ("benchmark", "condition") if key in frame]
    return Grid([column(each) for each in shown], max(keys, 1), frozenset(_changes(frame[sections])))
