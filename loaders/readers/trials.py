"""Trial CSVs in the model-vs-human layout: people and networks in one format, a file for each observer and session."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ...data.catalog import BASE, HUMANS
from ...data.wording import count
from ..finding import head
from ..frames import read_frame
from ..names import normal
from ..rows import Row, parsed
from ..source import BadFile, Parsed, RunInfo, Source, report
from ..values import as_label, as_number, folded

_REQUIRED = ("subj", "object_response", "category", "imagename")
_SUMMED = "object_response_sums"
_SUMMED_NOTE = f"A network's answer is its {_SUMMED}, as published; the metric object_response scores the plain column."
_MISSED = "na"


def claim(files: Sequence[Path]) -> Iterable[Source]:
    for path in files:
        start = head(path, 1 << 11).replace(b"\0", b"").lower() if path.suffix.lower() in (".csv", ".tsv") else b""
        if re.search(rb"object.response", start) and re.search(rb"\bsubj\b|imagename", start):
            yield Source((path,))


def read(source: Source) -> Parsed:
    frame = read_frame(source.path)
    cells = {normal(key[0]): each for key, each in frame.columns.items()}
    if missing := [name for name in _REQUIRED if name not in cells]:
        raise BadFile(source.path, f"A trial file needs the column {missing[0]!r}.")
    columns = {name: as_label(each).to_pylist() for name, each in cells.items()}
    for name, number in (("trial", "trial"), ("rt", "rt"), ("condition", "level")):
        columns[number] = as_number(cells[name]).to_pylist() if name in cells else [None] * frame.size
    everything = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
    trials = [trial for trial in everything if trial["subj"] and trial["imagename"] and trial["category"]]
    if not trials:
        raise BadFile(source.path, "It has no trial with an observer, a category and an image name.")
    problems = list(frame.problems)
    if lost := frame.size - len(trials):
        problems.append(f"{count(lost, 'row')} with no observer, category or image name left out")
    if blank := sum(not (trial["object_response"] or trial.get(_SUMMED)) for trial in trials):
        problems.append(f"{count(blank, 'trial')} with a blank object_response, counted as empty replies")
    if untimed := sum(
        _is_person(each) and each["rt"] is None and each["object_response"] != _MISSED for each in trials
    ):
        problems += [f"{count(untimed, 'trial')} with no number in rt"] * ("rt" in cells)

    experiment = _experiment(source.path, trials[0]["subj"])
    levels, folders = {_level(trial) for trial in trials}, _picture_folders(experiment)
    rows = [_row(trial, _run(trial, experiment, levels), folders) for trial in trials]
    if len({(row.item, row.reference) for row in rows}) > len({row.item for row in rows}):
        for row in rows:  # pictures are numbered within their category's folder
            row.item = f"{row.reference}/{row.item}"
    _number_repeats(rows)
    return parsed(rows, [report(source.path, frame.size, f"Trials of {experiment}.", problems)])


def _experiment(path: Path, observer: str) -> str:
    """The start of the file's name, up to the observer."""
    before, found, _ = path.stem.partition(f"_{observer}")
    return before if found and before else path.stem.partition("_")[0]


def _level(trial: dict[str, Any]) -> str:
    """One file's 0.10 is another's 0.1. Where an experiment has no levels, people's files say 0 and networks' NaN."""
    if trial["level"] is not None:
        return f"{trial['level']:.10g}"
    return "0" if (name := trial.get("condition") or "NaN").lower() in ("nan", "na") else name


def _is_person(trial: dict[str, Any]) -> bool:
    return trial["subj"].lower().startswith("subject-")


def _run(trial: dict[str, Any], experiment: str, levels: set[str]) -> RunInfo:
    model, level = HUMANS if _is_person(trial) else trial["subj"], _level(trial)
    note = _SUMMED_NOTE if trial.get(_SUMMED) and model != HUMANS else ""
    if levels == {"0"}:
        return RunInfo(model, benchmark=experiment, pooled=True, note=note)
    degraded = "0" in levels and level != "0"
    role, baseline = ("intervention", "0") if degraded else ("baseline", None)
    return RunInfo(model, level, experiment, role, baseline, trial["level"], pooled=True, note=note)


def _picture_name(image: str, category: str) -> str:
    """Without the trial number, experiment, observer, level, category and index that an image name starts with."""
    name = PurePosixPath(image.replace("\\", "/")).name
    if not re.match(r"\d+_", name):
        return name
    found = re.search(rf"_{re.escape(category)}_\d+_(.+)", name)
    return found[1] if found else name.rpartition("_")[2]


def _picture_folders(experiment: str) -> list[str]:
    """A set of stimuli is named with its experiment's words, in either order, and may be plural."""
    words = [word for word in experiment.split("-") if word != "experiment"]
    names = dict.fromkeys([experiment, "-".join(words), "-".join(reversed(words))])
    return [f"{top}/{name}{s}/" for top, name, s in itertools.product(("stimuli", "datasets"), names, ("", "s"))]


def _row(trial: dict[str, Any], run: RunInfo, folders: Sequence[str]) -> Row:
    category, person = trial["category"], _is_person(trial)
    name = _picture_name(trial["imagename"], category)
    plain = trial["object_response"] or _MISSED
    summed = None if person else trial.get(_SUMMED)
    answer = summed or plain
    given = summed or trial["object_response"]
    scores = {("correct", ""): float(folded(answer) == folded(category)) if given else None}
    if summed:
        scores["object_response", ""] = float(folded(plain) == folded(category))
    if run.condition == BASE:
        pictures = {"picture": "\n".join(f"{folder}{category}/{name}" for folder in ("", *folders))}
    else:
        pictures = {run.condition: trial["imagename"]}
    timed = answer.lower() != _MISSED
    return Row(
        PurePosixPath(name).stem,
        run,
        repeat=trial.get("session"),
        rater=trial["subj"] if person else None,
        reply="" if answer.lower() == _MISSED else answer,
        scores=scores,
        measures={"order": trial["trial"], "seconds": trial["rt"] if timed else None} if person else {},
        reference=category,
        facets={"category": category},
        pictures=pictures,
    )


def _number_repeats(rows: Sequence[Row]) -> None:
    """A picture shown twice in one session is two trials."""
    seen: Counter[object] = Counter()
    for row in rows:
        seen[key := (row.item, row.run, row.rater, row.repeat)] += 1
        if seen[key] > 1:
            row.repeat = f"{row.repeat or 1}.{seen[key]}"
