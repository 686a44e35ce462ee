"""One module a format, each a Reader. They claim files in this order, so the general reader is last."""

import importlib
from typing import cast

from ...data.present import unlisted
from ..source import Reader

READERS = (
    "occludebench",
    "general",
)
READERS = (*unlisted("loaders/readers", READERS, "def claim("), *READERS)  # TEMPORARY


def readers() -> list[Reader]:
    return [cast(Reader, importlib.import_module(f".{name}", __name__)) for name in READERS]
