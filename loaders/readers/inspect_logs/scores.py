"""The values of Inspect's scorers as scores, and the figures of a log's header."""

import functools
import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ....data.catalog import Headline
from ....data.wording import count, listing
from ...harness.columns import Numbers, is_score, numbers
from ...harness.headlines import MEAN, by_group, figure, fraction, mean, stated_only
from .log import Log, Result
from .samples import Response

_GRADES = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_SPREAD = re.compile(r"std|^var$|^ci(_|$)")
_REDUCERS: dict[str, Callable[[list[float]], float]] = {
    "mean": lambda scores: sum(scores) / len(scores),
    "max": max,
    "min": min,
    "median": statistics.median,
    "mode": statistics.mode,
}


def metric_name(scorer: str, key: str) -> str:
    return f"{scorer}.{key}" if key else scorer


def read_values(log: Log, responses: Sequence[Response]) -> tuple[dict[str, Numbers], list[str]]:
    """By metric, that of the log's headline first; and the problems met."""
    keys = dict.fromkeys(key for response in responses for key in response.values)
    found: dict[str, Numbers] = {}
    problems: list[str] = []
    for key in keys:
        strange: Counter[str] = Counter()
        found[metric_name(*key)] = numbers([_number(response.values.get(key), strange) for response in responses])
        if strange:
            values = f"{count(strange.total(), 'value')} of {metric_name(*key)!r} of unknown meaning"
            problems.append(f"{values} ({listing(strange)}) left unscored")
    first = [name for result in _results(log) if (name := _metric_of(result, found))]
    return {name: found[name] for name in dict.fromkeys([*first, *found])}, problems


def _number(value: Any, strange: Counter[str]) -> Any:
    if type(value) is str:
        if value in _GRADES:
            return _GRADES[value]
        try:
            return _WORDS[value.lower()] if value.lower() in _WORDS else float(value)
        except ValueError:
            pass
    if type(value) in (str, list, dict):
        strange[repr(value)[:20]] += 1
    return value


def _results(log: Log) -> list[Result]:
    chosen = (log.results and log.results.headline) or {}

    def is_other(result: Result) -> bool:
        own = {"scorer": result.scorer, "score": result.name, "reducer": result.reducer}
        return any(chosen.get(key) not in (None, value) for key, value in own.items())

    return sorted(log.results.scores, key=is_other) if log.results else []


def _metric_of(result: Result, values: dict[str, Numbers]) -> str | None:
    names = (metric_name(result.scorer or "", result.name), result.name)
    return next((name for name in names if name in values), None)


def headlines_of(log: Log, items: Sequence[str], values: dict[str, Numbers]) -> Iterator[Headline]:
    """Inspect reduces an item's epochs to one score, and takes its metrics over the items."""
    config = log.eval.config if isinstance(log.eval.config, dict) else {}
    usual = (config.get("epochs_reducer") or ["mean"])[0]
    repeated = len(set(items)) < len(items)
    chosen = ((log.results and log.results.headline) or {}).get("metric")
    # A log that did not finish has no figures of its own.
    results = _results(log) or [Result(name) for name in values]
    for result in results:
        metric, reducer = _metric_of(result, values), result.reducer or usual
        stated = {name: figure(each.value) for name, each in result.metrics.items() if not _SPREAD.search(name)}
        for name in sorted(stated or ["accuracy"], key=lambda name: name != chosen):
            title = f"{metric or result.name} {name}" + (f" ({reducer} of epochs)" if reducer != "mean" else "")
            if metric is None or name not in ("accuracy", "mean"):
                yield stated_only(title, stated.get(name))
                continue
            reduced = _reduced(items, values[metric], reducer) if repeated or reducer != "mean" else values[metric]
            definition = f"The mean over the items of the {reducer} of each one's epochs." if repeated else MEAN
            if reduced is None:
                yield stated_only(title, stated.get(name))
            elif is_score(values[metric]):
                yield fraction(title, mean(reduced), stated.get(name), definition)
            else:
                yield Headline(title, mean(reduced), stated.get(name), None, definition)


def _reduced(items: Sequence[str], scores: Numbers, reducer: str) -> Numbers | None:
    reduce = _REDUCERS.get(reducer)
    if match := re.fullmatch(r"(at_least|pass_at)_(\d+)", reducer):
        reduce = functools.partial(_at_least if match[1] == "at_least" else _pass_at, int(match[2]))
    return None if reduce is None else np.array([reduce(own) for own in by_group(items, scores).values()], dtype=float)


def _at_least(k: int, scores: list[float]) -> float:
    return float(sum(score >= 1 for score in scores) >= k)


def _pass_at(k: int, scores: list[float]) -> float:
    """The chance that k epochs drawn from these hold a right one (Chen et al. 2021)."""
    wrong = sum(score < 1 for score in scores)
    return 1 - math.comb(wrong, k) / math.comb(len(scores), k) if len(scores) >= k else math.nan
