"""What a Result must say of the reviews behind it."""

import dataclasses
from typing import TYPE_CHECKING

from ...data.result import Counts
from ...data.wording import count
from .reviewed import exclusions, overrides, reviewed

if TYPE_CHECKING:
    from ..scope import Scope


def plus_reviews(scope: "Scope", counts: Counts) -> Counts:
    study, selection = scope.study, scope.selection
    if given := overrides(study, selection):
        query = "SELECT count(DISTINCT response) FROM picked WHERE response IN (SELECT unnest($given::BIGINT[]))"
        counts = dataclasses.replace(counts, overridden=int(scope.sql(query, given=list(given)).to_numpy().item()))
    if excluded := exclusions(study, selection):
        whole = scope.narrowed(apply_reviews="none").of_runs(scope.runs)
        query = """
            SELECT count(DISTINCT item) FROM responses SEMI JOIN picked_items USING (item)
            WHERE item IN (SELECT unnest($excluded::INTEGER[])) AND list_contains($runs::INTEGER[], run)"""
        counts = dataclasses.replace(counts, excluded=int(whole.sql(query, excluded=excluded).to_numpy().item()))
    return counts


def review_notes(scope: "Scope") -> list[str]:
    """Of the reviews that would have changed a number, those that could not be applied."""
    if scope.selection.apply_reviews == "none":
        return []
    runs, benchmarks = {None, *(run.run for run in scope.runs)}, {None, *scope.benchmarks}
    lost = sum(
        each.record.kind in ("verdict", "exclude") and each.run in runs and each.benchmark in benchmarks
        for each in reviewed(scope.study).stale
    )
    stale = [f"Not applied, since the results have changed: {count(lost, 'review')}."] * bool(lost)
    reviews = scope.study.reviews
    missing = (
        [f"No reviews: there is no file {reviews.named.name}."] if reviews.named and not reviews.now.version else []
    )
    return [*stale, *missing, *reviews.now.damage]
