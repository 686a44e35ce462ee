"""TEMPORARY: the modules of a folder that its list does not name yet."""

from pathlib import Path


def unlisted(folder: str, listed: object, holding: str = "") -> tuple[str, ...]:
    place = Path(__file__).parents[1] / folder
    files = {path.stem: path for path in place.glob("[a-z]*.py")} | {
        path.parent.name: path for path in place.glob("*/__init__.py")
    }
    return tuple(
        name
        for name in sorted(files)
        if repr(name) not in repr(listed).replace("-", "_") and holding in files[name].read_text()
    )
