"""A file of episodes with our names for its columns, and the joining of a run's steps to its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import asdict

from ....data.config import Columns
from ....data.episodes import RATES, episode_name
from ....data.wording import count, listing
from ...arrow import Cells, joint_codes, mask, names_in, pc
from ...frames import read_frame
from ...frames.frame import RECORD_KEY
from ...names import NOT_FACETS, ROLES, normal
from ...plain.identities import differs_within
from ...source import BadFile
from ...values import as_error, as_id, as_label, as_number, as_score, is_numeric, one_spelling
from .columns import EPISODE, roles_of

# By role, by the name of a score or measure, or by FIELD and any other column's name.
Table = dict[str, list[Any]]

FIELD = "field:"
HAS_STEPS = "has steps"  # whether the episode comes from a file with a column of steps

_LISTS = {"goals", "instructions", "steps"}
_IDENTITY = ("item", "benchmark", "model", "condition", "repeat", "rater")
_SUMMARY_IDS = pa.array(["mean", "average", "avg", "total", "overall", "sum", "all"])
_LONGEST_FIELD = 120  # characters
_SETTINGS = {"id": "item", "question": "instructions", "score": "sr"}  # our roles, where the settings' names differ
_GVPE = "its GVPE column is not used: GVPE is a ratio of sums, so it needs view_switches and goals_achieved"


@dataclass
class Sheet:
    path: Path
    table: Table
    values: list[str]  # the scores and measures that the file gives itself
    problems: list[str] = field(default_factory=list)
    in_percent: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.table["item"])


def read_sheet(path: Path, mapping: Columns) -> Sheet:
    frame = read_frame(path)
    # Scores may stand in an object, as in {"metrics": {"SR": 1}}; the outer of two columns with one name wins.
    columns = {key[-1]: frame.columns[key] for key in sorted(frame.columns, key=len, reverse=True)}
    # Beside a `history`, a column `steps` may only count them.
    counting = {name for name in columns if roles_of([name], EPISODE).keys() & _LISTS and is_numeric(columns[name])}
    roles = {"item": RECORD_KEY[0]} if RECORD_KEY in frame.columns else {}
    roles |= roles_of((name for name in columns if name not in counting), EPISODE)
    named = _mapped(path, mapping, list(columns))
    roles = {role: name for role, name in roles.items() if name not in named.values()} | named
    roles = {role: name for role, name in roles.items() if name}
    success = roles.pop("sr", None)
    if "item" not in roles:
        raise BadFile(path, "It has no column of episode ids. Name one `id`, or map it in evalsight.toml.")
    sheet = Sheet(path, {}, [], list(frame.problems))
    summary = mask(pc.is_in(pc.utf8_lower(ids := as_id(columns[roles["item"]])), _SUMMARY_IDS))
    if left_out := ids.filter(summary).to_pylist():
        sheet.problems += [f"the row {name!r} was left out, as a summary of the others" for name in left_out]
        columns = {name: cells.filter(~summary) for name, cells in columns.items()}
    read = {role: _by_role(role, columns[name]) for role, name in roles.items()}
    if "category" in read:
        read["category"] = one_spelling(read["category"], sheet.problems)
    for name, cells in columns.items():
        if name in roles.values() or cells.null_count == len(cells):
            continue
        ours = "sr" if name == success else episode_name(name)
        if ours == "sr" and success not in (None, name):
            continue
        if ours and ours not in read and (ours in RATES or _mostly_numbers(cells)):
            read[ours] = _rates(sheet, name, cells) if ours in RATES else _numbers(sheet, name, cells)
            sheet.values.append(ours)
        elif not ours and (values := _field(name, cells)) is not None:
            read[FIELD + name.strip().lower()] = values
    if "gvpe" in sheet.values and "steps" not in roles and not {"view_switches", "goals_achieved"} <= read.keys():
        sheet.problems.append(_GVPE)
    _name_by_device(read, sheet.problems)
    sheet.table = pa.table(read).to_pydict()
    sheet.table |= {HAS_STEPS: [True] * sheet.size} if "steps" in roles else {}
    return sheet


def _name_by_device(read: dict[str, Cells], problems: list[str]) -> None:
    """Episodes may be numbered within their device, or its category. Equal numbers are then different episodes."""
    keys = joint_codes([read[role] for role in _IDENTITY if role in read])
    if keys.max(initial=-1) + 1 == len(keys):
        return
    if places := [role for role in ("category", "device") if role in read and differs_within(keys, read[role])]:
        steps = (pc.fill_null(read[role], "") for role in places)
        read["item"] = pc.binary_join_element_wise(*steps, read["item"], "/")
        problems.append(f"ids start again for each {listing(places)}, so an episode is named by these too")


def _mapped(path: Path, mapping: Columns, names: Sequence[str]) -> dict[str, str]:
    """By role, the column that the user named; "" for none."""
    given = {_SETTINGS.get(key, key): name for key, name in asdict(mapping).items() if name is not None}
    if isinstance(scores := given.get("sr"), list):
        given["sr"] = next(iter(scores), "")
    roles = {role: name for role, name in given.items() if role in (*EPISODE, "sr")}
    for name in filter(None, roles.values()):
        if name not in names:
            raise BadFile(path, f"It has no column {name!r}. Choose from {listing(names, 20)}.")
    return roles


def _by_role(role: str, cells: Cells) -> Cells:
    return cells if role in _LISTS else as_error(cells) if role == "error" else as_id(cells)


def _unread(cells: Cells) -> int:
    return as_number(cells).null_count - as_label(cells).null_count


def _mostly_numbers(cells: Cells) -> bool:
    return _unread(cells) < len(cells) - as_number(cells).null_count


def _numbers(sheet: Sheet, name: str, cells: Cells) -> Cells:
    if (unread := _unread(cells)) > 0:
        sheet.problems.append(f"column {name!r}: {count(unread, 'cell')} with no number left undefined")
    return as_number(cells)


def _rates(sheet: Sheet, name: str, cells: Cells) -> Cells:
    """A column is in percent if most of its values above 0 are above 1, or if any is and its name says so."""
    numbers = as_number(cells)
    above_1, above_0 = (pc.sum(pc.greater(numbers, least)).as_py() or 0 for least in (1, 0))
    if above_1 > (0 if "%" in name else above_0 / 2):
        sheet.in_percent.append(name)
        return pc.divide(_numbers(sheet, name, cells), 100.0)
    scores, problem = as_score(cells)
    if problem:
        sheet.problems.append(f"column {name!r}: {problem}")
    return scores


def _field(name: str, cells: Cells) -> Cells | None:
    if normal(name) in (*NOT_FACETS, *ROLES["item"], *ROLES["reply"], ""):
        return None
    if is_numeric(cells):
        return as_number(cells)
    texts = as_label(cells)
    return texts if (pc.max(pc.utf8_length(texts)).as_py() or 0) <= _LONGEST_FIELD else None


def joined(sheets: Sequence[Sheet]) -> Table:
    """The first sheet's episodes, with what the second, a score sheet, says of each."""
    if len(filled := [sheet for sheet in sheets if sheet.size]) < 2:
        return (filled or sheets)[0].table
    first, second = (
        [dict(zip(sheet.table, row, strict=True)) for row in zip(*sheet.table.values(), strict=True)]
        for sheet in sheets
    )
    varied = [role for role in _IDENTITY if any(len({each.get(role) for each in side}) > 1 for side in (first, second))]
    if lacking := [role for role in varied if role not in first[0] or role not in second[0]]:
        both = " and ".join(sheet.path.name for sheet in sheets)
        raise BadFile(sheets[1].path, f"{both} cannot be joined: only one of them says each episode's {lacking[0]}.")

    def key(record: dict[str, Any]) -> tuple[Any, ...]:
        return record["item"], *(record[role] for role in varied)

    same = {role: first[0].get(role) or second[0].get(role) for role in _IDENTITY[1:] if role not in varied}
    scores = {key(record): {name: each for name, each in record.items() if each is not None} for record in second}
    played = set(map(key, first))
    rest = [record for record in second if key(record) not in played]
    records = [record | same for record in (*(each | scores.get(key(each), {}) for each in first), *rest)]
    return {name: [record.get(name) for record in records] for name in names_in(records)}
