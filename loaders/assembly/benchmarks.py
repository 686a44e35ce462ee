"""Which runs share a benchmark, and which item tables describe it. Equal ids alone decide neither."""

import functools
import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..arrow import Indexes, pc
from ..checks import Sample
from ..finding import Listing
from ..parts import Part
from ..rows import family
from .attached import attach_pictures
from .reports import Reports

_PLAIN_FOLDERS = {"data", "results", "result", "outputs", "output", "runs", "logs", "code", "eval_results", "raw-data"}
_DATA_SETS = ("dataset", "dataset_name")
_FEWEST_COMPARED = 5
_ATTACH = "To join it all the same, attach it to a result file on the Files page."


@dataclass(eq=False)
class Piece:
    """The rows that one part gives to one benchmark."""

    part: Part
    root: Path
    task: str | None
    rows: Indexes | None = None  # their places in the part; None for all
    tables: list["Piece"] = field(default_factory=list)

    @functools.cached_property
    def narrow(self) -> pa.Table:
        return self.part.narrow if self.rows is None else self.part.narrow.take(self.rows)

    @functools.cached_property
    def ids(self) -> pa.Array:
        return pc.unique(self.narrow["item"])

    @functools.cached_property
    def id_set(self) -> frozenset[str]:
        return frozenset(self.ids.to_pylist())

    @functools.cached_property
    def data_set(self) -> str | None:
        """That which all its rows name."""
        names = (name for name, key in family(self.narrow.column_names, "field") if key[0] in _DATA_SETS)
        values = pc.unique(self.narrow[name]).drop_null() if (name := next(names, None)) else []
        return str(values[0]) if len(values) == 1 else None


@dataclass(eq=False)
class Group:
    """One benchmark."""

    name: str
    pieces: list[Piece]

    @property
    def tables(self) -> list[Piece]:
        return list(dict.fromkeys(table for piece in self.pieces for table in piece.tables))


def group_by_benchmark(parts: Sequence[Part], listing: Listing, reports: Reports) -> list[Group]:
    filled = [(part, listing.files[part.source].root) for part in parts if part.narrow.num_rows]
    tables = [Piece(part, root, None) for part, root in filled if not part.about.runs]
    pieces = [piece for part, root in filled if part.about.runs for piece in _pieces(part, root)]
    busy = {piece.root for piece in pieces}
    groups: list[Group] = []
    for piece in pieces:
        if attached := listing.item_tables.get(piece.part.source):
            piece.tables = _attached_table(piece, attached, tables, reports)
        else:
            piece.tables = _item_tables(piece, tables, busy, reports)
    for alike in _whole_runs(pieces):
        if home := next((group for group in groups if _belongs(alike, group)), None):
            home.pieces += alike
        else:
            groups.append(Group("", alike))
    joined = {table for group in groups for table in group.tables}
    for table in tables:
        if table not in joined:
            reports.skip(
                table.part, "No run joins it: their ids or their questions differ, or a nearer table does. " + _ATTACH
            )
            _report_other_ids(table, pieces, reports)
    _name(groups)
    for group in groups if listing.picture_folders else ():
        attach_pictures(group.pieces, listing)
    return groups


def _report_other_ids(table: Piece, pieces: Sequence[Piece], reports: Reports) -> None:
    """An item table that lies above a run with no facets was probably meant for it."""
    for piece in pieces:
        bare = not piece.tables and not any(family(piece.part.about.filled, "facet"))
        if (
            bare
            and piece.part.source.is_relative_to(table.part.source.parent)
            and table.id_set.isdisjoint(piece.id_set)
        ):
            ids = f"it has ids such as {table.ids[0].as_py()!r}, and this file such as {piece.ids[0].as_py()!r}"
            reports.warn(piece.part, f"The item table {table.part.source.name} was not joined: {ids}.")


