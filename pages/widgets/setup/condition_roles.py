"""What each condition is for, and what it is compared with."""

from typing import Any, get_args

import streamlit as st

from ....data.catalog import Role
from ....data.config import ConditionSettings
from ..saving import save
from ..text import say
from ..view import Desk, View

_WIDTHS = (3, 2, 2, 1.3)


def condition_roles(view: View, desk: Desk) -> None:
    runs = {run.condition: run for run in view.all_runs}
    if len(runs) < 2:
        say("This benchmark has one condition. To give a file another, set the file up and name its condition.")
        return
    say(
        "Pages open on the baselines, and each other condition is compared with its own baseline. Probes never feed "
        "item difficulty. Severity puts the levels of one disturbance in order.",
        "es-note",
    )
    for place, title in zip(st.columns(_WIDTHS), ("Condition", "Role", "Baseline", "Severity"), strict=True):
        with place:
            say(title, "es-label")
    changed: dict[str, dict[str, Any]] = {}
    for name, run in runs.items():
        label, role, baseline, severity = st.columns(_WIDTHS, vertical_alignment="center")
        with label:
            say(name)
        key = f"{view.benchmark}-{name}-{run.role}-{run.baseline}-{run.severity}"
        hidden: dict[str, Any] = {"label_visibility": "collapsed"}
        roles, others = get_args(Role), [each for each in runs if each != name]
        given: dict[str, Any] = {
            "role": role.selectbox("Role", roles, roles.index(run.role), key=f"role-{key}", **hidden)
        }
        own = given["role"] == "baseline"
        index = others.index(run.baseline) if run.baseline in others and not own else None
        hint = "None" if own else "The only baseline"
        chosen = baseline.selectbox(
            "Baseline", others, index, key=f"baseline-{own}-{key}", disabled=own, placeholder=hint, **hidden
        )
        given["baseline"] = None if own else chosen
        given["severity"] = severity.number_input(
            "Severity", value=run.severity, step=0.1, format="%g", key=f"severity-{key}", **hidden
        )
        if given != {field: getattr(run, field) for field in given}:
            changed[name] = given
    if st.button("Save", type="primary", disabled=not changed):
        save(desk, "conditions", lambda: {name: ConditionSettings(**given) for name, given in changed.items()})
