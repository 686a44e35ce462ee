"""Each benchmark's own reading of a reply. Published figures rest on these, so they keep their quirks."""

import re

from ....data.interventions import intervention
from ... import rules
from ...source import RunInfo

OTHER, UNKNOWN = "other", "unknown"


def pope_answer(reply: str) -> str:
    """No if the first sentence holds No, no or not; anything else is yes, even an empty reply."""
    words = reply.partition(".")[0].replace(",", "").split(" ")
    return "no" if {"No", "no", "not"} & set(words) else "yes"


def mme_answer(reply: str) -> str:
    start = reply.lower()[:4]
    return "yes" if "yes" in start else "no" if "no" in start else OTHER


def three_way_answer(reply: str) -> str:
    if re.match(r"(?i)\W*unknown\b", reply):
        return UNKNOWN
    return rules.yes_no(reply) or (UNKNOWN if re.search(r"(?i)\bunknown\b", reply) else OTHER)


def is_clean(condition: str) -> bool:
    return bool((done := intervention(condition)) and done.harmless)


def run_under(condition: str, others: list[str], model: str, benchmark: str | None, note: str = "") -> RunInfo:
    """A run with the role and severity that its condition's name gives. `others` are the file's conditions."""
    done = intervention(condition)
    if done and done.harmless:
        return RunInfo(model, condition, benchmark, "baseline", None, done.severity, note=note)
    clean = {name: each.kind for name in others if (each := intervention(name)) and each.harmless}
    baseline = next((name for name, kind in clean.items() if done and kind == done.kind), next(iter(clean), None))
    role = "intervention" if done or baseline else None
    return RunInfo(model, condition, benchmark, role, baseline, done.severity if done else None, note=note)
