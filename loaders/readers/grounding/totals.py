"""The files in which the scripts of "Seeing without Looking" keep counts for each condition, and no samples."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ....data.interventions import with_severity
from ....data.totals import Confusion, Tally, Totals
from ....data.wording import count
from ...frames.json_files import load
from ...source import BadFile, Parsed, Source, report, skipped
from .answers import run_under
from .samples import drop_condition, summaries
from .sniffing import Heads, model_in

_LEFT_OUT = "Yes/no totals leave out the replies that their script could not read, as in its own figures."
_MASKED = "Entity masking is scored against the untouched picture's answer: with the entity hidden, lower is better."

# How each script's document starts, with its keys in their order or sorted.
_OPENING = re.compile(
    r"""\s*\{(?:
        (?=.*"normal"\s*:\s*\{(?=[^{}]*"n_pos")[^{}]*"tp")(?=.*"neg_acc")
        \s*"(?:normal|black_p[\d.]+|config|overall|categories)"
      | (?=.*"original"\s*:\s*\{(?=[^{}]*"ran")[^{}]*"yes_cnt")\s*"(?:original|black_?(?:box|mask))"
      | (?=.*"(?:normal|original)"\s*:\s*\{(?=[^{}]*"acc")[^{}]*"parse_fail")\s*"results"\s*:\s*\{
    )""",
    re.VERBOSE | re.DOTALL,
)

Block = dict[str, Any]


@dataclass(frozen=True)
class _Found:
    benchmark: str
    tallies: dict[str, list[Tally]]  # by condition
    chance: float | None
    note: str = ""
    model: str | None = None


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    paths = [path for path, text in heads.text.items() if path.suffix.lower() == ".json" and _OPENING.match(text)]
    paths += [path for path, first in heads.records() if _is_token_drop(first)]
    return ((path,) for path in dict.fromkeys([*paths, *summaries(heads)]))


def _is_token_drop(document: Block) -> bool:
    fields = {"acc", "n", "tp", "tn", "fp", "fn"}
    return bool(document) and all(
        key.isdecimal() and isinstance(block, dict) and block.keys() >= fields for key, block in document.items()
    )


def read(source: Source) -> Parsed:
    document, problems = load(source.path)
    try:
        found = _found(document, source.path) if isinstance(document, dict) else None
    except KeyError as error:
        raise BadFile(source.path, f"One of its conditions lacks the field {error}.") from error
    except (ValueError, TypeError) as error:
        raise BadFile(source.path, f"Its totals cannot be right: {error}.") from error
    if found is None:
        return skipped(source, "A summary or settings: it has no row for each item.")
    tallies = {"image_swap" if name == "swap" else name: each for name, each in found.tallies.items()}
    model, note = found.model or model_in(source.path), found.note
    runs = [
        replace(
            run_under(name, list(tallies), model, found.benchmark, note), totals=Totals(tuple(each), (), found.chance)
        )
        for name, each in tallies.items()
    ]
    message = f"Totals of {count(len(runs), 'condition')}, with no row for each item."
    if not found.model:
        message += f" It names no model, so its path does: {model}."
    return Parsed([report(source.path, None, message, problems)], runs)


def _found(document: Block, path: Path) -> _Found | None:
    def each(blocks: Block, tally: Callable[[Block], Tally]) -> dict[str, list[Tally]]:
        return {name: [tally(block)] for name, block in blocks.items() if name not in ("config", "delta")}

    if "overall" in document:
        tallies = each(document["overall"], lambda block: _confused(block, block["n_total"]))
        for category, blocks in document.get("per_category", {}).items():
            for name, block in blocks.items():
                tallies[name].append(replace(_confused(block, block["n_total"]), category=category))
        return _Found("MME (totals)", tallies, 0.5, f"{_LEFT_OUT}\nMME's own score needs each picture's two answers.")
    if isinstance(results := document.get("results"), dict):
        masked = "original" in results
        return _Found(f"A-OKVQA{' entity masking' * masked} (totals)", each(results, _accuracy), 0.25, _MASKED * masked)
    if "original" in document:
        benchmark = "MME" if document.keys() & {"black_mask", "black_box"} else "POPE"
        return _Found(f"{benchmark} entity masking (totals)", each(document, _yeses), None, f"{_LEFT_OUT}\n{_MASKED}")
    if "normal" in document:
        # n_eval may exceed the data set, so the fullest condition shows how many were asked.
        asked = max(tally.n for (tally,) in each(document, _confused).values())
        return _Found("POPE (totals)", each(document, lambda block: _confused(block, asked)), 0.5, _LEFT_OUT)
    if _is_token_drop(document):
        blocks = {with_severity("drop", int(percent) / 100): block for percent, block in document.items()}
        asked = max(_whole(block["n"]) for block in blocks.values())
        return _Found("POPE (totals)", each(blocks, lambda block: _confused(block, asked)), 0.5, _LEFT_OUT)
    if rows := document.get("drops") or document.get("rows"):
        blocks = {drop_condition(row.get("condition"), row["drop"]): row for row in rows}
        return _Found(f"{path.parent.name} (totals)", each(blocks, _summed), 0.5, model=str(document["model"]))
    return None


def _whole(value: Any) -> int:
    if (number := float(value)) < 0 or not number.is_integer():
        raise ValueError(f"{value!r} is no count")
    return int(number)


def _share(rate: Any, n: int) -> int:
    """The count behind a rate, which must have enough decimals to tell it."""
    exact = float(rate) * n
    if not 0 <= exact <= n or abs(exact - round(exact)) > max(5.1e-5 * n, 1e-6):
        raise ValueError(f"{rate!r} is no share of {n:,} samples")
    return round(exact)


def _confused(block: Block, asked: Any = 0) -> Tally:
    tp, fp, tn, fn = (_whole(block[key]) for key in ("tp", "fp", "tn", "fn"))
    if (n := _whole(block["n_valid" if "n_valid" in block else "n"])) != tp + fp + tn + fn:
        raise ValueError(f"tp, fp, tn and fn add up to {tp + fp + tn + fn:,}, not {n:,}")
    return Tally(n, tp + tn, max(_whole(asked) - n, 0), Confusion(tp, fp, tn, fn))


def _yeses(block: Block) -> Tally:
    n, yes, ran = (_whole(block[key]) for key in ("parsed", "yes_cnt", "ran"))
    if not yes <= n <= ran:
        raise ValueError(f"{yes:,} yeses among {n:,} read of {ran:,} replies")
    return Tally(n, yes, ran - n + _whole(block.get("missing_img", 0)), Confusion(yes, 0, 0, n - yes))


def _accuracy(block: Block) -> Tally:
    return Tally(n := _whole(block["n"]), _share(block["acc"], n))


def _summed(row: Block) -> Tally:
    """Where every reply was read, the rates give the four counts."""
    correct = _share(row["accuracy"], n := _whole(row["n"]))
    if row.get("unparsed") or "n_yes_subset" not in row:
        return Tally(n, correct)
    tp = _share(row["accuracy_yes_subset"], positives := _whole(row["n_yes_subset"]))
    return Tally(n, correct, 0, Confusion(tp, n - positives - correct + tp, correct - tp, positives - tp))
