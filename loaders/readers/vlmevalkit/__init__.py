"""VLMEvalKit: the predictions of a model on a data set, their judged twins and their summaries; and its data sets."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from ....data.catalog import Headline
from ....data.wording import count
from ...cache import digest
from ...harness import rules
from ...harness.columns import Columns, Numbers, one_run, texts
from ...harness.embedded import Embedded
from ...harness.headlines import checked, known
from ...names import VERDICTS
from ...rows import column, json_cells
from ...source import BadFile, Parsed, Report, RunInfo, Source, report
from .files import SUFFIXES, Name, embeds_pictures, name_of
from .sheets import Sheet, item_columns, read_sheet
from .verdicts import (
    FAILED_CALL,
    GUESSED,
    Verdicts,
    by_own_metric,
    headlines_of,
    matched_answers,
    stated_in,
    verdicts_of,
)

_GUESS = "VLMEvalKit could not match this reply to an option, and chose one at random."


def claim(files: Sequence[Path]) -> Iterable[Source]:
    families: dict[tuple[Path, str, str], list[tuple[Name, Path]]] = defaultdict(list)
    for path in files:
        name = name_of(path) if path.suffix.lower() in SUFFIXES else None
        if name:
            families[path.parent, name.model, name.dataset].append((name, path))
        elif embeds_pictures(path):
            yield Source((path,))
    # A judge whose name is not known reads as the end of the data set's.
    for folder, model, dataset in [
        key for key, own in families.items() if {name.suffix for name, _ in own} == {"result"}
    ]:
        if (home := (folder, model, dataset.rpartition("_")[0])) in families:
            families[home] += families.pop((folder, model, dataset))
    for members in families.values():
        members.sort(key=lambda member: (len(member[0].suffix), SUFFIXES.index(member[1].suffix.lower())))
        name, path = members[0]
        if name.date or embeds_pictures(path) or _holds_predictions(path):
            yield Source(tuple(path for _, path in members))


def _holds_predictions(path: Path) -> bool:
    """Outside a dated folder, a name alone could be anyone's."""
    with contextlib.suppress(BadFile, OSError):
        if path.suffix.lower() in (".xlsx", ".tsv"):
            sheet = read_sheet(path, Embedded())
            foreign = any(sheet.has(name) for name in VERDICTS if name != "hit")
            return sheet.has("index", "question", "prediction") and not foreign
    return False


@dataclass
class _Family:
    """The files of one model and data set, by what they turn out to hold."""

    embedded: Embedded = field(default_factory=Embedded)
    tables: list[Sheet] = field(default_factory=list)
    summaries: list[Sheet] = field(default_factory=list)
    reports: dict[Path, Report] = field(default_factory=dict)


def read(source: Source) -> Parsed:
    family = _read_family(source)
    if not family.tables:
        return Parsed(list(family.reports.values()))
    plain = family.tables[0]
    if not plain.has("prediction"):
        told = report(plain.path, len(plain.records), "Item table, with its pictures.", plain.problems)
        rows = pa.table(item_columns(plain, plain.path.stem))
        return Parsed([told, *_others(family, [plain])], (), rows, family.embedded.pictures)

    name = name_of(source.path) or Name(source.path.stem, "", "", None)
    folded = rules.circular(plain.records)
    judged = [each for sheet in family.tables if (each := _verdicts(sheet, name.dataset, family))]
    stage = f"/{digest([each.scores.tolist() for each in judged])}" if judged else ""
    if not judged and (own_rule := by_own_metric(plain, name.dataset)):
        judged = [own_rule]
    main = judged[0].sheet if judged else family.tables[-1]
    if folded and not judged:
        main = Sheet(plain.path, [plain.records[row] for row in folded.rows], plain.problems, plain.pictures)
        judged = [] if np.isnan(folded.scores).all() else [Verdicts(main, folded.scores, [rules.MATCHED_NOTE])]
    circular = (bool(folded) and len(main.records) <= len(folded.rows)) or main.has("g_index", "hit")

    columns = item_columns(Sheet(main.path, main.records, pictures=main.pictures or plain.pictures), name.dataset)
    columns |= _replies(main) | _scores(main, judged)
    if folded and circular:
        steps = {plain.records[row]["index"]: each for row, each in zip(folded.rows, folded.steps, strict=True)}
        columns["steps"] = json_cells(map(steps.get, main.cells("index")))

    notes = [rules.CIRCULAR_NOTE] if circular else []
    if {"dev", "validation"} <= set(main.cells("split")):
        notes.append(f"{name.dataset} holds dev and validation items. Papers quote `--where split=validation`.")
    headlines: list[Headline] = []
    reports: list[Report] = []
    for each in judged or [None]:
        sheet = each.sheet if each else main
        summary = _summary_of(sheet, family, alone=len(judged) < 2)
        own = known(headlines_of(name.dataset, each, stated_in(summary) if summary else {}, circular))
        headlines += [_by_judge(figure, sheet) if len(judged) > 1 else figure for figure in own]
        notes += [*(each.notes if each else ()), *(f"In a run of {name.dataset}, {text}." for text in _marked(sheet))]
        reports.append(_report(sheet, each, own, summary, None if circular else plain))
    run = RunInfo(
        model=name.model,
        benchmark=name.dataset or None,
        harness="VLMEvalKit",
        tag=name.date,
        identity=digest([name.model, name.dataset, sorted(plain.cells("prediction"), key=str)]) + stage,
        note=" ".join(dict.fromkeys(notes)),
        headlines=tuple(headlines),
    )
    others = _others(family, [each.sheet for each in judged] or [main])
    return Parsed([*reports, *others], [run], one_run(columns), family.embedded.pictures)