def _whole_runs(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The shards of a run stay together, though they share no item."""
    runs: dict[object, list[Piece]] = {}
    for piece in pieces:
        first, *others = piece.part.about.runs
        shard = first.pooled and first.tag is not None and not others
        runs.setdefault((first, piece.part.source.parent, *piece.tables[:1]) if shard else piece, []).append(piece)
    return list(runs.values())


def _belongs(shards: Sequence[Piece], group: Group) -> bool:
    first = group.pieces[0]
    if shards[0].task and first.task:
        return shards[0].task == first.task
    runs = first.part.about.runs
    others = (each for each in group.pieces if each.part.about.runs == runs and each.root == first.root)
    pairs = list(itertools.product(shards, others if runs[0].pooled else [first]))
    if len(pairs) > 1:
        verdicts = {_same_items(a.part.about.sample, b.part.about.sample) for a, b in pairs}
        if False in verdicts and True not in verdicts and not (shards[0].tables and first.tables):
            return False
    return any(_together(a, b) for a, b in pairs)


def _attached_table(piece: Piece, path: Path, tables: Sequence[Piece], reports: Reports) -> list[Piece]:
    """The item table that the settings name holds whatever its texts say."""
    table = next((table for table in tables if table.part.source == path), None)
    if table is None:
        advice = "Map its id column on the Files page, and its reply and score columns to none."
        reports.warn(
            piece.part, f"{path.name} was not joined, since it is not read as a table of these items. {advice}"
        )
    elif table.id_set.isdisjoint(piece.id_set):
        examples = f"it has such as {table.ids[0].as_py()!r}, and this file such as {piece.ids[0].as_py()!r}"
        reports.warn(piece.part, f"{path.name} has none of its ids: {examples}. Map the id columns on the Files page.")
    else:
        return [table]
    return []


def _pieces(part: Part, root: Path) -> Iterator[Piece]:
    tasks = [run.benchmark for run in part.about.runs]
    if len(set(tasks)) == 1:
        yield Piece(part, root, tasks[0])
        return
    runs = np.asarray(pc.fill_null(part.narrow["run"], -1))
    for task in dict.fromkeys(tasks):
        yield Piece(
            part, root, task, np.flatnonzero(np.isin(runs, [i for i, each in enumerate(tasks) if each == task]))
        )


def _item_tables(piece: Piece, tables: Sequence[Piece], busy: set[Path], reports: Reports) -> list[Piece]:
    """The nearest tables that fit, the best first. One under another PATH with runs of its own must prove itself."""
    if not tables:
        return []
    probes = piece.ids[:: max(len(piece.ids) // 500, 1)].to_pylist()
    words = _words(piece.part.source.stem)
    ranks: dict[Piece, tuple[int, bool, float, int]] = {}
    for table in tables:
        shared = len(piece.ids) * sum(name in table.id_set for name in probes) / len(probes)
        same = _same_items(piece.part.about.sample, table.part.about.sample, categories=False)
        in_reach = table.root == piece.root or table.root not in busy
        if shared >= min(len(piece.ids), len(table.ids)) / 2 and (same or (in_reach and same is None)):
            nearness = len(Path(os.path.commonpath([piece.part.source, table.part.source])).parts)
            overlap = round(shared / (len(piece.ids) + len(table.ids) - shared), 2)
            ranks[table] = (nearness, bool(same), overlap, len(words & _words(table.part.source.stem)))
    if not ranks:
        return []
    best, *others = sorted(ranks, key=lambda table: ranks[table], reverse=True)
    others = [table for table in others if ranks[table][0] == ranks[best][0]]
    rivals = [table for table in others if _same_items(best.part.about.sample, table.part.about.sample) is False]
    if rivals and ranks[rivals[0]] == ranks[best]:
        both = f"{best.part.source.name} and {rivals[0].part.source.name}"
        reports.warn(
            piece.part, f"{both} describe its ids differently, so neither was joined. Attach one on the Files page."
        )
        return []
    return [best, *(table for table in others if table not in rivals)]


def _together(a: Piece, b: Piece) -> bool:
    if a.task and b.task:
        return a.task == b.task
    if a.tables and b.tables:
        first, second = a.tables[0].part.about.sample, b.tables[0].part.about.sample
        copies = first == second and any(map(any, first.values()))
        return a.tables[0] in b.tables or b.tables[0] in a.tables or copies or bool(_same_items(first, second))
    same = _same_items(a.part.about.sample, b.part.about.sample)
    unmarked = not (a.task or b.task or a.tables or b.tables) and len({a.data_set, b.data_set} - {None}) < 2
    return bool(same) or (same is None and unmarked and a.root == b.root)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _same_items(a: Sample, b: Sample, categories: bool = True) -> bool | None:
    """Whether equal ids are the same items in two files, going by their texts; None if those do not tell."""

    def agreement(index: int, alike: Callable[[str, str], bool]) -> float | None:
        pairs = [
            (x.strip().lower(), y.strip().lower())
            for n in a.keys() & b.keys()
            if (x := a[n][index]) and (y := b[n][index])
        ]
        return sum(alike(*pair) for pair in pairs) / len(pairs) if len(pairs) >= _FEWEST_COMPARED else None

    def varied(index: int) -> bool:
        return len({a[name][index] for name in a.keys() & b.keys()}) > 2

    def similar(x: str, y: str) -> bool:
        return x == y or len(_words(x) & _words(y)) >= 0.6 * min(len(_words(x)), len(_words(y)))

    # A prompt may wrap the question in instructions.
    questions, references = agreement(0, lambda x, y: x in y or y in x), agreement(1, str.__eq__)
    if any((share or 0) >= 0.9 and varied(index) for index, share in enumerate((questions, references))):
        return True
    shares = [agreement(0, similar), references, agreement(2, str.__eq__) if categories else None]
    return False if any(share is not None and share < 0.7 for share in shares) else None


def _name(groups: Sequence[Group]) -> None:
    """By the task; else by the folder that holds the runs and their item table; else by the PATH."""
    for group in groups:
        first = group.pieces[0]
        folder = first.root
        if first.tables and first.tables[0].root == first.root:
            folder = Path(os.path.commonpath([first.part.source, first.tables[0].part.source]))
        elif len(roots := {piece.root for piece in group.pieces}) > 1:
            folder = Path(os.path.commonpath(roots))
        telling = next((part for part in folder.parts[:-4:-1] if part.lower() not in _PLAIN_FOLDERS), folder.name)
        inside = folder != first.root or folder.name.lower() in _PLAIN_FOLDERS
        task = next((piece.task for piece in group.pieces if piece.task), None)
        group.name = task or (telling if inside else folder.name).strip(os.sep) or "results"
    for name, uses in Counter(group.name for group in groups).items():
        clashing = [group for group in groups if group.name == name] if uses > 1 else []
        sources = [(group.tables or group.pieces)[0].part.source for group in clashing]
        top = os.path.commonpath(sources) if clashing else ""
        places = [source.relative_to(top).with_name(source.stem).parts for source in sources if str(source) != top]
        stated = [group.pieces[0].data_set for group in clashing]
        for number, group in enumerate(clashing):
            heads = stated if len(set(stated) - {None}) == uses else [place[0] for place in places]
            group.name = f"{name} ({heads[number] if len(set(heads)) == uses else number + 1})"
