"""Options, declared once as dataclass fields. Keywords, flags, URL state and the rebuild command follow from them."""

import dataclasses
import functools
import math
import types
import typing
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

import msgspec

from .errors import EvalsightError, unknown

T = TypeVar("T")


def option(default: T, help: str, metavar: str | None = None) -> T:
    """A field of a frozen dataclass. A Literal gives choices, a tuple repeats, and a bool (default False) is a flag."""
    return dataclasses.field(default=default, metadata={"help": help, "metavar": metavar})


@dataclasses.dataclass(frozen=True)
class NoOptions:
    """For an analysis that takes only a Selection."""


@dataclasses.dataclass(frozen=True)
class Option:
    name: str
    hint: Any
    default: Any
    help: str
    metavar: str | None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def many(self) -> bool:
        return typing.get_origin(self.hint) is tuple

    @property
    def choices(self) -> tuple[str, ...]:
        optional = typing.get_origin(self.hint) in (typing.Union, types.UnionType)
        hint = typing.get_args(self.hint)[0] if optional or self.many else self.hint
        return typing.get_args(hint) if typing.get_origin(hint) is Literal else ()

    def parse(self, value: Any) -> Any:
        """The field's value, from text or from what a caller passed."""
        if self.many and isinstance(value, Mapping):
            value = [f"{key}={each}" for key, values in value.items() for each in _listed(values)]
        try:
            parsed = msgspec.convert(_listed(value) if self.many else value, self.hint, strict=False)
        except msgspec.ValidationError as error:
            if self.choices:
                raise unknown(self.name, str(value), self.choices) from error
            raise self._invalid(value, str(error).partition(" - at ")[0]) from error
        if any(isinstance(each, float) and not math.isfinite(each) for each in _listed(parsed)):
            raise self._invalid(value, "Expected a finite number")
        return parsed

    def _invalid(self, value: Any, why: str) -> EvalsightError:
        return EvalsightError(f"'{', '.join(map(str, _listed(value)))}' is not valid for {self.flag}: {why}.")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


@functools.cache
def options_of(kind: type) -> dict[str, Option]:
    hints = typing.get_type_hints(kind)
    return {
        field.name: Option(field.name, hints[field.name], field.default, **field.metadata)
        for field in dataclasses.fields(kind)
    }


def updated(options: T, values: Mapping[str, Any]) -> T:
    """A copy with those of `values` that it declares, checked. None leaves a field as it is."""
    declared = options_of(type(options))
    changes = {
        name: declared[name].parse(value) for name, value in values.items() if name in declared and value is not None
    }
    return dataclasses.replace(typing.cast(Any, options), **changes)


def flags(options: object) -> list[str]:
    """The command-line arguments that give these options."""
    words: list[str] = []
    for name, declared in options_of(type(options)).items():
        value = getattr(options, name)
        if value == declared.default:
            continue
        if value is True:
            words.append(declared.flag)
            continue
        for text in map(str, _listed(value)):
            words += [f"{declared.flag}={text}"] if text.startswith("-") else [declared.flag, text]
    return words
