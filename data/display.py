"""How a study's models and categories are named, ordered and coloured wherever they are shown."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, structs

from .catalog import BASE


class Display(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    names: dict[str, str] = {}  # name in the files -> name shown
    order: list[str] = []
    colours: dict[str, str] = {}

    def __post_init__(self) -> None:
        for name, colour in self.colours.items():
            if not re.fullmatch(r"#[0-9a-fA-F]{3}([0-9a-fA-F]{3})?", colour):
                raise ValueError(f"The colour of '{name}' is '{colour}'; write it like #0072B2")

    def apart(self, kinds: Iterable[Iterable[str]]) -> "Display":
        """Where two names of one kind would be shown alike, and so be drawn as one, each also shows its own."""
        names = dict(self.names)
        for kind in map(set, kinds):
            shown = Counter(map(self.name, kind))
            names |= {
                name: f"{self.names[name]} ({name})"
                for name in kind
                if shown[self.name(name)] > 1 and self.name(name) != name
            }
        return structs.replace(self, names=names)

    def name(self, name: str) -> str:
        return self.names.get(name, name)

    def run(self, model: str, condition: str) -> str:
        return self.name(model) if condition == BASE else f"{self.name(model)} · {self.name(condition)}"

    def ordered(self, names: Iterable[str]) -> list[str]:
        """Each name once: those in `order` first, the others as they came."""
        place = {name: index for index, name in enumerate(self.order)}
        return sorted(dict.fromkeys(names), key=lambda name: place.get(name, len(place)))
