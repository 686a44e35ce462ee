"""The names of runs, before they are assembled: the user's own, and one name for the shards of a run."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from msgspec.structs import asdict, replace

from ..data.catalog import Catalog, Run
from .arrow import pc
from .finding import Listing
from .frames.packed import plain_name
from .misnamed import doubts
from .parts import Part
from .rows import column
from .settings import Settings
from .source import RunInfo
from .twins import without_twins

_SHARD = re.compile(
    r"(?i)(?:^|[-_. ]+)"
    r"(?:(?:shard|part|chunk|rank|gpu|worker)[-_ ]?\d+(?:[-_ ]?of[-_ ]?\d+)?|\d+[-_]?of[-_]?\d+)(?![a-z])"
    r"|^\d\d?_\d\d?$"  # LLaVA's 8_0 to 8_7
)
_MOST_OVERLAP = 0.02  # a distributed sampler pads its shards with a few items
_SUBJECT_ID = r"^(?:dev|val|validation|test)_({})_\d+$"


def named(parts: Sequence[Part], listing: Listing, settings: Settings) -> list[Part]:
    parts = _with_subjects_joined(_with_shards_joined(without_twins(parts, settings), listing))
    doubted = doubts(parts, settings)
    parts = [_with_runs(part, part.about.runs, doubted[part], warn=True) if part in doubted else part for part in parts]
    parts = _with_subject_facet(parts)
    return [_with_roles(_with_names(part, settings), settings) for part in parts]


def _with_runs(part: Part, runs: Sequence[RunInfo], message: str = "", warn: bool = False) -> Part:
    main, *others = part.about.reports
    status = "warning" if warn and main.status == "loaded" else main.status
    main = replace(main, status=status, message=f"{message} {main.message}".strip())
    return dataclasses.replace(part, about=replace(part.about, runs=list(runs), reports=[main, *others]))


def _with_shards_joined(parts: Sequence[Part], listing: Listing) -> list[Part]:
    """Files of one folder, such as gpt.shard0 and gpt.shard1, are one run if they answer different items."""
    sets: dict[tuple[Path, RunInfo], list[Part]] = defaultdict(list)
    for part in parts:
        stem, runs = plain_name(part.source).stem, part.about.runs
        if len(runs) == 1 and runs[0].model == stem and _SHARD.search(stem):
            name = _SHARD.sub("", stem).strip("-_. ") or part.source.parent.name
            sets[part.source.parent, replace(runs[0], model=name)].append(part)
    joined: dict[Part, Part] = {}
    for (folder, run), shards in sets.items():
        ids = pa.chunked_array([pc.unique(shard.narrow["item"]) for shard in shards], pa.string())
        # Processes are ranked from 0, and adapters of a rank are not.
        ranks = [int(rank) for shard in shards for rank in re.findall(r"(?i)rank[-_ ]?(\d+)", shard.source.name)]
        if (
            len(shards) > 1
            and min(ranks, default=0) < 2
            and pc.count_distinct(ids).as_py() >= (1 - _MOST_OVERLAP) * len(ids)
        ):
            place = listing.files[shards[0].source].name.rpartition(shards[0].source.name)[0].strip("/\\")
            whole = replace(run, pooled=True, tag=place or folder.name)
            message = f"One of {len(shards)} shards of the run {whole.model}."
            stated = re.search(r"(?i)\d[-_ ]?of[-_ ]?(\d+)", shards[0].source.name)
            if lacking := bool(stated and int(stated[1]) > len(shards)):
                message += " Their names speak of more: add the others."
            joined |= {shard: _with_runs(shard, [whole], message, lacking) for shard in shards}
    return [joined.get(part, part) for part in parts]


def _with_subjects_joined(parts: Sequence[Part]) -> list[Part]:
    """MMMU writes MODEL/Art/parsed_output.json, and BLINK MODEL/Counting.json. Their ids show the subject."""
    sets: dict[tuple[Path, str, str], dict[str, Part]] = defaultdict(dict)
    for part in parts:
        path, runs = plain_name(part.source), part.about.runs
        if len(runs) != 1 or runs[0].model != path.stem or not _all_match(part, _SUBJECT_ID.format(".+")):
            continue
        for subject, folder, name in ((path.parent.name, path.parent.parent, path.stem), (path.stem, path.parent, "")):
            if _all_match(part, _SUBJECT_ID.format(re.escape(subject))):
                sets[folder, name, runs[0].condition][subject] = part
                break
    joined: dict[Part, Part] = {}
    for (folder, name, _), subjects in sets.items():
        message = f"One of {len(subjects)} subjects of the run {folder.name}."
        tag = "/".join(filter(None, (folder.parent.name, name)))
        for part in subjects.values() if len(subjects) > 1 else ():
            whole = replace(part.about.runs[0], model=folder.name, pooled=True, tag=tag)
            joined[part] = _with_runs(part, [whole], message)
    return [joined.get(part, part) for part in parts]


def _all_match(part: Part, pattern: str) -> bool:
    ids = part.narrow["item"]
    return bool(
        len(ids) and re.match(pattern, ids[0].as_py()) and pc.all(pc.match_substring_regex(ids, pattern)).as_py()
    )


def _with_subject_facet(parts: Sequence[Part]) -> list[Part]:
    """From such ids, unless a file with such ids states the subjects."""
    pattern, name = _SUBJECT_ID.format(r"\D+"), column("field", "subject")
    fitting = {part for part in parts if _all_match(part, pattern)}
    stated = {name, column("field", "sub_task"), column("field", "subdomain")}
    if any(stated.intersection(part.about.filled) for part in fitting):
        return list(parts)

    def extended(part: Part) -> Part:
        subjects = pc.replace_substring_regex(part.narrow["item"], pattern, r"\1")
        return dataclasses.replace(part, narrow=part.narrow.append_column(name, subjects))

    return [extended(part) if part in fitting else part for part in parts]


def _with_names(part: Part, settings: Settings) -> Part:
    """Files that the user gives the same model and condition are pieces of one run."""
    own = settings.of(part.source)
    for field in ("model", "condition", "benchmark"):
        runs = part.about.runs
        if not runs or not (name := getattr(own, field)):
            continue
        if len({getattr(run, field) for run in runs}) > 1:
            message = f"It holds several {field}s, which one name would mix, so {field} = {name!r} was not applied."
            part = _with_runs(part, runs, f"{message} Rename them under [display.names] instead.", warn=True)
        elif field == "model":
            part = _with_runs(
                part, [replace(run, model=name, stated_model=None, pooled=True, tag=None) for run in runs]
            )
        elif field == "condition":
            part = _with_runs(part, [replace(run, condition=name, role=None, baseline=None) for run in runs])
        else:
            part = _with_runs(part, [replace(run, benchmark=name) for run in runs])
    return part


def _with_roles(part: Part, settings: Settings) -> Part:
    def cast(run: RunInfo) -> RunInfo:
        if (given := settings.conditions.get(run.condition)) is None:
            return run
        run = replace(run, **{name: value for name, value in asdict(given).items() if value is not None})
        if given.role == "baseline":
            return replace(run, baseline=None)
        return replace(run, role="intervention") if given.baseline and run.role in (None, "baseline") else run

    return _with_runs(part, [cast(run) for run in part.about.runs]) if settings.conditions else part


def with_baselines(catalog: Catalog, settings: Settings) -> tuple[Catalog, list[str]]:
    """A condition with a role but no baseline gets its benchmark's only one. Also, what is wrong in [conditions]."""
    known = {run.condition for run in catalog.runs}
    problems = [
        f'[conditions."{name}"] names the condition {each!r}, which no run has. Correct it, or remove it.'
        for name, given in settings.conditions.items()
        for each in (name, given.baseline)
        if each and each not in known
    ]
    baselines: dict[str, set[str]] = defaultdict(set)
    for run in catalog.runs:
        baselines[run.benchmark] |= {run.condition} if run.role == "baseline" else set()

    def completed(run: Run) -> Run:
        lacks = run.condition in settings.conditions and run.role != "baseline" and not run.baseline
        return replace(run, baseline=min(only)) if lacks and len(only := baselines[run.benchmark]) == 1 else run

    return replace(catalog, runs=tuple(map(completed, catalog.runs))), problems
