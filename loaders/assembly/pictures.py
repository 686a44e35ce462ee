"""Which file each item's picture is. Only those under the user's folders, or embedded in a file, can be."""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ..arrow import take
from ..finding import Listing
from ..rows import column, family
from .stack import Stack


@dataclass(slots=True)
class Wanted:
    item: int
    position: int
    variant: str
    names: str  # alternatives, a line each
    folders: tuple[str, ...]  # that of the file that names it, and those above; each ends in a separator
    shapes: str | None
    path: str | None = None


def wanted_pictures(stack: Stack) -> list[Wanted]:
    if not (variants := list(family(stack.table.column_names, "picture"))):
        return []
    folders = [tuple(str(each).rstrip(os.sep) + os.sep for each in piece.part.source.parents) for piece in stack.pieces]
    held = [piece.part.embedded for piece in stack.pieces]
    wanted: list[Wanted] = []
    for position, (name, (variant,)) in enumerate(variants):
        rows = stack.first(name)
        outlines = column("shapes", variant)
        shapes = stack.per_item(outlines).to_pylist() if outlines in stack.table.column_names else [None] * stack.size
        named = zip(take(stack.table[name], rows).to_pylist(), stack.piece[rows].tolist(), shapes, strict=True)
        wanted += [
            Wanted(item, position, variant, names.replace("\\", "/"), folders[piece], shapes, held[piece].get(names))
            for item, (names, piece, shapes) in enumerate(named)
            if names
        ]
    return wanted


def locate(wanted: Sequence[list[Wanted]], stacks: Sequence[Stack], listing: Listing) -> None:
    """Fill in `path`: first from the naming file's folder upwards, then by the end of the path."""
    if not listing.pictures:
        return
    everything = [each for pictures in wanted for each in pictures]
    for each in everything:
        each.path = each.path or _named_outright(each, listing.pictures)
    if all(wanted) and all(each.path for each in everything):
        return

    # A folder that something names outright is spoken for: another benchmark's 1.jpg is not this one's.
    taken = {each.path.rpartition(os.sep)[0] for each in everything if each.path}
    spare = [path for path in listing.pictures if path.rpartition(os.sep)[0] not in taken]
    busy = {piece.root for stack in stacks for piece in stack.pieces}
    for pictures, stack in zip(wanted, stacks, strict=True):
        if missing := [each for each in pictures if not each.path]:
            foreign = tuple(f"{root}{os.sep}" for root in busy - {piece.root for piece in stack.pieces})
            reachable = [path for path in spare if not path.startswith(foreign)]
            _by_ending(missing, reachable, len({each.variant for each in pictures}))
        elif not pictures and len(stacks) == 1:
            pictures += _by_id(stack.ids.to_pylist(), spare)


def _named_outright(wanted: Wanted, found: Container[str]) -> str | None:
    if (plainly := wanted.folders[0] + wanted.names) in found:
        return plainly
    names = wanted.names.split("\n")
    places = (os.path.normpath(os.path.join(folder, name)) for folder in wanted.folders for name in names)  # noqa: PTH118
    return next((place for place in places if place in found), None)


def _by_ending(missing: Sequence[Wanted], paths: Sequence[str], variants: int) -> None:
    """For paths from another machine. With several variants, the file name alone could be another variant's."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_name[path.rpartition(os.sep)[2]].append(path)
    for each in missing:
        steps = each.names.partition("\n")[0].split("/")
        candidates = by_name.get(steps[-1], [])
        for length in range(len(steps), min(len(steps), variants, 2) - 1, -1):
            ending = os.sep.join(["", *steps[-length:]])  # noqa: PTH118
            if matches := [path for path in candidates if path.endswith(ending)]:
                each.path = matches[0] if len(matches) == 1 else None
                break
    uses = Counter(path for path, _ in {(each.path, each.names) for each in missing})
    for each in missing:
        if uses[each.path] > 1:
            each.path = None


def _by_id(ids: Sequence[str], paths: Sequence[str]) -> list[Wanted]:
    """Where no file names a picture, one that is named after an item, and is the only such, is that item's."""
    by_stem: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_stem[path.rpartition(os.sep)[2].rpartition(".")[0]].append(path)
    named = ((item, by_stem.get(name, ())) for item, name in enumerate(ids))
    return [Wanted(item, 0, "picture", "", (), None, found[0]) for item, found in named if len(found) == 1]


def pictures_table(wanted: Sequence[Wanted], listing: Listing) -> pa.Table:
    found = {(each.item, listing.pictures.get(each.path, each.path)): each for each in reversed(wanted) if each.path}
    return pa.table(
        {
            "item": pa.array([each.item for each in found.values()], pa.int64()),
            "position": pa.array([each.position for each in found.values()], pa.int32()),
            "variant": pa.array([each.variant for each in found.values()], pa.string()),
            "path": pa.array([path for _, path in found], pa.string()),
            "shapes": pa.array([each.shapes for each in found.values()], pa.string()),
        }
    )
