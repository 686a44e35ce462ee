"""Scores by the rule that the user picked, for runs that have none. It follows assembly, which joins references."""

import functools
import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from ..data.catalog import Catalog, FileReport, Run
from ..data.schema import PART_SHIFT
from ..data.wording import count
from .arrow import Cells, constant, mask, pc, present
from .cache import Cache, Tables, digest
from .finding import Listing
from .parts import Part
from .rules import RULES, ScoringRule, Verdict
from .settings import Settings
from .values import as_label


@dataclass(frozen=True)
class _Judged:
    scores: pa.Table
    unanswered: int  # replies in which the rule found no answer
    unfit: int  # replies whose reference is missing, or does not suit the rule
    extracted: bool  # the file's own extracted answers were read


def with_rules(
    catalog: Catalog, tables: Tables, parts: Sequence[Part], listing: Listing, settings: Settings, cache: Cache
) -> tuple[Catalog, Tables]:
    numbers = {file: number for number, file in enumerate(catalog.sources)}
    runs, files = {run.run: run for run in catalog.runs}, {file.file: file for file in catalog.files}
    unscored = [run.run for run in catalog.runs if not run.metrics]
    scores = [tables["scores"]] if "scores" in tables else []
    for part in parts:
        if not (name := settings.of(part.source).rule) or str(part.source) not in numbers:
            continue
        rule, shown = RULES[name], listing.files[part.source].name
        responses = tables["responses"]
        own = responses.filter(np.asarray(responses["response"]) >> PART_SHIFT == numbers[str(part.source)])
        own = own.filter(np.isin(own["run"], unscored))
        if not own.num_rows:
            files[shown] = replace(
                files[shown], message=f"{files[shown].message} Its own scores stand; no rule was applied.".strip()
            )
            continue
        judged = _judge(rule, part, own, tables["questions"], cache)
        scores.append(judged.scores)
        runs |= {number: _scored(runs[number], rule) for number in pc.unique(judged.scores["run"]).to_pylist()}
        files[shown] = _reported(files[shown], rule, judged)
    catalog = replace(catalog, runs=tuple(runs.values()), files=tuple(files.values()))
    return catalog, {**tables, "scores": pa.concat_tables(scores, promote_options="permissive")} if scores else tables


def _judge(rule: ScoringRule, part: Part, responses: pa.Table, questions: pa.Table, cache: Cache) -> _Judged:
    """Empty replies and API errors get no verdict, so that the selection's own rules decide them."""
    responses = responses.filter(~mask(responses["empty"]) & ~mask(responses["failed"]))
    rows = np.asarray(responses["response"]) & ((1 << PART_SHIFT) - 1)
    items = pc.index_in(responses["item"], questions["item"].combine_chunks())
    answers = as_label(part.read("answer").take(rows))
    texts = pc.coalesce(answers, part.read("reply").take(rows))
    # A run's own reference comes first: it may have shuffled the options.
    references = pc.coalesce(as_label(part.read("reference").take(rows), "\n"), questions["reference"].take(items))
    options = [
        pc.binary_join(cells, "\0") for cells in (part.read("options").take(rows), questions["options"].take(items))
    ]
    options = pc.fill_null(pc.coalesce(*options), "")
    if rule is RULES["choice"] and _number_options(references, options):
        # Where options are digits themselves, a digit in a reply is an option's text.
        spelled = pc.match_substring_regex(options, r"(^|\x00)\d(\x00|$)")
        texts, references = pc.if_else(spelled, texts, _lettered(texts)), _lettered(references)

    given = references.to_pylist(), options.to_pylist()
    version = digest((part.file.name, rule.title, rows.tobytes(), given))
    verdicts = cache.table(part.file.parent.name, version, lambda: _verdicts(rule, texts.to_pylist(), *given))
    fit = present(verdicts["score"])
    size = int(fit.sum())
    scores = responses.select(["response", "run"]).append_column("score", verdicts["score"]).filter(fit)
    scores = scores.append_column("metric", constant(rule.title, size)).append_column("judge", constant(None, size))
    return _Judged(scores, int((~mask(verdicts["found"])).sum()), len(fit) - size, bool(present(answers).any()))


def _verdicts(rule: ScoringRule, texts: list[str | None], references: list[str | None], options: list[str]) -> pa.Table:
    @functools.lru_cache(1 << 16)
    def judge(text: str | None, reference: str | None, listed: str) -> Verdict:
        if text is None or reference is None:
            return Verdict(None)
        return rule.judge(text, reference, listed.split("\0") if listed else ())

    verdicts = list(map(judge, texts, references, options))
    scores, found = [each.score for each in verdicts], [each.found for each in verdicts]
    return pa.table({"score": pa.array(scores, pa.float64()), "found": pa.array(found, pa.bool_())})


def _number_options(references: Cells, options: Cells) -> bool:
    """Whether references number the options from 0. Without a 0, they could as well count from 1.

    In questions that ask how many, they may be the options' own texts.
    """
    given = set(pc.unique(references).drop_null().to_pylist())
    if "0" not in given or not given <= set(string.digits):
        return False
    pairs = [(text, own.split("\0")) for text, own in zip(references.to_pylist(), options.to_pylist(), strict=True)]
    if all(text in own for text, own in pairs if text):
        return False
    return given == set(string.digits[: len(given)]) or all(int(text) < len(own) for text, own in pairs if text)


def _lettered(cells: Cells) -> Cells:
    """A lone digit becomes the letter of that option."""
    digits = pc.index_in(pc.utf8_trim(cells, " .()\n"), pa.array(list(string.digits)))
    return pc.coalesce(pa.array(list(string.ascii_uppercase)).take(digits), cells)


def _scored(run: Run, rule: ScoringRule) -> Run:
    if rule.title in run.metrics:
        return run
    note = f"Runs with no verdicts were scored by evalsight's {rule.title} rule; a reply it cannot read is wrong."
    return replace(run, metrics=(*run.metrics, rule.title), note=f"{_without_unscored(run.note)}\n{note}".strip())


def _without_unscored(message: str) -> str:
    """Less what a reader said of the run's having no scores."""
    sentences = re.split(r"(?<=\.\s)(?=[A-Z0-9])", message)
    return "".join(each for each in sentences if not re.search(r"unscored|[Pp]ick a (scoring )?rule", each)).strip()


def _reported(file: FileReport, rule: ScoringRule, judged: _Judged) -> FileReport:
    rest = _without_unscored(file.message)
    read = "extracted answers" if judged.extracted else "replies"
    said = [f"The {rule.title} rule scored {judged.scores.num_rows:,} of its {read}."]
    if judged.unanswered:
        said.append(f"It found no answer in {judged.unanswered:,}, which count as wrong.")
    if judged.unfit:
        said.append(f"It left {count(judged.unfit, 'reply', 'replies')} unscored, for lack of a fitting reference.")
        said.append("Map the reference column, attach an item table, or pick another rule.")
    # A reader names the lack of scores last among its problems, so if the message opens with it, it was the only one.
    clean = file.status == "loaded" or (rest != file.message and file.message.endswith(rest))
    clean &= not judged.unfit and judged.unanswered <= judged.scores.num_rows / 2
    return replace(file, status="loaded" if clean else "warning", message=" ".join([*said, rest]).strip())
