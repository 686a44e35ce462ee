"""What the evalsight.toml files say of each file that was found. They can name nothing that was not found."""

import fnmatch
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace

from ..data.config import FILE_NAME, ConditionSettings, Config, FileSettings, config_path, read_config
from .finding import Listing, absolute

S = TypeVar("S", bound=msgspec.Struct)

_UNSET = FileSettings()


@dataclass
class Settings:
    path: Path  # of the main file, where the dashboard saves
    config: Config  # the main file's
    files: dict[Path, FileSettings] = field(default_factory=dict)
    named: set[Path] = field(default_factory=set)  # the files that a key names outright
    conditions: dict[str, ConditionSettings] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    simulated: list[Path] = field(default_factory=list)  # the folders whose settings say so

    def of(self, path: Path) -> FileSettings:
        return self.files.get(path, _UNSET)

    def key(self, path: Path) -> str:
        """What names a file or folder in the main file."""
        return _relative(path, self.path.parent)


def read_settings(places: Sequence[Path], listing: Listing) -> Settings:
    """The main file has the last word. Any other speaks only of its own folder. Attachments go into `listing`."""
    main = config_path(places)
    beside = [place.parent / FILE_NAME for place in places if not place.is_dir()]
    others = sorted(
        {*listing.configs, *filter(Path.is_file, beside)} - {main}, key=lambda path: (-len(path.parts), path)
    )
    configs = {path: read_config(path) for path in [*others, main]}
    simulated = [path.parent for path, config in configs.items() if config.simulated]
    settings = Settings(main, replace(configs[main], simulated=bool(simulated)), simulated=simulated)
    for path, config in configs.items():
        # Beside files that were given singly, keys for the folder's other files are no mistake.
        whole = any(place.is_dir() and path.is_relative_to(place) for place in places)
        _apply(path, config, settings, listing, whole)
        settings.conditions |= config.conditions
    return settings


def _apply(path: Path, config: Config, settings: Settings, listing: Listing, whole: bool) -> None:
    if not config.files:
        return
    folder = path.parent
    reach = [file for file in listing.files if path == settings.path or file.is_relative_to(folder)]
    names = {_relative(file, folder): file for file in reach}
    entries = [(key.replace("\\", "/").removeprefix("./").rstrip("/"), entry) for key, entry in config.files.items()]
    # A pattern is meant for results, not for the item table that lies among them.
    tables = {absolute(folder / entry.items) for _, entry in entries if entry.items}
    results = {name: file for name, file in names.items() if file not in tables}
    for key, entry in sorted(entries, key=lambda pair: pair[0] in names):
        where = f'[files."{key}"]' + ("" if path == settings.path else f" of {settings.key(path)}")
        files = [names[key]] if key in names else [file for name, file in results.items() if matches(key, name)]
        if not files and whole:
            settings.problems.append(f"{where} matches no file. Correct its path, or remove it.")
        settings.named |= {names[key]} if key in names else set()
        for file in files:
            settings.files[file] = overlaid(settings.of(file), entry)
        for problem in _attach(files, entry, folder, listing) if files else ():
            settings.problems.append(f"{where}: {problem} Move it under one of them, or give its folder as a PATH.")


def _attach(files: Sequence[Path], entry: FileSettings, folder: Path, listing: Listing) -> list[str]:
    problems: list[str] = []
    for name, attached in (("items", listing.item_tables), ("pictures", listing.picture_folders)):
        if (given := getattr(entry, name)) is None:
            continue
        target = absolute(folder / given.replace("\\", "/"))
        inside = f"{target}{os.sep}"
        found = (
            target in listing.files if name == "items" else any(each.startswith(inside) for each in listing.pictures)
        )
        if given and not found:
            what = "file" if name == "items" else "folder of pictures"
            problems.append(f"{name} = {given!r} is no {what} under the folders given.")
        for file in files:
            attached.pop(file, None)
            if given and found and file != target:
                attached[file] = target
    return problems


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def matches(pattern: str, name: str) -> bool:
    """A folder matches all under it. `*` is any text and `?` any character, but neither climbs out of the folder."""
    if name.startswith("../") and not pattern.startswith("../"):
        return False
    return any(fnmatch.fnmatchcase(name, pattern.replace("[", "[[]") + ending) for ending in ("", "/*"))


def overlaid(under: S, over: S) -> S:
    """`under`, with whatever `over` sets."""
    changes = {}
    for name, value in asdict(over).items():
        if isinstance(value, msgspec.Struct):
            changes[name] = overlaid(getattr(under, name), value)
        elif isinstance(value, dict):
            changes[name] = getattr(under, name) | value
        elif value is not None:
            changes[name] = value
    return replace(under, **changes)
