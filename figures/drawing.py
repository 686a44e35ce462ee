"""A Result as a Vega-Lite specification."""

import dataclasses
import importlib
from collections.abc import Callable
from typing import Any

from altair.utils.schemapi import debug_mode

from ..data.analyses import module_of
from ..data.errors import EvalsightError, unknown
from ..data.result import Result
from .look import Look
from .pieces import Chart


def views_of(name: str) -> dict[str, Callable[[Result, Look], Chart]]:
    return importlib.import_module(f".charts.{module_of(name)}", __package__).VIEWS


def specification(result: Result, look: Look, view: str | None = None) -> dict[str, Any]:
    """`look.width` is the width of the whole figure, labels included."""
    views = views_of(result.origin.name)
    if view is not None and view not in views:
        raise unknown("view", view, views)
    if result.table.empty:
        raise EvalsightError(f"There is nothing to draw. {result.finding}")
    if view not in (None, next(iter(views))):
        look = dataclasses.replace(look, any_form=False)
    with debug_mode(False):  # checking every piece takes longer than drawing; tests check the whole
        spec = views[view or next(iter(views))](result, look).to_dict(validate=False)
    fit = {"width": look.width, "autosize": {"type": "fit-x", "contains": "padding"}}
    if spec.keys() & {"facet", "hconcat"}:  # their panels carry the widths
        fit = {"autosize": {"type": "pad"}}
    return spec | fit | {"config": look.config()}
