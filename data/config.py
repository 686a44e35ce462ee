"""evalsight.toml: the settings that a user keeps beside the results."""

import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from .display import Display
from .errors import EvalsightError

FILE_NAME = "evalsight.toml"


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    simulated: bool = False
    display: Display = Display()


def config_path(paths: Sequence[Path]) -> Path:
    """The first evalsight.toml in or beside the paths; where there is none, the place for a new one."""
    places = [(path if path.is_dir() else path.parent) / FILE_NAME for path in paths]
    return next((place for place in places if place.is_file()), places[0])


def read_config(path: Path) -> Config:
    if not path.is_file():
        return Config()
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Config)
    except (ValueError, OSError) as error:
        raise EvalsightError(f"{path}: {error}") from error


def save_section(path: Path, name: str, value: object) -> Config:
    """Replace one top-level key of the file, keeping the user's other settings and comments."""
    import tomlkit

    try:
        with FileLock(Path(tempfile.gettempdir()) / "evalsight-settings.lock", mode=0o666):
            read_config(path)  # a file that we cannot read is not overwritten
            document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.is_file() else "version = 1\n")
            document[name] = msgspec.to_builtins(value)
            config = msgspec.convert(document.unwrap(), Config)
            draft = path.with_name(f".{path.name}.draft")
            draft.write_text(tomlkit.dumps(document), encoding="utf-8")
            draft.replace(path)
    except (OSError, msgspec.ValidationError) as error:
        raise EvalsightError(f"Cannot save {path}: {error}") from error
    return config
