"""Pictures from a folder that the settings attach to a result file."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from ...data.catalog import BASE
from ..arrow import Cells, pc
from ..finding import Listing
from ..rows import column, family
from .pieces import Piece


def attach_pictures(pieces: Sequence[Piece], listing: Listing) -> None:
    """Point each piece's pictures into its folder. Under a condition, the folder holds that condition's own."""
    folders = {folder: _Folder(folder, listing) for folder in set(listing.picture_folders.values())}
    # Conditions first: they look up the names that the item tables give, before those are changed.
    for piece in sorted(pieces, key=lambda piece: _condition(piece) == BASE):
        if (path := listing.picture_folders.get(piece.part.source)) is None:
            continue
        folder = folders[path]
        named = [
            (each, name) for each in (piece, *piece.tables) for name, _ in family(each.narrow.schema.names, "picture")
        ]
        if named and _condition(piece) == BASE:
            for each, name in named:
                _put(each, name, pc.coalesce(folder.paths(each.narrow[name]), each.narrow[name]))
            continue
        ids = piece.narrow["item"]
        clues = [each.narrow[name].take(pc.index_in(ids, each.narrow["item"].combine_chunks())) for each, name in named]
        clues += [piece.narrow[name] for name in ("cluster", "item") if name in piece.narrow.schema.names and not named]
        variant = "picture" if _condition(piece) == BASE else _condition(piece)
        _put(piece, column("picture", variant), pc.coalesce(*map(folder.paths, clues)))


def _condition(piece: Piece) -> str:
    conditions = {run.condition for run in piece.part.about.runs}
    return conditions.pop() if len(conditions) == 1 else BASE


def _put(piece: Piece, name: str, cells: Cells) -> None:
    others = piece.narrow.drop_columns([name]) if name in piece.narrow.schema.names else piece.narrow
    place = min([*piece.narrow.schema.get_all_field_indices(name), others.num_columns])
    piece.narrow = others.add_column(place, name, cells)


class _Folder:
    def __init__(self, folder: Path, listing: Listing) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in listing.pictures:
            if path.startswith(f"{folder}{os.sep}"):
                self._by_stem[Path(path).stem].append(Path(path))

    def paths(self, names: Cells) -> Cells:
        """Null where no picture fits a name, or several do, or one picture fits several names."""
        distinct = pc.unique(names).drop_null()
        found = [self._path(name) for name in distinct.to_pylist()]
        uses = Counter(found)
        return pa.array([path if uses[path] == 1 else None for path in found], pa.string()).take(
            pc.index_in(names, distinct)
        )

    def _path(self, name: str) -> str | None:
        """By the longest ending that fits; the suffix may be missing, or another."""
        steps = tuple(name.partition("\n")[0].replace("\\", "/").split("/"))
        candidates = self._by_stem.get(steps[-1]) or self._by_stem.get(steps[-1].rpartition(".")[0], [])
        candidates = [path for path in candidates if path.name == steps[-1]] or candidates
        for length in range(len(steps), 0, -1):
            if matches := [path for path in candidates if path.parts[-length:-1] == steps[-length:-1]]:
                return str(matches[0]) if len(matches) == 1 else None
        return None
