"""Which item tables describe a run, and whether equal ids are the same items in two files."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ..checks import Sample
from ..finding import Listing
from ..rows import family
from .pieces import Piece
from .reports import Reports

_FEWEST_COMPARED = 5
_UNJOINED = (
    "No run joins it: their ids or their questions differ, or a nearer table does. "
    "To join it all the same, attach it to a result file on the Files page."
)


def join_item_tables(pieces: Sequence[Piece], tables: Sequence[Piece], listing: Listing, reports: Reports) -> None:
    """Fill in each piece's `tables`."""
    busy = {piece.root for piece in pieces}
    for piece in pieces:
        if attached := listing.item_tables.get(piece.part.source):
            piece.tables = _attached_table(piece, attached, tables, reports)
        elif tables:
            piece.tables = _nearest_tables(piece, tables, busy, reports)
    joined = {table for piece in pieces for table in piece.tables}
    for table in tables:
        if table not in joined:
            reports.skip(table.part, _UNJOINED)
            _report_other_ids(table, pieces, reports)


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


def _nearest_tables(piece: Piece, tables: Sequence[Piece], busy: set[Path], reports: Reports) -> list[Piece]:
    """The nearest tables that fit, the best first. One under another PATH with runs of its own must prove itself."""
    probes = piece.ids[:: max(len(piece.ids) // 500, 1)].to_pylist()
    words = _words(piece.part.source.stem)
    ranks: dict[Piece, tuple[int, bool, float, int]] = {}
    for table in tables:
        shared = len(piece.ids) * sum(name in table.id_set for name in probes) / len(probes)
        same = same_items(piece.part.about.sample, table.part.about.sample, categories=False)
        in_reach = table.root == piece.root or table.root not in busy
        if shared >= min(len(piece.ids), len(table.ids)) / 2 and (same or (in_reach and same is None)):
            nearness = len(Path(os.path.commonpath([piece.part.source, table.part.source])).parts)
            overlap = round(shared / (len(piece.ids) + len(table.ids) - shared), 2)
            ranks[table] = (nearness, bool(same), overlap, len(words & _words(table.part.source.stem)))
    if not ranks:
        return []
    best, *others = sorted(ranks, key=lambda table: ranks[table], reverse=True)
    others = [table for table in others if ranks[table][0] == ranks[best][0]]
    rivals = [table for table in others if same_items(best.part.about.sample, table.part.about.sample) is False]
    if rivals and ranks[rivals[0]] == ranks[best]:
        both = f"{best.part.source.name} and {rivals[0].part.source.name}"
        reports.warn(
            piece.part, f"{both} describe its ids differently, so neither was joined. Attach one on the Files page."
        )
        return []
    return [best, *(table for table in others if table not in rivals)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def same_items(a: Sample, b: Sample, categories: bool = True) -> bool | None:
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
