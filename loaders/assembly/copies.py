"""A run that was saved twice (converted, retried, copied to another folder) counts once."""

from collections import defaultdict
from collections.abc import Sequence

from ..arrow import pc
from ..parts import Part
from ..rows import family
from .reports import Reports


def without_copies(parts: Sequence[Part], reports: Reports) -> list[Part]:
    """Of parts with one identity, the one with most scores stays; so does any with an item that it lacks.

    The identity `a` is an earlier stage of `a/b`, such as a run before it was judged or retried, and gives way to it.
    """
    alike: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        if len(part.about.runs) == 1 and (identity := part.about.runs[0].identity):
            alike[identity].append(part)
    copies: set[Part] = set()
    later: dict[str, list[Part]] = defaultdict(list)
    for identity, members in alike.items():
        later[identity.rpartition("/")[0]] += members
    for identity, members in alike.items():
        best = max(reversed(later.get(identity) or members), key=_fullness)
        for part in members:
            if part is not best and pc.all(pc.is_in(part.narrow["item"], pc.unique(best.narrow["item"]))).as_py():
                copies.add(part)
                kept = f"{best.source.parent.name}/{best.source.name}"
                reports.skip(part, f"It holds the same run as {kept}, which is used in its place.")
    return [part for part in parts if part not in copies]


def _fullness(part: Part) -> tuple[int, int]:
    scores = (pc.count(part.narrow[name]).as_py() for name, _ in family(part.about.filled, "score"))
    return sum(scores), part.narrow.num_rows
