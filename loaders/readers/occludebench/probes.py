"""The probes: OccludeTrace's four stages, and the scene description that tests for a failure to see."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....data.catalog import BASE, Step
from ...rows import Row, parsed
from ...source import Parsed, RunInfo, Source
from ...values import text_of
from .conditions import CROP, DETECTION, FORWARD, HIGHLIGHT, MAPPING, SEEING, crop_variant, pictures_under
from .records import (
    Record,
    Scores,
    check_verdicts,
    fields_of,
    id_of,
    loaded,
    merged,
    model_of,
    scores_of,
    trimmed,
)

_YES_OR_NO = re.compile(r"[\W_]*(?:answer[\W_]+)?(yes|no)(?![^\W_])", re.IGNORECASE)


def _says_yes(record: Record) -> Scores:
    match = _YES_OR_NO.match(text_of(record.get("response")) or "")
    return scores_of(match and match[1].lower() == "yes")


def _judged(record: Record) -> Scores:
    return scores_of(record.get("correct")) or scores_of(record.get("consensus_correct"))


def _stored(key: str) -> Callable[[Record], Scores]:
    return lambda record: scores_of(record.get(key))


@dataclass(frozen=True)
class _Probe:
    condition: str
    file: str  # the pattern of its name, less `.json`
    fields: tuple[str, ...]  # beside id and ground_truth
    scores: Callable[[Record], Scores]
    note: str
    reply: str = "response"
    pictures: str | None = None  # the folder, beside the file
    baseline: str | None = BASE

    @property
    def has_judged_file(self) -> bool:
        return "<judged>" in self.file


_RESULTS = "(?P<model>.+?)(?P<judged>_judged)?_results"
_ASKED = ("prompt", "response")
_LETTERS = ("correct_letter", "parsed_letter")
_LOOSE = "Stages 2 and 4 pass any reply that names the object, a looser rubric than the main one; stage 2 counts crops."
_CHANCE = "Stage 3 has four choices, so chance is 25%."
_PROBES = (
    _Probe(CROP, f"crop_eval_{_RESULTS}", ("crop_file", "response"), _judged, _LOOSE),
    _Probe(
        MAPPING, "reverse_map_eval_(?P<model>.+)_results", _LETTERS, _stored("correct"), _CHANCE,
        pictures="annotated_reverse",
    ),
    _Probe(FORWARD, "map_eval_(?P<model>.+)_results", _LETTERS, _stored("correct"), _CHANCE, pictures="annotated"),
    _Probe(HIGHLIGHT, f"identify_highlight_{_RESULTS}", _ASKED, _judged, _LOOSE, pictures="annotated_highlight"),
    _Probe(
        DETECTION, "(?P<model>.+)_reflection_shadow(_direct)?_results", _ASKED, _says_yes,
        "Stage 1 stores no verdict: a reply passes if it starts with yes.",
    ),
    *(
        _Probe(
            f"stage 1 control: yes on {items} items", f"(?P<model>.+)_reflection_shadow_{items}_results", _ASKED,
            _says_yes, "The stage 1 control has no answer key: its score is the share of replies that start with yes.",
            baseline=None,
        )
        for items in ("inferential", "all")
    ),
    _Probe(
        SEEING, "(?P<model>.+)_wrong_transparent(?P<judged>_judged)?", ("transparent_description",),
        _stored("ground_truth_mentioned"),
        "The seeing probe passes if the model's description of the scene mentions the object; "
        "the share that fails is the seeing-failure rate.",
        reply="transparent_description",
    ),
)  # fmt: skip


def _name_of(path: Path) -> tuple[_Probe, str, bool] | None:
    """The probe, the model, and whether this is its judged file."""
    for probe in _PROBES:
        if match := re.fullmatch(rf"{probe.file}\.(?i:json)", path.name):
            return probe, model_of(match["model"]), bool(match.groupdict().get("judged"))
    return None


def reads(path: Path) -> bool:
    return _name_of(path) is not None


def _is_judged(path: Path) -> bool:
    return bool((name := _name_of(path)) and name[2])


def claim(files: Sequence[Path]) -> Iterator[Source]:
    runs: dict[tuple[Path, _Probe, str], list[Path]] = defaultdict(list)
    for path in files:
        if name := _name_of(path):
            runs[path.parent, name[0], name[1]].append(path)
    for (_, probe, _), paths in runs.items():
        if any({"id", "ground_truth", *probe.fields} <= fields_of(path) for path in paths):
            yield Source(tuple(sorted(paths, key=lambda path: not _is_judged(path))))


def _key(record: Record) -> str | None:
    """An item can have several crops."""
    return id_of(record) and (trimmed(record.get("crop_file")) or id_of(record))


def read(source: Source) -> Parsed:
    name = _name_of(source.path)
    assert name
    probe, model, _ = name
    files = [loaded(path, f"Probe: {probe.condition}.", _key) for path in source.files]
    judged, raw = (merged(file for file in files if _is_judged(file.path) == wanted) for wanted in (True, False))
    run = RunInfo(model, probe.condition, role="probe", baseline=probe.baseline, note=probe.note)
    rows = {key: _row(probe, run, record) for key, record in (raw | judged).items()}
    if judged:
        graded, replies = ({key: row.get(probe.reply) for key, row in each.items()} for each in (judged, raw))
        check_verdicts(files[0], graded, replies)
    elif not probe.has_judged_file:
        unclear = (key for key, row in rows.items() if not row.scores and trimmed(row.reply))
        files[0].flag(unclear, "with no clear answer left unscored")
        wordy = (key for key, row in rows.items() if row.answer and len(re.findall(r"\w", row.reply or "")) > 1)
        files[0].flag(wordy, "with more than a letter as the reply, where the script may read the word 'a' as choice A")
    elif not _is_judged(source.path):
        files[0].problems.append("no judged file lies beside it, so its replies are unscored")
    return parsed(list(rows.values()), [file.report() for file in files])


def _row(probe: _Probe, run: RunInfo, record: Record) -> Row:
    name, crop = id_of(record), trimmed(record.get("crop_file"))
    pictures = (
        {probe.condition: f"{probe.pictures}/{name}.png"}
        if probe.pictures
        else pictures_under(probe.condition, name or "")
    )
    # A probe's prompt is not the item's question, so it stands with the reply.
    told = {"asked": trimmed(record.get("prompt")), "right choice": trimmed(record.get("correct_letter"))}
    return Row(
        name,
        run,
        repeat=crop,
        reply=text_of(record.get(probe.reply)) or "",
        answer=trimmed(record.get("parsed_letter")),
        steps=[Step("reply", label, text) for label, text in told.items() if text],
        scores=probe.scores(record),
        reference=trimmed(record.get("ground_truth")),
        pictures={crop_variant(crop): crop} if crop else pictures,
    )
