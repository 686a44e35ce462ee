"""A Frame with its Layout becomes rows: of runs if it holds replies or scores, else of items."""

from pathlib import Path

import pyarrow as pa

from ...data.wording import count, listing
from ..arrow import pc
from ..frames.frame import RECORD_KEY, Frame
from ..rows import column
from ..source import Parsed, Report, RunInfo, report
from ..values import as_count, as_error, as_id, as_label, as_number, as_score, as_text, one_spelling
from .chats import tool_steps
from .identities import RUN_ROLES, made_ids, runs_of, tell_duplicates_apart
from .item_columns import Columns, item_columns, picture_columns
from .layout import Layout
from .summaries import why_summary

_MAP = "If it holds results, map its columns on the Files page."


def tabulate(path: Path, frame: Frame, layout: Layout) -> Parsed:
    cells = {role: frame.columns[key] for role, key in layout.roles.items()}
    problems = [*frame.problems, *layout.doubts]
    scores = _scores(frame, layout, problems)
    columns = item_columns(frame, layout, cells, problems)
    if why := _why_not_rows(frame, layout, scores, columns):
        return Parsed([Report(str(path), "skipped", message=why)])
    columns["item"] = as_id(cells["item"]) if "item" in cells else made_ids(path, frame, layout, columns, problems)
    if "reply" not in cells and not scores:
        rows = pa.table(columns | picture_columns(cells.get("picture"), None))
        return Parsed([report(path, frame.size, "Item table.", problems)], (), rows)

    labels = {role: as_label(cells[role]) for role in (*RUN_ROLES, "repeat", "rater") if role in cells}
    labels |= {role: one_spelling(labels[role], problems) for role in RUN_ROLES if role in labels}
    fields = {name: frame.columns[key] for name, key in (layout.fields | layout.settings).items()}
    tell_duplicates_apart(columns, labels, fields, cells.get("picture"), problems)
    runs, columns["run"] = runs_of(path, labels, frame.size)
    columns |= scores | picture_columns(cells.get("picture"), labels.get("condition"))
    columns |= {role: labels[role] for role in ("repeat", "rater") if role in labels}
    for name, key in layout.measures.items():
        columns[column("measure", name)] = (as_count if name.endswith("tokens") else as_number)(frame.columns[key])
    if "reply" in cells:
        columns["reply"] = pc.fill_null(as_text(cells["reply"]), "")
    if "answer" in cells:
        columns["answer"] = as_text(cells["answer"])
    if ("tool_calls",) in frame.columns:
        columns["steps"] = tool_steps(frame.columns["tool_calls",])
    if "error" in cells:
        columns["error"] = as_error(cells["error"])
    if not scores:
        problems.append("it has no verdict or score column, so its replies are unscored")
    return Parsed([report(path, frame.size, _summary(layout, scores, runs), problems)], runs, pa.table(columns))


def _why_not_rows(frame: Frame, layout: Layout, scores: Columns, described: Columns) -> str | None:
    if "reply" in layout.roles:
        return None
    if scores:
        return why_summary(frame, layout, scores)
    if "item" not in layout.roles:
        return f"No column of ids, replies or scores. {_MAP}"
    about_items = {"question", "reference", "picture"} & layout.roles.keys() or column("facet", "category") in described
    if about_items or (described and layout.roles["item"] != RECORD_KEY):
        return None
    return f"It holds no replies, scores or descriptions of items. {_MAP}"


def _scores(frame: Frame, layout: Layout, problems: list[str]) -> Columns:
    """Columns that hold no score at all are kept only if no other does."""
    read = {name: as_score(frame.columns[key], layout.values, layout.scale) for name, key in layout.scores.items()}
    usable = {name: pair for name, pair in read.items() if pair[0].null_count < frame.size}
    for index, (name, (_, problem)) in enumerate(read.items()):
        if problem and (name in usable or not usable or index == 0):
            problems.append(
                f"column {'.'.join(layout.scores[name])!r}: {problem}; say what its values mean on the Files page"
            )
    return {column("score", *name): scores for name, (scores, _) in (usable or read).items()}


def _summary(layout: Layout, scores: Columns, runs: list[RunInfo]) -> str:
    read = [repr(".".join(key)) for name, key in layout.scores.items() if column("score", *name) in scores]
    several = f"{count(len(runs), 'run')}. " if len(runs) > 1 else ""
    return several + (f"Scores from {listing(read)}." if read else "")
