"""What a file says of a whole run, where it keeps no row for each item."""

from msgspec import Struct

AMBER = ("CHAIR", "Cover", "Hal", "Cog")
INTRA, INTER, GAP = "intra-block similarity", "inter-block similarity", "inter − intra"
COMPACTNESS, EFFECTIVE_RANK = "spatial compactness", "effective rank"
BY_LAYER = (INTRA, INTER, GAP, COMPACTNESS, EFFECTIVE_RANK)
BLOCKS = "block matrices"  # layer by layer and row by row

TOTALS_NOTE = (
    "A run saved as totals only gets accuracy and unpaired tests; "
    "paired tests, filters on items and Browse need a row for each item."
)


class Confusion(Struct, frozen=True):
    """Yes is the positive class."""

    tp: int
    fp: int
    tn: int
    fn: int


class Tally(Struct, frozen=True):
    n: int
    correct: int
    unscored: int = 0
    confusion: Confusion | None = None  # what it leaves of `n` is neither yes nor no
    category: str | None = None  # None for all items


class Series(Struct, frozen=True):
    """A figure for each split of the items, or for each layer."""

    name: str
    values: tuple[float, ...]
    errors: tuple[float, ...] = ()  # standard errors
    n: int | None = None  # the items or pictures behind each value


class Totals(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    tallies: tuple[Tally, ...] = ()
    series: tuple[Series, ...] = ()
    chance: float | None = None

    def named(self, *names: str) -> list[Series]:
        return [each for name in names for each in self.series if each.name == name]
