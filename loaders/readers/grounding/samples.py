"""A row for each sample and condition, with a label and an output but no verdict: the long format, and token drops."""

import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ....data.catalog import BASE
from ....data.interventions import ENTITY_SWAP, intervention, with_severity
from ....data.wording import count, listing
from ... import names
from ...arrow import Cells, first_rows, joint_codes, map_distinct, pc, present
from ...frames import read_frame
from ...frames.json_files import load
from ...rows import column
from ...rules import RULES
from ...source import BadFile, Parsed, Report, RunInfo, Source, report
from ...values import as_id, as_label, as_list, as_number, as_text, one_spelling
from .answers import OTHER, is_clean, run_under, three_way_answer
from .sniffing import Heads

_LONG = {"sample_id", "condition", "label", "output"}
_YES_OR_NO = re.compile(r'(?im)(?:^|[,;\t])[ "]*(?:yes|no)[ "]*(?:[,;\t\r]|$)')  # as a whole cell
_TELLING = {"answer_space", "logp_yes", "margin", "target_rank"}
_DROPPED = {"question_id", "label", "drop", "output", "pred"}
_NAMES = ("model", "benchmark", "condition", "category")
_MEASURES = ("logp_yes", "logp_no", "margin", "target_rank", "target_prob", "kept_tokens")
_RULE_OF = {"yes_no": "yes-no", "yes_no_unknown": "yes-no", "mc": "choice", "open": "exact"}
_NOTE = "A sample is right if its pred, or else the answer in its output, is its label."

Columns = dict[str, Cells]


def summaries(heads: Heads) -> list[Path]:
    """Of token dropping."""
    dropping = set(heads.holding("drop", "accuracy_yes_subset"))
    return [path for path, _ in heads.records("model") if path in dropping]


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    firsts = {path: (set(first), first.get("label")) for path, first in heads.records("output")}
    for path, text in heads.text.items():
        if path.suffix.lower() in (".csv", ".tsv"):
            lines = re.sub(r"(?<=\w)[ -](?=\w)", "_", text.lower()).splitlines()[:10]
            header = next((line for line in lines if "sample_id" in line), "")
            firsts[path] = (set(re.findall(r"\w+", header)), "yes" if _YES_OR_NO.search(text) else None)
    beside = summaries(heads)
    for path, (keys, label) in firsts.items():
        if not keys.isdisjoint(names.SCORES):
            continue
        if keys >= _DROPPED:
            yield path, *(each for each in beside if each.parent == path.parent)
        elif keys >= _LONG and (keys & _TELLING or str(label).lower() in ("yes", "no")):
            yield (path,)


def read(source: Source) -> Parsed:
    frame = read_frame(source.path)
    cells = {names.normal(key[0]): each for key, each in frame.columns.items() if len(key) == 1}
    if not (cells.keys() >= _LONG or cells.keys() >= _DROPPED):
        raise BadFile(source.path, f"It lacks the column {min(_LONG - cells.keys())!r}.")
    if cells["label"].null_count == frame.size:
        raise BadFile(source.path, "It has no row with a label.")
    problems = list(frame.problems)
    cells = _samples_only(cells, problems)
    cells |= {name: one_spelling(as_label(cells[name]), problems) for name in _NAMES if name in cells}
    size = len(cells["label"])
    stated = {path: load(path)[0] for path in source.files[1:]}
    models = {str(summary["model"]) for summary in stated.values()}
    conditions = _conditions(cells, size)
    runs, numbers = _runs(cells, conditions, models.pop() if len(models) == 1 else source.path.stem)
    columns = {"run": numbers, "item": as_id(cells.get("sample_id", cells.get("question_id")))}
    columns |= _scored(cells, size, problems) | _described(cells, conditions)
    columns |= {column("measure", name): _numbers(name, cells[name], problems) for name in _MEASURES if name in cells}
    columns["reference"] = _references(columns["reference"], conditions)
    reports = [report(source.path, size, f"{count(len(runs), 'run')}, scored against the labels.", problems)]
    reports += [_summary_report(path, summary, conditions, columns) for path, summary in stated.items()]
    return Parsed(reports, runs, pa.table(columns))


def _samples_only(cells: Columns, problems: list[str]) -> Columns:
    """A row of totals or a note has neither a label nor an output."""
    kept = present(as_label(cells["label"])) | present(as_label(cells["output"]))
    if kept.all():
        return cells
    problems.append(f"{count(int((~kept).sum()), 'row')} with neither a label nor an output left out")
    return {name: each.filter(kept) for name, each in cells.items()}


def _by_distinct(columns: Sequence[Cells]) -> tuple[list[tuple[Any, ...]], np.ndarray]:
    """Each distinct combination of values, and each row's place among them."""
    numbers = joint_codes(columns)
    rows = first_rows(numbers, np.ones(len(numbers), bool), int(numbers.max()) + 1)
    return list(zip(*(cells.take(rows).to_pylist() for cells in columns), strict=True)), numbers


def drop_condition(path: str | None, drop: float) -> str:
    """`path` is the way by which the picture still reaches the model."""
    return with_severity("drop" if path in (None, "both_paths") else f"{path}, drop", drop)


def _conditions(cells: Columns, size: int) -> Cells:
    def name(condition: str | None, severity: float | None) -> str:
        if "sample_id" not in cells and severity is not None:
            return drop_condition(condition, severity)
        condition = "image_swap" if condition == "swap" else condition or BASE
        return condition if severity is None or intervention(condition) else with_severity(condition, severity)

    blank = pa.nulls(size, pa.string())
    severities = as_number(cells.get("severity" if "sample_id" in cells else "drop", blank))
    pairs, places = _by_distinct([as_label(cells.get("condition", blank)), severities])
    return pa.array([name(*pair) for pair in pairs]).take(places)


