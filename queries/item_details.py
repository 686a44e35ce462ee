"""Everything known of a few items: what they ask and show, and what each run replied."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ..data.catalog import Run, Shape, Step
from ..data.study import Study
from .outcomes import outcomes
from .reviews.reviewed import metric_read, readable
from .reviews.subjects import Placed
from .scope import Scope


@dataclass(frozen=True)
class Picture:
    variant: str
    path: str
    shapes: list[Shape]


@dataclass(frozen=True)
class Item:
    item: int
    id: str
    question: str | None
    reference: str | None
    options: list[str] | None
    pictures: list[Picture] = field(default_factory=list)
    facets: dict[str, list[str]] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    response: int
    run: Run
    repeat: str | None
    rater: int | None
    score: float | None
    verdicts: dict[str, float]  # by judge
    measures: dict[str, float]
    question: str | None
    reply: str | None
    answer: str | None
    error: str | None
    steps: list[Step]
    carried: bool = False  # an upper bound did not retry the item, so this is the baseline's reply
    verdict: str = ""  # a person's own, right or wrong; `score` has it unless reviews are switched off
    label: str = ""  # from an audit
    tags: tuple[str, ...] = ()
    note: str = ""


def _rows(study: Study, query: str, **values: Any) -> list[Any]:
    with study.execute(query, values) as cursor:
        return cursor.fetchall()


def _said(review: Placed | None) -> str:
    return review.record.value if review else ""


def describe_items(study: Study, numbers: Sequence[int]) -> list[Item]:
    def rows(columns: str, table: str, order: str = "item") -> list[Any]:
        query = f"SELECT item, {columns} FROM {table} WHERE item IN (SELECT unnest($items::INTEGER[])) ORDER BY {order}"
        return _rows(study, query, items=list(numbers))

    items = {
        row[0]: Item(*row) for row in rows("id, question, reference, options", "items JOIN questions USING (item)")
    }
    for item, variant, path, shapes in rows("variant, path, shapes", "pictures", "position"):
        items[item].pictures.append(Picture(variant, path, msgspec.json.decode(shapes or "[]", type=list[Shape])))
    for item, facet, value in rows("facet, value", "facets", "rowid"):
        items[item].facets.setdefault(facet, []).append(value)
    for item, name, value in rows("name, value", "details", "rowid"):
        items[item].details[name] = value
    return [items[number] for number in numbers]


def item_number(study: Study, benchmark: str, name: str) -> int | None:
    rows = _rows(
        study, "SELECT item FROM items WHERE benchmark = $benchmark AND id = $id", benchmark=benchmark, id=name
    )
    return rows[0][0] if rows else None


def item_scores(scope: Scope, items: Sequence[int]) -> dict[tuple[int, int], float | None]:
    """The mean score by (item, run), None if unscored. A run that did not answer has no entry."""
    table = outcomes(scope.study, scope.selection)
    query = (
        f"SELECT item, run, avg(score) FROM {table.name} WHERE item IN (SELECT unnest($items::INTEGER[])) GROUP BY ALL"
    )
    return {(item, run): score for item, run, score in _rows(scope.study, query, items=list(items))}


def replies_to(scope: Scope, item: int) -> list[Reply]:
    """Of the scope's runs, in their order."""
    study, table = scope.study, outcomes(scope.study, scope.selection)
    query = f"""
        SELECT response, run, repeat, rater, score FROM {table.name}
        WHERE item = $item AND list_contains($runs::INTEGER[], run)
        ORDER BY list_position($runs::INTEGER[], run), rater, response"""
    rows = _rows(study, query, item=item, runs=[run.run for run in scope.runs])
    numbers = [row[0] for row in rows]
    among = "response IN (SELECT unnest($responses::BIGINT[]))"
    query = f"SELECT response, metric, judge, score FROM scores WHERE judge IS NOT NULL AND {among} ORDER BY judge"
    verdicts = _rows(study, query, responses=numbers) if any(run.judges for run in scope.runs) else []
    query = f"SELECT response, name, value FROM measures WHERE {among} ORDER BY name"
    measures = _rows(study, query, responses=numbers) if any(run.measures for run in scope.runs) else []
    query = f"SELECT response, run FROM responses WHERE {among}"
    owners = (
        dict(_rows(study, query, responses=numbers)) if any(run.role == "upper bound" for run in scope.runs) else {}
    )
    texts, reviews = study.replies(numbers), readable(study)
    replies: list[Reply] = []
    for response, number, repeat, rater, score in rows:
        run, text = study.runs[number], texts[response]
        metric = metric_read(run, scope.selection.metric)
        replies.append(
            Reply(
                *(response, run, repeat, rater, score),
                verdicts={judge: each for key, name, judge, each in verdicts if (key, name) == (response, metric)},
                measures={name: value for key, name, value in measures if key == response},
                **{name: text[name] for name in ("question", "reply", "answer", "error")},
                steps=msgspec.json.decode(text["steps"] or "[]", type=list[Step]),
                carried=owners.get(response, number) != number,
                verdict=_said(reviews.verdicts.get((response, metric))),
                label=_said(reviews.labels.get((response, metric))),
                tags=tuple(tag for key, tag in reviews.tags if key == response),
                note=_said(reviews.notes.get(response)),
            )
        )
    return replies
