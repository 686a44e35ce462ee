"""VLMEvalKit: the predictions of a model on a data set, their judged twins and their summaries; and its data sets."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from ....data.catalog import Headline
from ....data.wording import count
from ...cache import digest
from ...harness import rules
from ...harness.columns import Columns, Numbers, one_run, texts
from ...harness.headlines import checked, known
from ...rows import column, json_cells
from ...source import Parsed, Report, RunInfo, Source, report
from .family import Family, claim, read_family
from .figures import headlines_of, stated_in
from .sheets import Sheet, item_columns
from .verdicts import Verdicts, by_own_metric, matched_answers, verdicts_of

__all__ = ["claim", "read"]

_FAILED_CALL = "Failed to obtain answer via API"
_GUESSED = "randomly generate"
_GUESS = "VLMEvalKit could not match this reply to an option, and chose one at random."


def read(source: Source) -> Parsed:
    family = read_family(source)
    if not family.tables:
        return Parsed(list(family.reports.values()))
    plain = family.tables[0]
    if plain.has("prediction"):
        return _read_run(family, plain)
    told = report(plain.path, len(plain.records), "Item table, with its pictures.", plain.problems)
    rows = pa.table(item_columns(plain, plain.path.stem))
    return Parsed([told, *family.unused([plain])], (), rows, family.embedded.pictures)


def _read_run(family: Family, plain: Sheet) -> Parsed:
    name = family.name
    folded = rules.circular(plain.records)
    judged = [each for sheet in family.tables if (each := _verdicts(sheet, family))]
    stage = f"/{digest([each.scores.tolist() for each in judged])}" if judged else ""
    if not judged and (own_rule := by_own_metric(plain, name.dataset)):
        judged = [own_rule]
    main = judged[0].sheet if judged else family.tables[-1]
    if folded and not judged:
        main = Sheet(plain.path, [plain.records[row] for row in folded.rows], plain.problems, plain.pictures)
        judged = [] if np.isnan(folded.scores).all() else [Verdicts(main, folded.scores, [rules.MATCHED_NOTE])]
    circular = (bool(folded) and len(main.records) <= len(folded.rows)) or main.has("g_index", "hit")

    columns = item_columns(Sheet(main.path, main.records, pictures=main.pictures or plain.pictures), name.dataset)
    columns |= _replies(main, plain) | _scores(main, judged, family)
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
        summary = family.summary_of(sheet, alone=len(judged) < 2)
        own = known(headlines_of(name.dataset, each, stated_in(summary) if summary else {}, circular))
        judge = f" ({family.judge(sheet)})" if len(judged) > 1 else ""
        headlines += [replace(figure, name=figure.name + judge) for figure in own]
        notes += [*(each.notes if each else ()), *(f"In a run of {name.dataset}, {text}." for text in _marked(sheet))]
        reports.append(_report(sheet, each, own, summary, _unlike(sheet, plain, circular)))
    run = RunInfo(
        model=name.model,
        benchmark=name.dataset or None,
        harness="VLMEvalKit",
        tag=name.date,
        identity=digest([name.model, name.dataset, sorted(plain.cells("prediction"), key=str)]) + stage,
        note="\n".join(dict.fromkeys(notes)),
        headlines=tuple(headlines),
    )
    others = family.unused([each.sheet for each in judged] or [main])
    return Parsed([*reports, *others], [run], one_run(columns), family.embedded.pictures)


def _verdicts(sheet: Sheet, family: Family) -> Verdicts | None:
    """Plain matching is not known to be a data set's rule, unless it reproduces the summary."""
    dataset = family.name.dataset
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
    return matched if any(each.agrees and each.value for each in figures) else None


def _holding(sheet: Sheet, name: str, text: str) -> np.ndarray:
    return np.array([text in (cell or "") for cell in sheet.cells(name)], bool)


def _failed(sheet: Sheet) -> np.ndarray:
    return _holding(sheet, "prediction", _FAILED_CALL)


def _guessed(sheet: Sheet) -> np.ndarray:
    return _holding(sheet, "log", _GUESSED)


def _predictions(sheet: Sheet) -> dict[str | None, str]:
    return {index: text or "" for index, text in zip(sheet.cells("index"), sheet.cells("prediction"), strict=True)}


def _replies(sheet: Sheet, plain: Sheet) -> Columns:
    replies = sheet.cells("prediction")
    extracted = next((name for name in ("res", "extracted", "extract", "extract_answer") if sheet.has(name)), "")
    if "_cotpost" in sheet.path.stem:  # its predictions were cut down to their answers
        replies, extracted = list(map(_predictions(plain).get, sheet.cells("index"))), "prediction"
    rows = list(zip(replies, _failed(sheet), _guessed(sheet), strict=True))
    return {
        "reply": texts(["" if failed else reply or "" for reply, failed, _ in rows]),
        "error": texts([reply if failed else _GUESS if guessed else None for reply, failed, guessed in rows]),
        "answer": texts(sheet.cells(extracted)),
    }


def _scores(main: Sheet, judged: Sequence[Verdicts], family: Family) -> Columns:
    """A stored verdict stands, even on a guess. A rule gives none to a call that failed."""

    def aligned(sheet: Sheet, scores: Numbers) -> pa.Array:
        by_index = dict(zip(sheet.cells("index"), scores.tolist(), strict=True))
        return pa.array(list(map(by_index.get, main.cells("index"))), pa.float64(), from_pandas=True)

    columns: Columns = {}
    any_guess = any(_guessed(each.sheet).any() for each in judged)
    for each in judged:
        judge = (family.judge(each.sheet) or each.sheet.path.stem) if len(judged) > 1 else ""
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


def _unlike(sheet: Sheet, plain: Sheet, circular: bool) -> list[str]:
    """VLMEvalKit reuses a judged file that exists, so one can outlive the predictions that it judged."""
    judged, made = _predictions(sheet), _predictions(plain)
    problems: list[str] = []
    if not circular and (unjudged := len(made.keys() - judged.keys())):
        problems.append(f"it lacks {unjudged:,} of the predictions in {plain.path.name}")
    if stale := sum(_is_other(text.strip(), made.get(index) or text) for index, text in judged.items()):
        replies = count(stale, "reply", "replies")
        problems.append(f"for {replies} it holds another text than {plain.path.name}, so it may judge an earlier run")
    return problems


def _is_other(judged: str, made: str) -> bool:
    """On its way through pandas, a reply of None or N/A becomes nan, and 3 may become 3.0."""
    return judged != "nan" and judged.removesuffix(".0") not in made


def _report(
    sheet: Sheet, verdicts: Verdicts | None, headlines: Sequence[Headline], summary: Sheet | None, unlike: list[str]
) -> Report:
    message, mismatches = checked(headlines, "its summary")
    problems = [*sheet.problems, *mismatches, *_marked(sheet), *unlike]
    problems += verdicts.problems if verdicts else ["it holds no verdicts, so its replies are unscored"]
    if not summary:
        message = "No summary lies beside it to check against."
    elif not message and not mismatches:
        message = "Its summary holds no figure that the rows could be checked against."
    return report(sheet.path, len(sheet.records), " ".join([*(verdicts.notes if verdicts else ()), message]), problems)
