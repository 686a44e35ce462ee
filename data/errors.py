"""The error whose message is written for the user."""

from collections.abc import Iterable

_MOST_LISTED = 40


class EvalsightError(Exception):
    """Something the user can mend. Every interface shows the message, and no traceback."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> EvalsightError:
    """The error for a name that does not exist, listing those that do."""
    names = list(dict.fromkeys(valid))
    if not names:
        return EvalsightError(f"Unknown {kind} '{name}': these results have none.")
    listed = ", ".join(f"'{each}'" for each in names[:_MOST_LISTED])
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return EvalsightError(f"Unknown {kind} '{name}'. Choose from: {listed}{more}.")
