"""How a study's models and categories are named, ordered and coloured wherever they are shown."""

from collections.abc import Iterable

from msgspec import Struct

from .catalog import BASE


class Display(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    names: dict[str, str] = {}  # name in the files -> name shown
    order: list[str] = []
    colours: dict[str, str] = {}

    def name(self, name: str) -> str:
        return self.names.get(name, name)

    def run(self, model: str, condition: str) -> str:
        return self.name(model) if condition == BASE else f"{self.name(model)} · {self.name(condition)}"

    def ordered(self, names: Iterable[str]) -> list[str]:
        """Each name once: those in `order` first, the others as they came."""
        place = {name: index for index, name in enumerate(self.order)}
        return sorted(dict.fromkeys(names), key=lambda name: place.get(name, len(place)))