def _read_family(source: Source) -> _Family:
    family = _Family()
    for path in source.files:
        try:
            sheet = read_sheet(path, family.embedded)
        except BadFile as error:
            family.reports[path] = Report(str(path), "failed", message=str(error))
            continue
        if "_vanilla_" in _judge(sheet):
            message = "It scores rotations one by one; the circular verdicts are read in its place."
        elif sheet.has("index", "prediction") or sheet.pictures:
            family.tables.append(sheet)
            message = "Its judged twin is read in its place."
        else:
            family.summaries.append(sheet)
            message = "A summary: it has no row for each item."
        family.reports[path] = Report(str(path), "skipped", message=message)
    return family


def _verdicts(sheet: Sheet, dataset: str, family: _Family) -> Verdicts | None:
    """Plain matching is not known to be a data set's rule, unless it reproduces the summary."""
    if stored := verdicts_of(sheet, dataset):
        return stored
    # The predictions give way to their judged twin, and rotated options have a rule of their own.
    if sheet is not family.tables[-1] and not sheet.has("res"):
        return None
    if rules.circular(sheet.records) or not (matched := matched_answers(sheet)):
        return None
    figures = (
        each for summary in family.summaries for each in headlines_of(dataset, matched, stated_in(summary), False)
    )
    return matched if any(each.agrees for each in figures) else None


def _others(family: _Family, used: Sequence[Sheet]) -> list[Report]:
    return [each for path, each in family.reports.items() if all(path != sheet.path for sheet in used)]


def _judge(sheet: Sheet) -> str:
    name = name_of(sheet.path)
    return name.judge if name else ""


def _by_judge(figure: Headline, sheet: Sheet) -> Headline:
    return Headline(f"{figure.name} ({_judge(sheet)})", figure.value, figure.stated, figure.most, figure.definition)


def _summary_of(sheet: Sheet, family: _Family, alone: bool) -> Sheet | None:
    """That of its judge. One that names no judge could be any judge's, if there are several."""
    judges = [_judge(sheet), *([""] if alone else [])]
    summary = next((each for judge in judges for each in family.summaries if _judge(each) == judge), None)
    if summary:
        family.reports[summary.path] = Report(str(summary.path), "loaded", message=f"The summary of {sheet.path.name}.")
    return summary


def _holding(sheet: Sheet, name: str, text: str) -> np.ndarray:
    return np.array([text in (cell or "") for cell in sheet.cells(name)], bool)


def _failed(sheet: Sheet) -> np.ndarray:
    return _holding(sheet, "prediction", FAILED_CALL)


def _guessed(sheet: Sheet) -> np.ndarray:
    return _holding(sheet, "log", GUESSED)


def _replies(sheet: Sheet) -> Columns:
    rows = list(zip(sheet.cells("prediction"), _failed(sheet), _guessed(sheet), strict=True))
    extracted = next((name for name in ("res", "extracted", "extract") if sheet.has(name)), "")
    return {
        "reply": texts(["" if failed else reply or "" for reply, failed, _ in rows]),
        "error": texts([reply if failed else _GUESS if guessed else None for reply, failed, guessed in rows]),
        "answer": texts(sheet.cells(extracted)),
    }


def _scores(main: Sheet, judged: Sequence[Verdicts]) -> Columns:
    """A stored verdict stands, even on a guess. A rule gives none to a call that failed."""

    def aligned(sheet: Sheet, scores: Numbers) -> pa.Array:
        by_index = dict(zip(sheet.cells("index"), scores.tolist(), strict=True))
        return pa.array(list(map(by_index.get, main.cells("index"))), pa.float64(), from_pandas=True)

    columns: Columns = {}
    any_guess = any(_guessed(each.sheet).any() for each in judged)
    for each in judged:
        judge = (_judge(each.sheet) or each.sheet.path.stem) if len(judged) > 1 else ""
        scores = np.where(_failed(each.sheet), np.nan, each.scores) if each.notes else each.scores
        columns[column("score", "hit", judge)] = aligned(each.sheet, scores)
        if any_guess:
            honest = np.where(_guessed(each.sheet), 0, scores)
            columns[column("score", "hit_without_guesses", judge)] = aligned(each.sheet, honest)
    return columns


def _marked(sheet: Sheet) -> list[str]:
    failed, guessed = int(_failed(sheet).sum()), int(_guessed(sheet).sum())
    found = [f"{count(failed, 'call')} of the model's API failed"] if failed else []
    if guessed:
        found.append(
            f"VLMEvalKit chose {count(guessed, 'answer')} at random; hit_without_guesses counts those as wrong"
        )
    return found


def _report(
    sheet: Sheet, verdicts: Verdicts | None, headlines: Sequence[Headline], summary: Sheet | None, plain: Sheet | None
) -> Report:
    message, mismatches = checked(headlines, "its summary")
    problems = [*sheet.problems, *mismatches, *_marked(sheet)]
    problems += verdicts.problems if verdicts else ["it holds no verdicts, so its replies are unscored"]
    if plain and (unjudged := len(set(plain.cells("index")) - set(sheet.cells("index")))):
        problems.append(f"it lacks {unjudged:,} of the predictions in {plain.path.name}")
    sentences = [
        *(verdicts.notes if verdicts else ()),
        message if summary else "No summary lies beside it to check against.",
    ]
    return report(sheet.path, len(sheet.records), " ".join(sentences), problems)
