"""Answers to POPE, in LLaVA's shape or POPE's own, scored against its label files.

Two versions of the labels exist with the same ids, so a label counts only if it asks the answer's question.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ....data.wording import count
from ...frames import reader_of
from ...frames.json_files import load_records
from ...rows import Row, parsed
from ...rules import yes_no
from ...source import Parsed, Report, RunInfo, Source, report
from .answers import pope_answer, run_at
from .sniffing import Heads, by_nearness, is_llavas

_SPLITS = ("adversarial", "random", "popular")  # in the order of LLaVA's blocks of ids
_SPLIT = re.compile(rf"(?i)[\W_]*({'|'.join(_SPLITS)})")
_BLOCK = 10_000_000
_QUESTION = re.compile(r"(?i)is there (?:an? )?(.+?) in the iman?ge")  # the labels misspell it here and there
_SAME_VERSION = 0.9  # of the questions; two splits share little more than half
_NOTE = "Replies are read by POPE's rule: no if the first sentence holds no or not, and otherwise yes."

Record = dict[str, Any]


@dataclass(frozen=True)
class _Answer:
    id: int
    asked: str
    reply: str

    @property
    def number(self) -> int:
        return self.id % _BLOCK


def _entity(question: object) -> str | None:
    return found[1].lower() if (found := _QUESTION.search(" ".join(str(question).split()))) else None


def _split_in(path: Path) -> str | None:
    return found[1].lower() if (found := _SPLIT.search(path.stem)) else None


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    listed = {path: first for path, first in heads.records("question_id", "image", "text") if _entity(first["text"])}
    labels = [path for path, first in listed.items() if first.keys() == {"question_id", "image", "text", "label"}]
    questions = [path for path, first in listed.items() if first.keys() == {"question_id", "image", "text", "category"}]
    official = [
        path
        for path, first in heads.records("question", "answer")
        if first.keys() <= {"question_id", "question", "answer"} and _entity(first["question"])
    ]
    llava = [path for path, first in heads.records() if is_llavas(first) and _entity(first["prompt"])]
    # Without POPE's labels, another table may hold the references, and so may an `answer`.
    others = {path for path in heads.text if reader_of(path)} - {*llava, *questions}
    for path in official if labels else ():
        yield path, *by_nearness(labels, path)
    for path in llava if labels or not others else ():
        yield path, *by_nearness(labels, path), *by_nearness(questions, path)[:1]


def read(source: Source) -> Parsed:
    records, problems = load_records(source.path)
    answers = _answers(records, problems)
    tables = {path: _by_id(load_records(path)[0]) for path in source.files[1:]}
    labels = {path: table for path, table in tables.items() if any("label" in each for each in table.values())}
    questions = next((table for path, table in tables.items() if path not in labels), {})
    model = _SPLIT.sub("", source.path.stem).strip("_-. ")
    whole = model == source.path.stem  # otherwise each split has a file
    tag = None if whole else source.path.parent.name
    run = replace(run_at(source.path.parent / model, _NOTE), pooled=not whole, tag=tag)
    rows: list[Row] = []
    for (block, stated), members in _blocks(answers, questions).items():
        expected = stated or _split_in(source.path) or (_SPLITS[block] if 0 < block < len(_SPLITS) else None)
        path = _labels_for(members, expected, labels, problems)
        split = expected or (path and (_split_in(path) or path.stem)) or "unknown split"
        rows += [_row(each, run, split, labels[path] if path else {}, questions) for each in members]
    if vague := sum(row.answer == "yes" and yes_no(row.reply or "") != "yes" for row in rows):
        problems.append(f"{count(vague, 'reply', 'replies')} that POPE's rule reads as yes did not say yes")
    scored = sum(bool(row.scores) for row in rows)
    reports = [report(source.path, len(records), f"Answers to POPE; {scored:,} scored by its rule.", problems)]
    reports += [
        Report(str(path), "loaded", len(table), f"POPE's {'labels' if path in labels else 'questions'}.")
        for path, table in tables.items()
    ]
    return parsed(rows, reports)


def _number(value: object) -> int | None:
    return int(text) if (text := str(value).strip().removesuffix(".0")).isdecimal() else None


def _by_id(records: Sequence[Record]) -> dict[int | None, Record]:
    return {_number(record.get("question_id")): record for record in records}


def _answers(records: Sequence[Record], problems: list[str]) -> list[_Answer]:
    """POPE's own shape has no ids: an answer's line is its label's."""
    answers = [
        _Answer(
            number, str(each.get("prompt") or each.get("question")), str(each.get("text", each.get("answer")) or "")
        )
        for line, each in enumerate(records, 1)
        if (number := _number(each.get("question_id", line))) is not None
    ]
    if lost := len(records) - len(answers):
        problems.append(f"{count(lost, 'row')} whose question_id is no whole number left out")
    return answers


