"""One module a format, each a Reader. They claim files in this order, so the general reader is last."""

import importlib
from typing import cast

from ..source import Reader

READERS = (
    "grounding",
    "inspect_logs",
    "lm_eval",
    "occludebench_humans",
    "trials",
    "vgebench",
    "vlmevalkit",
    "occludebench",
    "general",
)


def readers() -> list[Reader]:
    return [cast(Reader, importlib.import_module(f".{name}", __name__)) for name in READERS]
