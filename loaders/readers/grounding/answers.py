"""Each benchmark's own reading of a reply. Published figures rest on these, so they keep their quirks."""

import re
from pathlib import Path

from ....data.catalog import BASE
from ....data.interventions import CLEAN, intervention
from ... import rules
from ...source import RunInfo

OTHER, UNKNOWN = "other", "unknown"
_CLEAN_NAMES = ("clean", "normal", "original")  # base may be part of a model's name


def pope_answer(reply: str) -> str:
    """No if the first sentence holds No, no or not; anything else is yes, even an empty reply."""
    words = reply.partition(".")[0].replace(",", "").split(" ")
    return "no" if {"No", "no", "not"} & set(words) else "yes"


def three_way_answer(reply: str) -> str:
    if re.match(r"(?i)\W*unknown\b", reply):
        return UNKNOWN
    return rules.yes_no(reply) or (UNKNOWN if re.search(r"(?i)\bunknown\b", reply) else OTHER)


def is_clean(condition: str) -> bool:
    return bool((done := intervention(condition)) and done.harmless)


def run_at(place: Path, note: str) -> RunInfo:
    """The run of a file, without its suffix, or of a folder: m_blur_0.5, blur_0.5/m and m/blur_0.5 are all m's."""

    def is_condition(name: str) -> bool:
        done = intervention(name)
        return bool(done and (done.kind != CLEAN or name.lower() in _CLEAN_NAMES))

    name, folder = place.name, place.parent.name
    cuts = [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"[-_ ]+", name) if gap.start()]
    readings = [*reversed(cuts), (folder, name), (name, folder)]
    model, condition = next((each for each in readings if is_condition(each[1])), (name, BASE))
    return RunInfo(model, condition, note=note)


def run_under(condition: str, others: list[str], model: str, benchmark: str | None, note: str = "") -> RunInfo:
    """A run with the role and severity that its condition's name gives. `others` are the file's conditions."""
    done = intervention(condition)
    if done and done.harmless:
        return RunInfo(model, condition, benchmark, "baseline", None, done.severity, note=note)
    clean = {name: each.kind for name in others if (each := intervention(name)) and each.harmless}
    baseline = next((name for name, kind in clean.items() if done and kind == done.kind), next(iter(clean), None))
    role = "intervention" if done or baseline else None
    return RunInfo(model, condition, benchmark, role, baseline, done.severity if done else None, note=note)
