"""MME's folder of one text file for each subtask, and LLaVA's answers to it, whose truth is in such a folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ....data.mme import PART_OF
from ....data.wording import count, listing
from ...frames.json_files import load_records
from ...harness.rules import mme_answer
from ...rows import Row, parsed
from ...source import Parsed, Report, RunInfo, Source, report
from .answers import OTHER, run_at
from .sniffing import Heads, by_nearness, decoded, is_llavas

_LINE = re.compile(r"(?i)([^\t]+\.(?:jpe?g|png)) *\t([^\t]+)\t *(yes|no) *(?:\t(.*))?")
_INSTRUCTION = re.compile(r"(?i)please answer yes or no\.?|answer the question using a single word or phrase\.?")
_NOTE = "Replies are read by MME's rule: the yes or no in their first four characters; any other reply is wrong."


@dataclass
class _Line:
    id: str
    category: str
    image: str
    question: str
    truth: str
    reply: str | None  # MME's own template has none


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path, text in heads.text.items():
        if path.suffix.lower() == ".txt" and path.stem.lower() in PART_OF and any(map(_LINE.match, text.splitlines())):
            folders[path.parent].append(path)
    yield from folders.values()
    for path, first in heads.records() if folders else ():
        if is_llavas(first) and str(first["question_id"]).partition("/")[0].lower() in PART_OF:
            yield path, *folders[by_nearness(folders, path)[0]]


def read(source: Source) -> Parsed:
    if source.path.suffix.lower() != ".txt":
        return _read_answers(source)
    files = {path: _lines(path) for path in source.files}
    if all(line.reply is None for lines, _ in files.values() for line in lines):
        why = "MME's questions, with no replies. They score LLaVA's answers to MME, where there are any."
        return Parsed([Report(str(path), "skipped", len(lines), why) for path, (lines, _) in files.items()])
    run = run_at(source.path.parent, _NOTE)
    rows: list[Row] = []
    reports: list[Report] = []
    for path, (lines, problems) in files.items():
        rows += (own := [_row(line, run, line.reply or "") for line in lines])
        reports.append(report(path, len(lines), _summary(own), problems))
    return parsed(rows, reports)


def _lines(path: Path) -> tuple[list[_Line], list[str]]:
    """A picture has one question whose answer is yes and one whose answer is no, which gives the ids."""
    lines: list[_Line] = []
    strange: list[int] = []
    seen: Counter[str] = Counter()
    for number, text in enumerate(decoded(path.read_bytes()).split("\n"), 1):
        if found := _LINE.fullmatch(text):
            image, question, truth = found[1].strip(), found[2].strip(), found[3].lower()
            seen[name := f"{path.stem}/{PurePosixPath(image).stem}/{truth}"] += 1
            name += f" {seen[name]}" * (seen[name] > 1)
            lines.append(_Line(name, path.stem, image, question, truth, found[4]))
        elif text.strip():
            strange.append(number)
    problem = f"{count(len(strange), 'line')} not of the form picture, question, Yes or No, reply left out"
    return lines, [f"{problem} (line {listing(strange)})"] if strange else []


def _key(category: str, image: str, question: str) -> tuple[str, ...]:
    return category.lower(), PurePosixPath(image).stem, *_INSTRUCTION.sub("", question).split()


def _read_answers(source: Source) -> Parsed:
    records, problems = load_records(source.path)
    lines = (line for path in source.files[1:] for line in _lines(path)[0])
    known = {_key(line.category, line.image, line.question): line for line in lines}
    run = run_at(source.path.with_suffix(""), _NOTE)
    rows: list[Row] = []
    for record in records:
        image, asked, reply = (str(record.get(key) or "") for key in ("question_id", "prompt", "text"))
        key = _key(image.partition("/")[0], image, asked)
        unknown = Row(f"{image} {' '.join(key[2:])}", run, reply=reply, question=asked)
        rows.append(_row(known[key], run, reply) if key in known else unknown)
    if lacking := sum(not row.scores for row in rows):
        where = source.files[1].parent.name
        problems.append(f"{count(lacking, 'question')} that the text files in {where} lack left unscored")
    return parsed(rows, [report(source.path, len(records), _summary(rows), problems)])


def _summary(rows: Sequence[Row]) -> str:
    others = sum(row.answer == OTHER for row in rows)
    return "Answers to MME, scored by its rule." + (f" Neither yes nor no, so wrong: {others:,}." if others else "")


def _row(line: _Line, run: RunInfo, reply: str) -> Row:
    said = mme_answer(reply) or OTHER
    return Row(
        line.id,
        run,
        reply=reply,
        answer=said,
        scores={("correct", ""): float(said == line.truth)},
        question=line.question,
        reference=line.truth,
        cluster=line.id.rpartition("/")[0],
        facets={"category": line.category},
        pictures={"picture": f"{line.category}/{line.image}\n{line.category}/images/{line.image}"},
    )
