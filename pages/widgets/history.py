"""One step of the browser's Back button for each step of the user."""

from .text import run_script


def mend_history() -> None:
    run_script("history.js")