def _runs(cells: Columns, conditions: Cells, default: str) -> tuple[list[RunInfo], Cells]:
    blank = pa.nulls(len(conditions), pa.string())
    models = pc.fill_null(as_label(cells.get("model", blank)), default)
    keys, places = _by_distinct([models, as_label(cells.get("benchmark", blank)), conditions])
    runs = [
        run_under(condition, [key[2] for key in keys if key[:2] == (model, benchmark)], model, benchmark, _NOTE)
        for model, benchmark, condition in keys
    ]
    return runs, pa.array(places, pa.int32())


def _scored(cells: Columns, size: int, problems: list[str]) -> Columns:
    blank = pa.nulls(size, pa.string())
    replies, labels = pc.fill_null(as_text(cells["output"]), ""), as_label(cells["label"])
    options = as_list(cells.get("options", cells.get("choices", blank)))
    texts = pc.coalesce(as_label(cells.get("pred", blank)), replies)
    spaces = as_label(cells.get("answer_space", blank))
    if strange := set(pc.unique(spaces).drop_null().to_pylist()) - _RULE_OF.keys():
        problems.append(f"answer_space {listing(map(repr, strange))} is none of {listing(_RULE_OF)}, so it is unscored")
    cases, places = _by_distinct([texts, labels, spaces, pc.binary_join(options, "\0")])
    answers, scores = zip(*(_judged(*case) for case in cases), strict=True)
    verdicts = pa.array(scores, pa.float64()).take(places)
    unjudged = [score is None and bool(text.strip()) for score, (text, *_) in zip(scores, cases, strict=True)]
    if unfit := int(np.array(unjudged)[places].sum()):
        problems.append(f"{count(unfit, 'row')} whose label is missing, or does not suit its answer space, unscored")
    columns = {"reply": replies, "answer": pa.array(answers, pa.string()).take(places), "reference": labels}
    return columns | {"options": options, column("score", "correct", ""): verdicts}


_answer = functools.lru_cache(1 << 16)(three_way_answer)


def _judged(text: str, label: str | None, space: str | None, options: str | None) -> tuple[str | None, float | None]:
    """An empty reply gets no verdict, so that the selection's rule decides it."""
    if label is None or not text.strip():
        return None, None
    truth, listed = label.lower(), options.split("\0") if options else []
    rule = _RULE_OF.get(space) if space else "yes-no" if truth in ("yes", "no") else "choice" if listed else "exact"
    if rule == "yes-no":
        said = OTHER if text == OTHER else _answer(text)
        return said, float(said == truth) if truth in ("yes", "no", "unknown") else None
    if rule == "choice" and label.isdecimal() and text.strip().isdecimal() and not listed:
        return None, float(int(label) == int(text))
    return None, RULES[rule].judge(text, label, listed).score if rule else None


def _references(labels: Cells, conditions: Cells) -> Cells:
    """An item's reference is that of its own picture. Swapping the entity turned a yes into a no."""
    swapped = map_distinct(conditions, lambda name: getattr(intervention(name), "kind", "") == ENTITY_SWAP, pa.bool_())
    return pc.if_else(pc.and_(swapped, pc.equal(pc.utf8_lower(labels), "no")), "yes", labels)


def _numbers(name: str, cells: Cells, problems: list[str]) -> Cells:
    """Margins are signed, so a notation that went unread could drop all on one side."""
    numbers = as_number(cells)
    if numbers.null_count > cells.null_count:
        unread = as_label(cells.filter(pc.is_null(numbers))).drop_null()
        problem = f"{count(len(unread), 'value')} of {name} left out, being no finite number"
        problems += [f"{problem} ({listing(map(repr, pc.unique(unread)[:5].to_pylist()))})"] * bool(len(unread))
    return numbers


def _described(cells: Columns, conditions: Cells) -> Columns:
    columns = {column("facet", name): as_label(cells[name]) for name in ("category", "entity") if name in cells}
    columns |= {name: as_label(cells[name]) for name in ("question", "repeat", "error") if name in cells}
    if (key := next((name for name in names.ROLES["picture"] if name in cells), None)) is not None:
        variants = map_distinct(conditions, lambda name: "picture" if is_clean(name) else name, pa.string())
        for variant in sorted(pc.unique(variants).to_pylist(), key="picture".__ne__):
            columns[column("picture", variant)] = pc.if_else(pc.equal(variants, variant), as_label(cells[key]), None)
    return columns


def _summary_report(path: Path, summary: dict[str, Any], conditions: Cells, columns: Columns) -> Report:
    """A summary beside the answers names their model, and adds no runs."""
    rows = pa.table({"condition": conditions, "score": columns[column("score", "correct", "")]})
    means = {
        row["condition"]: row["score_mean"]
        for row in rows.group_by("condition").aggregate([("score", "mean")]).to_pylist()
    }
    stated = {
        drop_condition(row.get("condition"), row["drop"]): row["accuracy"]
        for row in summary.get("drops") or summary.get("rows") or ()
    }
    differing = [name for name in stated if name in means and abs((means[name] or 0) - stated[name]) > 1e-3]
    message = "A summary of the answers beside it, which names their model and adds no runs."
    message += " Open it alone for the totals of its other conditions." * bool(stated.keys() - means.keys())
    return report(
        path, None, message, [f"the answers give another accuracy for {listing(differing)}"] * bool(differing)
    )
