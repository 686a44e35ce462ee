"""An axis range and reference lines, added to the specification of any chart that has an axis of values."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...data.errors import EvalsightError
from ..look import Look
from ..pieces import reference_lines

Spec = dict[str, Any]


@dataclass(frozen=True)
class Measure:
    """The axis of values of one plot."""

    plot: Spec
    channel: Literal["x", "y"]
    encoding: Spec
    rows: list[dict[str, Any]]
    title: str

    def values(self, *fields: str) -> list[float]:
        """In the unit of the axis's labels."""
        return [value * self.factor for row in self.rows for field in fields if (value := row.get(field)) is not None]

    @property
    def factor(self) -> int:
        """From the data to the axis's labels."""
        return 100 if "* 100" in self.encoding["axis"].get("labelExpr", "") else 1

    @property
    def is_rate(self) -> bool:
        return "(%)" in self.title


def _layers(spec: Spec, data: Any) -> Iterator[tuple[Spec, Any]]:
    data = spec.get("data", data)
    yield spec, data
    for layer in spec.get("layer", ()):
        yield from _layers(layer, data)


def _plots(spec: Spec, data: Any = None) -> Iterator[tuple[Spec, Any]]:
    parts = [spec["spec"]] if "spec" in spec else spec.get("hconcat", [])
    for part in parts:
        yield from _plots(part, spec.get("data", data))
    if not parts:
        yield spec, data


def _measure(plot: Spec, inherited: Any, spec: Spec) -> Measure | None:
    shared = spec.get("facet", {}).get("header", {}).get("title")  # panels name their axis once
    for channel in ("y", "x"):
        for layer, data in _layers(plot, inherited):
            encoding = layer.get("encoding", {}).get(channel, {})
            if encoding.get("type") == "quantitative" and encoding.get("axis"):
                rows = (data or {}).get("values") or spec.get("datasets", {}).get((data or {}).get("name", ""), [])
                return Measure(plot, channel, encoding, rows, str(encoding["axis"].get("title") or shared))
    return None


def measures(spec: Spec) -> list[Measure]:
    found = (_measure(plot, data, spec) for plot, data in _plots(spec))
    return [each for each in found if each]


def set_range(measure: Measure, least: float | None, most: float | None) -> bool:
    """Intervals and bars end at the edge. An estimate is never hidden, or moved. Returns whether an interval is cut."""
    ends = {"domainMin": least, "domainMax": most}
    low, high = -math.inf if least is None else least, math.inf if most is None else most
    shown = measure.values(measure.encoding["field"])
    if not low < high or not all(math.isfinite(end) for end in ends.values() if end is not None):
        raise EvalsightError("The axis must start below its end.")
    if any(not low - 1e-9 <= value <= high + 1e-9 for value in shown):
        raise EvalsightError(f"This axis range would hide values: they run from {min(shown):.4g} to {max(shown):.4g}.")
    scale = measure.encoding.setdefault("scale", {})
    if scale.get("type") == "log" and -math.inf < low <= 0:
        raise EvalsightError("This axis is logarithmic, so it must start above 0.")
    scale |= {name: end / measure.factor for name, end in ends.items() if end is not None}
    scale |= {"clamp": True, "nice": False, "padding": 0} | ({} if least is None else {"zero": False})
    return any(not low - 1e-9 <= end <= high + 1e-9 for end in measure.values("low", "high"))


def add_lines(measure: Measure, lines: Mapping[str, float], look: Look, outside: bool) -> None:
    """`lines` are in the unit of the axis's labels."""
    levels = {name: value / measure.factor for name, value in lines.items()}
    scale = measure.encoding.get("scale", {})
    for name, level in levels.items():
        if not scale.get("domainMin", -math.inf) <= level <= scale.get("domainMax", math.inf):
            raise EvalsightError(f"The line '{name}', at {lines[name]:.4g}, lies outside the axis range.")
    if isinstance(domain := scale.get("domain"), list):
        scale["domain"] = [min(domain[0], *levels.values()), max(domain[-1], *levels.values())]
    plot = measure.plot
    if "layer" not in plot:
        plot["layer"] = [{key: plot.pop(key) for key in ("mark", "encoding", "transform", "name") if key in plot}]
    for layer in reference_lines(levels, look, measure.channel, outside):
        drawn = layer.to_dict(validate=False)
        (rows,) = drawn["datasets"].values()
        plot["layer"].append({"data": {"values": rows}, "mark": drawn["mark"], "encoding": drawn["encoding"]})
