"""Which runs share a benchmark, and what it is called. Equal ids alone do not decide it."""

import itertools
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..finding import Listing
from ..parts import Part
from .attached import attach_pictures
from .item_tables import join_item_tables, same_items
from .pieces import Group, Piece, pieces_of
from .reports import Reports

_PLAIN_FOLDERS = {"data", "results", "result", "outputs", "output", "runs", "logs", "code", "eval_results", "raw-data"}


def group_by_benchmark(parts: Sequence[Part], listing: Listing, reports: Reports) -> list[Group]:
    filled = [(part, listing.files[part.source].root) for part in parts if part.narrow.num_rows]
    tables = [Piece(part, root, None) for part, root in filled if not part.about.runs]
    pieces = [piece for part, root in filled if part.about.runs for piece in pieces_of(part, root)]
    join_item_tables(pieces, tables, listing, reports)
    groups: list[Group] = []
    for alike in _whole_runs(pieces):
        if home := next((group for group in groups if _belongs(alike, group)), None):
            home.pieces += alike
        else:
            groups.append(Group("", alike))
    _name(groups)
    for group in groups if listing.picture_folders else ():
        attach_pictures(group.pieces, listing)
    return groups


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
        verdicts = {same_items(a.part.about.sample, b.part.about.sample) for a, b in pairs}
        if False in verdicts and True not in verdicts and not (shards[0].tables and first.tables):
            return False
    return any(_together(a, b) for a, b in pairs)


def _together(a: Piece, b: Piece) -> bool:
    if a.task and b.task:
        return a.task == b.task
    if a.tables and b.tables:
        first, second = a.tables[0].part.about.sample, b.tables[0].part.about.sample
        copies = first == second and any(map(any, first.values()))
        return a.tables[0] in b.tables or b.tables[0] in a.tables or copies or bool(same_items(first, second))
    same = same_items(a.part.about.sample, b.part.about.sample)
    unmarked = not (a.task or b.task or a.tables or b.tables) and len({a.data_set, b.data_set} - {None}) < 2
    return bool(same) or (same is None and unmarked and a.root == b.root)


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
