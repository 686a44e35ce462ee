"""What the reviews say of a study now: the last word on each reply and item."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ...data.catalog import Run
from ...data.errors import EvalsightError
from ...data.selection import Applied, Selection
from ...data.study import Study
from .subjects import Placed, place


@dataclass(frozen=True)
class Reviewed:
    """Replies are keyed by response, and a metric by its name: None only in a run that has none."""

    verdicts: dict[tuple[int, str | None], Placed] = field(default_factory=dict)
    labels: dict[tuple[int, str | None], Placed] = field(default_factory=dict)
    excluded: dict[int, Placed] = field(default_factory=dict)  # by item
    tags: dict[tuple[int, str], Placed] = field(default_factory=dict)
    notes: dict[int, Placed] = field(default_factory=dict)
    stale: list[Placed] = field(default_factory=list)
    history: list[Placed] = field(default_factory=list)  # every record that stands, oldest first

    def tag_counts(self, runs: Collection[int], items: Collection[int] | None = None) -> Counter[str]:
        """The number of items on which a reply of these runs has each tag."""
        own = ((tag, each) for (_, tag), each in self.tags.items() if each.run in runs)
        pairs = {(tag, each.item) for tag, each in own if items is None or each.item in items}
        return Counter(sorted(tag for tag, _ in pairs))


def metric_read(run: Run, metric: str | None) -> str | None:
    return metric or (*run.metrics, None)[0]


def reviewed(study: Study) -> Reviewed:
    with study.reviews.held():
        now = study.reviews.now
        if now.problem:
            raise EvalsightError(f"{now.problem} With --apply-reviews none, results are shown without them.")
        return study.memo.get(
            "reviewed", lambda: _last_words(study, place(study, now.standing) if now.standing else [])
        )


def readable(study: Study) -> Reviewed:
    """For what only shows reviews, and can do without them."""
    return Reviewed() if study.reviews.now.problem else reviewed(study)


def without_verdicts(selection: Selection) -> Applied:
    """For `apply_reviews`, to see what the judges said."""
    return "exclusions" if selection.apply_reviews in ("all", "exclusions") else "none"


def without_exclusions(selection: Selection) -> Applied:
    return "verdicts" if selection.apply_reviews in ("all", "verdicts") else "none"


def _applied(study: Study, selection: Selection, kind: str) -> Reviewed:
    return reviewed(study) if selection.apply_reviews in ("all", kind) else Reviewed()


def exclusions(study: Study, selection: Selection) -> list[int]:
    """The items that reviews leave out."""
    return sorted(_applied(study, selection, "exclusions").excluded)


def overrides(study: Study, selection: Selection) -> dict[int, float]:
    """The scores that reviews set, by response. A verdict holds for the metric under which it was given."""
    return {
        response: float(each.record.value == "right")
        for (response, metric), each in _applied(study, selection, "verdicts").verdicts.items()
        if each.run is not None and metric == metric_read(study.runs[each.run], selection.metric)
    }


def _last_words(study: Study, history: list[Placed]) -> Reviewed:
    state = Reviewed(history=history)
    stale: dict[object, Placed] = {}
    table: dict[Any, Placed]
    for each in history:
        record = each.record
        tag = record.value if record.kind in ("tag", "untag") else None
        metric = record.metric if each.run is None else metric_read(study.runs[each.run], record.metric)
        if record.kind == "draw":
            continue
        if each.stale:
            table, key = stale, (record.on, tag or record.kind, metric)
        else:
            table, key = {
                "verdict": (state.verdicts, (each.response, metric)),
                "label": (state.labels, (each.response, metric)),
                "exclude": (state.excluded, each.item),
                "note": (state.notes, each.response),
            }.get(record.kind, (state.tags, (each.response, tag)))
        table.pop(key, None)
        if record.value and record.kind != "untag":
            table[key] = each
    # Reviewing the changed reply or item again settles what had gone stale.
    again = {(each.run, each.item, each.record.on and each.record.on.repeat): each for each in history if _is_new(each)}
    for each in stale.values():
        later = again.get((each.run, each.item, each.record.on and each.record.on.repeat))
        if not (later and later.record.kind == each.record.kind and later.record.time > each.record.time):
            state.stale.append(each)
    return state


def _is_new(each: Placed) -> bool:
    return not each.stale and each.record.kind in ("verdict", "exclude")
