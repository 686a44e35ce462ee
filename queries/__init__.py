"""The analyses: `from evalsight.queries import accuracy`, then `accuracy(study, by="category").table`."""

import importlib
from typing import Any

from ..data.analyses import ANALYSES, module_of
from .analysis import Analysis


def analysis_named(name: str) -> Analysis[Any]:
    module = module_of(name)
    return getattr(importlib.import_module(f".analyses.{module}", __name__), module)


def __getattr__(attribute: str) -> Analysis[Any]:
    if (name := attribute.replace("_", "-")) not in ANALYSES:
        raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
    return analysis_named(name)
