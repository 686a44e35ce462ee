"""Which runs call tools, and which tools each response called."""

from ..data.catalog import Run
from ..data.study import Derived, Study
from .needs import runs_of

FINAL = ("final_answer", "submit")  # tools that only hand in the answer
# Where a file keeps a count and no trace.
COUNTS = ("tool_calls", "n_tool_calls", "num_tool_calls", "tool_call_count")

_STEPS = '[{"kind": "VARCHAR", "name": "VARCHAR", "data": {"skipped": "VARCHAR"}}]'


def tool_calls(study: Study) -> Derived:
    """(response, run, tool, executed), a row for each call."""
    return study.derive(
        "tool calls",
        f"""
        SELECT response, run, step.name AS tool,
               step.data.skipped IS DISTINCT FROM 'true' AND NOT list_contains($final, step.name) AS executed
        FROM (
            SELECT response, unnest(from_json(steps, '{_STEPS}')) AS step
            FROM replies
            WHERE contains(steps, '"kind":"tool"')
        ) JOIN responses USING (response)
        WHERE step.kind = 'tool'
        """,
        final=list(FINAL),
    )


def counted_by_item(study: Study, run: Run) -> bool:
    """A lone run's numeric columns are facets, since no other run shows that they belong to the response."""
    facets = study.facets(run.benchmark)
    if not any(name in facets and facets[name].numeric for name in COUNTS):
        return False
    return len(runs_of(study, run.benchmark)) == 1


def uses_tools(study: Study, run: Run) -> bool:
    return any(name in COUNTS for name in run.measures) or counted_by_item(study, run) or run.has_tool_calls
