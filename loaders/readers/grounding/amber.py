"""AMBER's generative task: responses, which are not scored here, and the four metrics as its scorer gave them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ....data.catalog import BASE
from ....data.interventions import intervention
from ....data.totals import AMBER, Series, Totals
from ...frames.json_files import load, load_records
from ...rows import Row, parsed
from ...source import BadFile, Parsed, RunInfo, Source, report, skipped
from ...values import text_of
from .answers import run_under
from .sniffing import Heads, decoded, is_llavas, model_in

_BENCHMARK = "AMBER generative"
_PROMPT = "Describe this image."
_PRINTED = re.compile(r"(?m)^Generative Task:\s+CHAIR:")
_NOTE = "AMBER's descriptions are unscored here: its four metrics come from its own scorer's output."


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    printed = [path for path, text in heads.text.items() if "CHAIR:" in text and _PRINTED.search(text)]
    answers = [
        path
        for path, first in heads.records()
        if is_llavas(first) and first["prompt"] == _PROMPT
        if "amber" in "/".join(path.parts[-4:]).lower() or any(each.parent == path.parent for each in printed)
    ]
    for path in printed:  # it names no model, so it is that of the answers beside it, if that is clear
        beside = [each for each in answers if each.parent == path.parent]
        alone = len(beside) == sum(each.parent == path.parent for each in printed) == 1
        yield path, *(beside if alone else [each for each in beside if each.stem == model_in(path)][:1])
    yield from ((path,) for path in answers)
    yield from ((path,) for path, _ in heads.records("model", "condition", "statistics", "split_metrics"))
    for path, first in heads.records("id", "response"):
        own = path.parent.name.startswith("outputs_generative") and intervention(path.stem.removeprefix("outputs_"))
        if len(first) == 2 and (own or _is_split(path)):
            yield (path,)


def _is_split(path: Path) -> bool:
    return path.parent.parent.name.startswith("splits_") and bool(re.fullmatch(r"split_\d+", path.stem))


def _run(model: str, condition: str) -> RunInfo:
    return run_under(condition, ["original"], model, _BENCHMARK, _NOTE)


def read(source: Source) -> Parsed:
    path = source.path
    if _is_split(path):
        return skipped(source, "A copy of some of AMBER's responses, made to score one split.")
    if path.suffix.lower() == ".txt":
        text = decoded(path.read_bytes())
        figures = {name: re.findall(rf"(?m)^{name}:\s*(\S+)", text) for name in AMBER}
        if len(figures["CHAIR"]) > 1:
            raise BadFile(path, "It holds several runs' scores and names none. Keep each in a file of its own.")
        return _figures(path, _run(source.files[1].stem if source.files[1:] else model_in(path), BASE), figures, None)
    if isinstance(document := load(path)[0], dict) and "split_metrics" in document:
        figures = {name: [each[name] for each in document["split_metrics"]] for name in AMBER}
        run = _run(str(document["model"]), str(document["condition"]))
        return _figures(path, run, figures, document.get("samples_per_split"))
    records, problems = load_records(path)
    llava = "question_id" in records[0]
    run = (
        _run(path.stem, BASE)
        if llava
        else _run(model_in(path.with_stem("outputs")), path.stem.removeprefix("outputs_"))
    )
    pairs = [
        (text_of(each.get("question_id" if llava else "id")), each.get("text" if llava else "response"))
        for each in records
    ]
    rows = [
        Row(name, run, reply=str(reply or ""), question=_PROMPT, pictures={"picture": f"AMBER_{name}.jpg"})
        for name, reply in pairs
    ]
    return parsed(
        rows, [report(path, len(rows), "Descriptions for AMBER, which only its own scorer scores.", problems)]
    )


def _figures(path: Path, run: RunInfo, percents: dict[str, list], n: int | None) -> Parsed:
    series: list[Series] = []
    for name, given in percents.items():
        if not given or not all(re.fullmatch(r"\d+(\.\d+)?", str(each)) and float(each) <= 100 for each in given):
            raise BadFile(path, f"{name} is missing, or is no percentage.")
        series.append(Series(name, tuple(float(each) / 100 for each in given), n=n))
    message = f"AMBER's four metrics for {run.model}."
    return Parsed([report(path, None, message)], [replace(run, note="", totals=Totals(series=tuple(series)))])
