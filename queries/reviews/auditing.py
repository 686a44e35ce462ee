"""The random samples of a judge audit: drawing them, and how far they are labelled."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.catalog import Run
from ...data.review_log import Sample, fingerprint
from ...data.reviews import new_id
from ...data.selection import Selection
from ...data.study import Study
from ..outcomes import outcomes
from ..scope import Scope
from .reviewed import metric_read, reviewed, without_verdicts
from .subjects import Placed, reply_subjects


@dataclass(frozen=True)
class Drawn:
    rows: pd.DataFrame  # response, place (in its run's order of drawing), label (right, wrong, unsure or NULL)
    void: list[Run]  # their replies have changed since a sample was drawn, and none was drawn since


def can_audit(run: Run) -> bool:
    """A probe's reference is not the item's, and an upper bound's scores are not verdicts on its own replies."""
    return (run.has_replies or run.has_steps) and bool(run.metrics) and run.role not in ("probe", "upper bound")


def as_judged(scope: Scope) -> Scope:
    """The runs that can be audited, with the judges' own verdicts."""
    unreviewed = scope.narrowed(apply_reviews=without_verdicts(scope.selection))
    return unreviewed.of_runs(filter(can_audit, scope.runs))


def _population(study: Study, metric: str | None) -> str:
    """Every reply that some scoring rule scores. A random sample of these is also one of each filtered part of them."""
    table = outcomes(study, Selection(metric=metric, errors="wrong", apply_reviews="none"))
    return f"(FROM {table.name} WHERE score IS NOT NULL)"


def _sizes(study: Study, metric: str | None) -> dict[int, int]:
    query = "SELECT run, count(*) AS n FROM {} GROUP BY run"
    found = study.lasting.get(("audit sizes", metric), lambda: study.sql(query.format(_population(study, metric))))
    return dict(zip(found["run"].tolist(), found["n"].tolist(), strict=True))


def drawn(study: Study, metric: str | None) -> Drawn:
    """A sample of a run that has since changed is void as a whole: the replies that stayed the same are not random."""
    state = reviewed(study)
    samples = defaultdict[tuple[int, Sample], list[Placed]](list)
    for each in state.history:
        if each.record.sample and each.run is not None:
            run = study.runs[each.run]
            if metric_read(run, each.record.metric) == metric_read(run, metric):
                samples[each.run, each.record.sample].append(each)
    sizes = _sizes(study, metric) if samples else {}
    valid = defaultdict[int, dict[int | None, None]](dict)
    for (run, sample), members in samples.items():
        if sample.population == sizes.get(run) and not any(each.stale for each in members):
            valid[run] |= dict.fromkeys(each.response for each in members)
    labels: dict[Any, str] = {key: each.record.value for key, each in state.labels.items()}
    rows = [
        (response, place, labels.get((response, metric_read(study.runs[run], metric))))
        for run, responses in valid.items()
        for place, response in enumerate(responses)
    ]
    frame = pd.DataFrame(rows, columns=["response", "place", "label"])
    void = [study.runs[run] for run in dict.fromkeys(run for run, _ in samples) if run not in valid]
    return Drawn(frame.astype({"response": "int64", "place": "int64", "label": "string"}), void)


def draw_sample(scope: Scope, size: int, seed: int = 0) -> None:
    """`size` more replies of each run, from all its items whatever the filters. One seed gives runs the same items."""
    study, metric = scope.study, scope.selection.metric
    sizes = _sizes(study, metric)
    query = f"""
        SELECT response FROM {_population(study, metric)} JOIN items USING (item)
        WHERE run = $run AND response NOT IN (SELECT response FROM earlier)
        ORDER BY md5(concat_ws(' ', $seed::BIGINT, id, repeat, rater)), response
        LIMIT $size"""
    earlier = drawn(study, metric).rows
    for run in filter(can_audit, scope.runs):
        responses = study.sql(query, run=run.run, seed=seed, size=size, earlier=earlier)["response"].tolist()
        about = {
            "kind": "draw",
            "metric": metric_read(run, metric),
            "sample": Sample(new_id(), seed, sizes.get(run.run, 0)),
        }
        # The files of one run may lie in several folders, and the records must keep their order.
        for file, own in itertools.groupby(reply_subjects(study, responses), lambda pair: pair[0]):
            study.reviews.add(file, *(about | {"on": subject} for _, subject in own))


def sampled(scope: Scope) -> pd.DataFrame:
    """The drawn replies that the scope scores: the columns of `grouped`, id, place, label and `counts`.

    Labels count up to the first reply that has none, so that choosing which to label cannot bias them.
    """
    return scope.sql(
        """
        SELECT grouped.*, id, place, label,
               bool_and(label IS NOT NULL) OVER (PARTITION BY run, panel, grp ORDER BY place) AS counts
        FROM grouped JOIN drawn USING (response) JOIN items USING (item)
        WHERE score IS NOT NULL
        ORDER BY run, panel, grp, place""",
        drawn=drawn(scope.study, scope.selection.metric).rows,
    )


def to_label(rows: pd.DataFrame) -> pd.DataFrame:
    """Those of `sampled` that wait, with the runs shuffled at every place so that the order gives no model away."""
    waiting = rows[rows["label"].isna()].drop_duplicates("response")
    return waiting.assign(shuffled=[fingerprint(str(each)) for each in waiting["response"]]).sort_values(
        ["place", "shuffled"]
    )
