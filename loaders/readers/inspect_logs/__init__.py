"""Inspect AI's logs, as .eval archives or as JSON."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from ....data.wording import count, listing
from ...cache import digest
from ...embedded import Embedded, picture_columns
from ...finding import head
from ...frames.json_files import load
from ...harness.columns import Columns, described, is_score, number_columns, numbers, one_run, texts
from ...harness.headlines import checked, known, partial_note
from ...rows import json_cells
from ...source import BadFile, Parsed, RunInfo, Source, report, skipped
from .archive import Archive
from .log import Log, converted
from .samples import Response, response_of
from .scores import headlines_of, read_values

_LOG = re.compile(rb'[^{\[]*\{[^{]*"eval"\s*:\s*\{.*"(task|run)_id"', re.S)
_UNFINISHED = {"started": "is still running", "cancelled": "was cancelled", "error": "stopped with an error"}


def claim(files: Sequence[Path]) -> Iterable[Source]:
    for path in files:
        if path.suffix.lower() == ".eval" or (path.suffix.lower() == ".json" and _LOG.match(head(path))):
            yield Source((path,))


def read(source: Source) -> Parsed:
    embedded = Embedded()
    log, responses, problems = _load(source.path, embedded)
    state = _UNFINISHED.get(log.status)
    if not responses and problems:
        raise BadFile(source.path, f"{problems[0]}.")
    if not responses:
        return skipped(
            source, f"An Inspect log of {log.eval.task} with no samples" + (f": it {state}." if state else ".")
        )
    # Samples are stored in the order in which they finished.
    responses.sort(key=lambda each: (len(each.item) if each.item.isdecimal() else 0, each.item, each.epoch))
    values, strange = read_values(log, responses)
    headlines = known(headlines_of(log, [each.item for each in responses], values))
    message, mismatches = checked(headlines, "the log's own results")
    invalidated = np.array([each.invalidated for each in responses])
    scores = {name: np.where(invalidated, np.nan, each) for name, each in values.items() if is_score(each)}
    measures = {name: each for name, each in values.items() if name not in scores}
    problems += [*strange, *mismatches, *embedded.problems(), *_shortcomings(log, responses)]
    if measures:
        problems.append(f"the values of {listing(map(repr, measures))} go beyond 0 to 1, so they are kept as measures")
    if not scores:
        problems.append("it holds no scores from 0 to 1, so its replies are unscored")

    rows = one_run(_columns(source.path, responses) | number_columns(scores, measures))
    run = RunInfo(
        model=log.eval.model,
        benchmark=log.eval.task,
        harness="Inspect",
        setting=_setting(log),
        tag=log.eval.created[:19].replace("T", " ") or None,
        identity=_identity(log, sorted(values)),
        note="\n".join(_notes(log, responses)),
        headlines=headlines,
    )
    return Parsed([report(source.path, len(responses), message, problems)], [run], rows, embedded.pictures)


def _load(path: Path, embedded: Embedded) -> tuple[Log, list[Response], list[str]]:
    if path.suffix.lower() == ".json":
        log = _json_log(path)
        return log, [response_of(sample, embedded) for sample in log.samples or ()], []
    with path.open("rb") as file:
        archive = Archive(path, file)
        log = archive.header()
        responses = [response_of(sample, embedded) for sample in archive.samples()]
    damaged = archive.damaged
    return log, responses, [f"{count(len(damaged), 'sample')} left out: {listing(damaged, 2)}"] if damaged else []


def _json_log(path: Path) -> Log:
    try:
        try:
            return msgspec.json.decode(path.read_bytes(), type=Log)
        except ValueError:  # a bare NaN; or a fault, which `load` puts into words
            return converted(load(path)[0], Log)
    except msgspec.ValidationError as error:
        raise BadFile(path, f"Not in the shape of an Inspect log: {error}.") from error


def _columns(path: Path, responses: Sequence[Response]) -> Columns:
    columns = described(path, [each.metadata for each in responses])
    for name in ("item", "question", "reference", "reply", "answer", "error"):
        columns[name] = texts([getattr(each, name) for each in responses])
    if any(each.epoch != 1 for each in responses):
        columns["repeat"] = texts([str(each.epoch) for each in responses])
    columns["options"] = pa.array([each.options for each in responses], pa.list_(pa.string()))
    columns["steps"] = json_cells(each.steps for each in responses)
    measures = {
        "tokens": numbers(each.usage.output_tokens for each in responses),
        "reasoning_tokens": numbers(each.usage.reasoning_tokens for each in responses),
        "input_tokens": numbers(each.usage.input_tokens for each in responses),
        "seconds": numbers(each.seconds for each in responses),
    }
    return columns | picture_columns([each.pictures for each in responses]) | number_columns({}, measures)


def _shortcomings(log: Log, responses: Sequence[Response]) -> list[str]:
    problems: list[str] = []
    size = count(len(responses), "sample")
    if state := _UNFINISHED.get(log.status):
        cause = f" ({log.error.message[:200]})" if log.error else ""
        problems.append(f"the run {state}{cause}; the {size} that it has were read")
    elif log.results and (total := log.results.total_samples or 0) > len(responses):
        problems.append(f"it holds {size} where its results count {total:,}")
    marked = {
        "ended in an error": sum(each.error is not None for each in responses),
        "marked as invalid left unscored": sum(each.invalidated for each in responses),
        "had a call served by another model than the one asked for": sum(each.fell_back for each in responses),
    }
    return problems + [f"{count(number, 'sample')} {what}" for what, number in marked.items() if number]


def _notes(log: Log, responses: Sequence[Response]) -> list[str]:
    size = log.eval.dataset.get("samples") if isinstance(log.eval.dataset, dict) else None
    found = len({each.item for each in responses})
    notes = [f"A run of {log.eval.task} {_UNFINISHED[log.status]}."] if log.status in _UNFINISHED else []
    if isinstance(size, int) and found < size:
        notes.append(partial_note(log.eval.task, size))
    return notes


def _identity(log: Log, metrics: list[str]) -> str | None:
    """A retry keeps the task's id. So does every rerun in R's vitals, which is why finished logs go by their time."""
    task = digest((log.eval.task_id, log.eval.model))
    finished = "" if log.status in _UNFINISHED else f"/{digest((log.eval.created, metrics))}"
    return task + finished if log.eval.task_id else None


def _setting(log: Log) -> str | None:
    """Its task's and model's arguments, if they are few."""
    given = [each for each in (log.eval.task_args, log.eval.model_generate_config) if isinstance(each, dict)]
    text = ", ".join(f"{key}={value}" for each in given for key, value in each.items() if value is not None)
    return text if 0 < len(text) <= 60 else None