def _listed(answer: _Answer, table: dict[int | None, Record], key: int) -> Record:
    """The record under this key, if it asks the same."""
    record = table.get(key, {})
    return record if _entity(answer.asked) and _entity(record.get("text")) == _entity(answer.asked) else {}


def _blocks(answers: Sequence[_Answer], questions: dict[int | None, Record]) -> dict[tuple[int, Any], list[_Answer]]:
    """By block of ids, and by the split that the question file gives that block, if it asks the same questions."""
    blocks: dict[int, list[_Answer]] = defaultdict(list)
    for answer in answers:
        blocks[answer.id // _BLOCK].append(answer)

    def stated(members: list[_Answer]) -> str | None:
        splits = [_listed(each, questions, each.id).get("category") for each in members]
        known = [each for each in splits if each]
        return str(known[0]) if len(known) >= _SAME_VERSION * len(splits) else None

    return {(block, stated(members)): members for block, members in blocks.items()}


def _labels_for(
    answers: Sequence[_Answer], split: str | None, labels: dict[Path, dict[int | None, Record]], problems: list[str]
) -> Path | None:
    """The file that asks most of the same questions; of equals, the nearest."""
    what = f"{count(len(answers), 'answer')}" + (f" to the {split} split" if split else "")
    fitting = [path for path in labels if not split or _split_in(path) in (split, None)]
    same = {path: sum(bool(_listed(each, labels[path], each.number)) for each in answers) for path in fitting}
    if not same:
        wanted = f"coco_pope_{split}.json" if split else "the folder with POPE's coco_pope_*.json"
        problems.append(f"{what} left unscored, for lack of labels. Add {wanted}")
        return None
    best = max(same, key=same.__getitem__)
    differ = f"{best.name} asks another question for {len(answers) - same[best]:,} of the {what}"
    if same[best] < _SAME_VERSION * len(answers):
        problems.append(
            f"{differ}, so all are unscored. POPE's labels exist in two versions; LLaVA's questions need those of "
            "August 2023, whose random split has 2,910 rows"
        )
        return None
    if same[best] < len(answers):
        problems.append(f"{differ}, and those are unscored")
    return best


def _row(
    answer: _Answer, run: RunInfo, split: str, labels: dict[int | None, Record], questions: dict[int | None, Record]
) -> Row:
    """The id holds the entity, so that answers to different versions never pair."""
    label, said = _listed(answer, labels, answer.number), pope_answer(answer.reply)
    truth = yes_no(str(label.get("label")))
    picture = (label or _listed(answer, questions, answer.id)).get("image")
    return Row(
        f"{split}/{answer.number}/{_entity(answer.asked)}",
        run,
        reply=answer.reply,
        answer=said,
        scores={("correct", ""): float(said == truth)} if truth else {},
        question=str(label.get("text") or answer.asked),
        reference=truth,
        facets={"category": split, "entity": _entity(answer.asked)},
        pictures={"picture": picture and str(picture)},
    )
