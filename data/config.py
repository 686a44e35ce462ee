"""evalsight.toml: the settings that a user keeps beside the results."""

import contextlib
import difflib
import math
import re
import tempfile
import tomllib
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import inspect

from .catalog import Role
from .display import Display
from .errors import EvalsightError

FILE_NAME = "evalsight.toml"
VERSION = 1

Rule = Literal["choice", "yes-no", "exact", "number"]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Columns(_Table, frozen=True):
    """Which column plays which role. None leaves it to the usual names; "" says that no column does."""

    id: str | None = None
    reply: str | None = None
    score: str | list[str] | None = None
    reference: str | None = None
    question: str | None = None
    category: str | None = None
    picture: str | None = None
    model: str | None = None
    condition: str | None = None
    benchmark: str | None = None
    options: str | None = None
    answer: str | None = None
    repeat: str | None = None
    rater: str | None = None
    judge: str | None = None
    metric: str | None = None
    cluster: str | None = None
    error: str | None = None
    tokens: str | None = None
    steps: str | None = None  # makes the file one of agents' episodes; the next four count only with it
    goals: str | None = None
    device: str | None = None
    initial_state: str | None = None
    initial_view: str | None = None
    models: list[str] | None = None  # in a wide table: each of these holds the scores of the model it is named after


class FileSettings(_Table, frozen=True):
    """For the files that one key of [files] matches. None leaves a setting to a wider key, or to the reader."""

    skip: bool | None = None
    sheet: str | None = None
    model: str | None = None
    condition: str | None = None
    benchmark: str | None = None
    items: str | None = None
    pictures: str | None = None
    rule: Rule | Literal[""] | None = None
    scale: tuple[float, float] | None = None  # what counts as 0, and as 1
    columns: Columns = Columns()
    values: dict[str, float] = {}

    def __post_init__(self) -> None:
        if self.scale and not 0 < abs(self.scale[1] - self.scale[0]) < math.inf:
            raise ValueError("scale needs two different numbers, the worst and the best, as in [1, 5]")
        if outside := [word for word, score in self.values.items() if not 0 <= score <= 1]:
            raise ValueError(f"values are scores from 0 to 1, and that of {outside[0]!r} is not")


class ConditionSettings(_Table, frozen=True):
    role: Role | None = None
    baseline: str | None = None
    severity: float | None = None

    def __post_init__(self) -> None:
        if self.role == "baseline" and self.baseline:
            raise ValueError("a baseline has no baseline of its own; remove one of role and baseline")


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = VERSION
    simulated: bool = False
    display: Display = Display()
    files: dict[str, FileSettings] = {}  # by path or pattern, from the folder of this file
    conditions: dict[str, ConditionSettings] = {}


def config_path(paths: Sequence[Path]) -> Path:
    """The first evalsight.toml in or beside the paths; where there is none, the place for a new one."""
    places = [(path if path.is_dir() else path.parent) / FILE_NAME for path in paths]
    return next((place for place in places if place.is_file()), places[0])


def read_config(path: Path) -> Config:
    if not path.is_file():
        return Config()
    try:
        return _checked(tomllib.loads(path.read_text(encoding="utf-8-sig")), Config, ())
    except UnicodeDecodeError as error:
        raise EvalsightError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        advice = "Text and paths need quotation marks, and paths take / rather than \\."
        raise EvalsightError(f"{path} is not valid TOML: {error}. {advice}") from error
    except (ValueError, OSError) as error:
        raise EvalsightError(f"{path}: {error}") from error


def _checked(value: Any, kind: Any, where: tuple[str, ...]) -> Any:
    """msgspec's conversion, from the inside out, so that an error names its key and the near miss."""
    if not where and isinstance(version := value.get("version"), int) and version > VERSION:
        raise ValueError(f"it is of version {version}, and this evalsight reads version {VERSION}. Upgrade evalsight.")
    info = inspect.type_info(kind)
    if isinstance(value, dict) and isinstance(info, inspect.StructType):
        fields = {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
        for key, inner in value.items():
            if key not in fields:
                place = f"in [{_dotted(where)}]" if where else "at the top"
                raise ValueError(f"unknown key {key!r} {place}. {_hint(key, list(fields))}")
            _checked(inner, fields[key], (*where, key))
    elif isinstance(value, dict) and isinstance(info, inspect.DictType):
        for key, inner in value.items():
            _checked(inner, kind.__args__[1], (*where, key))
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        members = info.types if isinstance(info, inspect.UnionType) else (info,)
        allowed = [str(each) for member in members for each in getattr(member, "values", ()) if each]
        allowed = [] if isinstance(value, str) and value in allowed else allowed  # only its type is wrong
        cause = f"{value!r} is not allowed. {_hint(str(value), allowed)}" if allowed else f"{error}."
        raise ValueError(f"{_dotted(where)}: {cause.replace(' | null', '')}") from error


def _dotted(keys: Sequence[str]) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key) else f'"{key}"' for key in keys)


def _hint(typed: str, valid: Sequence[str]) -> str:
    near = difflib.get_close_matches(typed.lower(), valid, 1)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(valid)}."


def save_section(path: Path, name: str, value: object) -> Config:
    """Replace one top-level key of the file, keeping the user's other settings and comments."""
    return _save(path, name, lambda document: document.update({name: msgspec.to_builtins(value)}))


def save_entries(path: Path, section: str, entries: Mapping[str, FileSettings | ConditionSettings]) -> Config:
    """Replace some tables of [files] or [conditions], and only what differs in them. An empty one is removed."""

    def change(document: Any) -> None:
        for key, entry in entries.items():
            if table := msgspec.to_builtins(entry):
                if key in document.get(section, {}):
                    _update(document[section][key], table)
                elif section in document:
                    document[section][key] = table
                else:
                    document[section] = {key: table}
            elif key in document.get(section, {}):
                del document[section][key]

    return _save(path, section, change)


def _update(old: Any, new: dict[str, Any]) -> None:
    for key in [key for key in old if key not in new]:
        del old[key]
    for key, value in new.items():
        if isinstance(value, dict) and key in old:
            _update(old[key], value)
        elif old.get(key) != value:
            old[key] = value


def _save(path: Path, section: str, change: Callable[[Any], None]) -> Config:
    import tomlkit
    from filelock import FileLock

    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with FileLock(Path(tempfile.gettempdir()) / "evalsight-settings.lock", mode=0o666):
            read_config(path)  # a file that we cannot read is not overwritten
            fresh = f"version = {VERSION}\n"
            document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.is_file() else fresh)
            change(document)
            text = tomlkit.dumps(document)
            config = _checked(tomllib.loads(text), Config, ())
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
    except (OSError, ValueError) as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        advice = " Give a folder that you can write to as the first PATH." if isinstance(error, OSError) else ""
        raise EvalsightError(f"Cannot save [{section}] in {path}: {error}{advice and '.'}{advice}") from error
    return config
