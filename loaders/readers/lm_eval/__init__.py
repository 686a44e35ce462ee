"""lm-evaluation-harness and lmms-eval, which grew out of it: a file of samples for each task, beside a summary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ....data.catalog import Headline
from ....data.wording import count, listing
from ...finding import head
from ...harness.columns import number_columns, one_run
from ...harness.headlines import checked, fraction, known, mean, partial_note, stated_only
from ...rows import concatenated
from ...source import BadFile, Parsed, Report, RunInfo, Source, report, skipped
from .metrics import score_task
from .objects import Scored
from .samples import Task, columns_of, name_of, read_task
from .summary import Summary, model_in, read_summary

_SAMPLE = re.compile(rb'"doc_id"\s*:')
_SINGLE_LOG = re.compile(rb'\W*"args"\s*:\s*\{.*"log_samples"', re.S)
_STATED = re.compile(rb'"alias"\s*:|_stderr,[\w-]+"\s*:')  # as only these harnesses write in a summary
_SUMMARY = re.compile(rb'"results"\s*:\s*\{')


def claim(files: Sequence[Path]) -> Iterable[Source]:
    """The samples of one benchmark in one run; then their summary, which other sources may share."""
    batches: dict[tuple[Path, str | None], list[Path]] = defaultdict(list)
    summaries: dict[Path, list[Path]] = defaultdict(list)
    for path in files:
        if path.suffix.lower() in (".json", ".jsonl"):
            start = head(path)
            if _is_samples(path, start):
                batches[path.parent, name_of(path).stamp].append(path)
            elif _SUMMARY.search(start):
                summaries[path.parent].append(path)
    alone = {path for paths in summaries.values() for path in paths if _STATED.search(head(path))}
    for (folder, stamp), paths in batches.items():
        beside = [each for each in summaries[folder] if (stamp in each.name if stamp else each.stem == "results")][:1]
        summary = read_summary(beside[0]) if beside else Summary()
        benchmarks: dict[object, list[Path]] = defaultdict(list)
        for path in paths:
            task = name_of(path).task or summary.task_ending(path.stem) or path.stem
            benchmarks[summary.groups_of(task)[0] if summary.groups_of(task) else path].append(path)
        yield from (Source((*each, *beside)) for each in benchmarks.values())
        alone -= set(beside)
    yield from (Source((path,)) for path in sorted(alone))


def _is_samples(path: Path, start: bytes) -> bool:
    if _SINGLE_LOG.match(start):
        return True
    if b'"filtered_resps"' in start:
        return bool(_SAMPLE.search(start))
    # The first row may be longer than what was read, or not yet written.
    return bool(name_of(path).stamp) and (not start or bool(_SAMPLE.search(start)))


def read(source: Source) -> Parsed:
    paths = list(source.files)
    if not _is_samples(source.path, head(source.path)):
        return skipped(source, "A harness's summary with no samples beside it. Run the harness with --log_samples.")
    summary = read_summary(paths.pop()) if len(paths) > 1 and not _is_samples(paths[-1], head(paths[-1])) else Summary()
    tasks: list[Task] = []
    others: list[Report] = []
    for path in paths:
        try:
            tasks.append(read_task(path, summary))
        except BadFile as error:
            others.append(Report(str(path), "failed", message=str(error)))
    others += [_summary_report(summary)] if summary.path else []
    if not tasks:
        return Parsed(others)
    scored = [score_task(task, summary) for task in tasks]
    rows = concatenated([_rows(task, each, summary) for task, each in zip(tasks, scored, strict=True)])
    reports = [_report(task, each, summary) for task, each in zip(tasks, scored, strict=True)]
    return Parsed([*reports, *others], [_run(tasks, scored, summary)], rows)


def _rows(task: Task, scored: Scored, summary: Summary) -> pa.Table:
    rows = one_run(columns_of(task, summary) | scored.more | number_columns(scored.scores, scored.measures))
    return rows if scored.kept is None else rows.take(scored.kept)


def _summary_report(summary: Summary) -> Report:
    if summary.fault:
        return Report(str(summary.path), "failed", message=f"{summary.fault} The samples were read without it.")
    message = f"The summary of {listing(summary.tasks())}. A task is shown only if its samples file is here too."
    return Report(str(summary.path), "loaded", message=message)


def _report(task: Task, scored: Scored, summary: Summary) -> Report:
    problems = [*task.problems]
    message, mismatches = checked(scored.headlines, "its summary")
    if (expected := summary.size(task.name)) not in (None, task.size):
        problems.append(
            f"it holds {count(task.size, 'item')} where its summary counts {expected:,}, so it is not checked"
        )
        message = ""
    else:
        problems += [*mismatches, *scored.problems]
    if not scored.scores:
        problems.append("it holds no scores from 0 to 1, so its replies are unscored")
    if not summary.path:
        message = "No summary lies beside it to check against."
    return report(task.path, task.size, " ".join([*dict.fromkeys(scored.notes), message]), problems)


def _run(tasks: Sequence[Task], scored: Sequence[Scored], summary: Summary) -> RunInfo:
    first = tasks[0]
    group = next(iter(summary.groups_of(first.name)), None)
    benchmark = group or first.name
    folder = first.path.parent.name.replace("__", "/") if first.name else first.path.stem
    notes = [note for each in scored for note in each.notes]
    subtasks = summary.leaves(group) if group else [first.name]
    sizes = [summary.size(name, "original") or 0 for name in subtasks]
    if benchmark and sum(task.size for task in tasks) < sum(sizes):
        among = f", in {len(tasks)} of its {len(subtasks)} subtasks" if len(tasks) < len(subtasks) else ""
        notes.append(partial_note(benchmark, sum(sizes), among))
    shots = summary.shots(first.name)
    return RunInfo(
        model=summary.model or model_in(first.arguments) or folder,
        benchmark=benchmark,
        harness="lm-eval" if "T" in (name_of(first.path).stamp or "") else "lmms-eval",
        setting=None if shots is None else f"{shots}-shot",
        tag=name_of(first.path).time or (first.path.parent.name if first.arguments else None),
        note="\n".join(dict.fromkeys(notes)),
        headlines=known(_group_headlines(group, scored, summary) if group else scored[0].headlines),
    )


def _group_headlines(group: str, scored: Sequence[Scored], summary: Summary) -> Iterable[Headline]:
    """A group weighs its subtasks by size or equally. Its summary does not say which, but its figure shows it."""
    stated = summary.figures(group)
    for name in dict.fromkeys([*scored[0].scores, *stated]):
        subtasks = [each.scores[name] for each in scored if name in each.scores]
        if not subtasks:
            yield stated_only(name, stated.get(name))
            continue
        equally = mean(np.array([mean(each) for each in subtasks], dtype=float))
        by_size = fraction(name, mean(np.concatenate(subtasks)), stated.get(name))
        by_subtask = fraction(
            name, equally, stated.get(name), "The mean of the subtasks' means, each counting equally."
        )
        yield by_subtask if by_subtask.agrees and not by_size.agrees else by_size
