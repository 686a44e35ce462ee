"""Experiments that no script grades: the coding agent's answers, a file each, and generated pictures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....data.catalog import BASE
from ...finding import head
from ...frames.json_files import load
from ...names import SCORES
from ...rows import Row, parsed
from ...source import BadFile, Parsed, RunInfo, Source
from ...values import text_of
from .conditions import AGENT, GENERATED, condition_of
from .records import Record, fields_of, id_of, loaded, trimmed

_AGENT_MODEL = "agent"  # its files name no model


def _is_generated(path: Path) -> bool:
    return path.name == "metadata.json" and not _is_agents(path)


def _is_agents(path: Path) -> bool:
    return path.suffix == ".json" and path.parent.name.startswith("eval_results_coding_agent")


def reads(path: Path) -> bool:
    return _is_agents(path) or _is_generated(path)


def claim(files: Sequence[Path]) -> Iterator[Source]:
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in files:
        if _is_agents(path):
            folders[path.parent].append(path)
        elif {"id", "original_file", "generated_file"} <= fields_of(path):
            yield Source((path,))
    for paths in folders.values():
        if any(_is_answer(path) for path in paths):
            yield Source(tuple(paths))


def _is_answer(path: Path) -> bool:
    """One object, with a reply and no verdict."""
    fields = fields_of(path)
    return {"id", "response"} <= fields and not fields.intersection(SCORES) and b"[" not in head(path, 8)


def read(source: Source) -> Parsed:
    return _generated(source.path) if _is_generated(source.path) else _agent(source)


def _one_answer(path: Path) -> tuple[list[Record], list[str]]:
    """The agent wrote the file itself, so it may hold anything. Its name is the item's id."""
    document, problems = load(path)
    answer = document[0] if isinstance(document, list) and len(document) == 1 else document
    if not isinstance(answer, dict) or "response" not in answer:
        raise BadFile(path, 'Expected one object with a "response".')
    if id_of(answer) not in (None, path.stem):
        problems.append(f"it gives the id {id_of(answer)}; the file's name counts")
    return [answer | {"id": path.stem}], problems


def _agent(source: Source) -> Parsed:
    files = [loaded(path, "One answer of the coding agent; ungraded.", load=_one_answer) for path in source.files]
    run = RunInfo(_AGENT_MODEL, condition_of(source.path, AGENT), role="intervention", baseline=BASE)
    rows = [
        Row(name, run, reply=text_of(record["response"]) or "")
        for file in files
        for name, record in file.records.items()
    ]
    return parsed(rows, [file.report() for file in files])


def _generated(path: Path) -> Parsed:
    file, maker = loaded(path, "Generated pictures; ungraded."), path.parent.name
    if any("infill_source" in record for record in file.records.values()):
        file.about = "The list of fills, which show with the inpainting run."
        return Parsed([file.report()])
    run = RunInfo(f"{maker} image model", GENERATED, role="probe")
    rows = [
        Row(
            name,
            run,
            reference=trimmed(record.get("ground_truth")),
            pictures={f"{GENERATED} ({maker})": f"{maker}/{record.get('generated_file')}"},
        )
        for name, record in file.records.items()
    ]
    return parsed(rows, [file.report()])
