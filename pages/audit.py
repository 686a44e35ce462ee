"""Label a random sample blind, and see the accuracy corrected for the judge's errors."""

from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import run_key
from ..data.wording import count, listing
from ..queries import audit
from ..queries.item_details import describe_items, replies_to
from ..queries.outcomes import PASS_MARK
from ..queries.reviews import reviewing
from ..queries.reviews.auditing import as_judged, draw_sample, drawn, sampled, to_label
from ..queries.scope import Scope
from .widgets import state
from .widgets.browsing.item_view import maths_switch, question_and_pictures
from .widgets.browsing.reply_cards import blind_card
from .widgets.browsing.review_bar import Action, Event, Target, review_bar, why_locked
from .widgets.results import show_chart, show_finding, show_table
from .widgets.text import notice, plain, say
from .widgets.view import View

_SIZE, _MOST = 50, 1000
_MOST_RUNS = 5  # that are chosen unasked


def show(view: View) -> None:
    scope = as_judged(view.scope)
    if not scope.runs:
        notice("Nothing to audit", "An audit needs a run whose file keeps both the replies and their verdicts.")
        return
    sample = sampled(scope)
    waiting = to_label(sample)
    if state.get("labelling") and not waiting.empty:
        _label(view, scope, waiting, len(sample))
        return
    if state.get("labelling"):
        state.put(labelling=None)
    if sample.empty:
        say("How often is the judge wrong? Label a random sample of replies to find out.", "es-finding")
        say(
            "You see the question, the reference and a reply, but neither the verdict nor the model. From your labels "
            "come each judge's sensitivity and specificity, and an accuracy corrected for its errors.",
            "es-note",
        )
    if void := [view.study.label(run) for run in drawn(view.study, view.selection.metric).void if run in scope.runs]:
        notice("Draw again", f"The replies of {listing(void)} have changed. Labels of unchanged replies are kept.")
    if sample["counts"].any():
        show_finding(audit(view.study, view.selection))
    _controls(view, scope, sample, len(waiting))
    if sample["counts"].any():
        _results(view, sample)


def _controls(view: View, scope: Scope, sample: pd.DataFrame, waiting: int) -> None:
    if locked := why_locked(view):
        notice("Labelling is off", locked)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if waiting:
            label = f"Label {count(waiting, 'reply', 'replies')}"
            st.button(label, icon=":material/fact_check:", type="primary", on_click=state.put, kwargs={"labelling": 1})
        if sample.empty:
            with st.container(border=True, width=560):
                _draw(view, scope, sample)
            return
        with st.popover("Draw more", icon=":material/casino:"):
            _draw(view, scope, sample)
        if last := reviewing.last_label(view.study, (run.run for run in scope.runs)):
            st.button("Undo the last label", type="tertiary", on_click=reviewing.undo, args=(view.study, last))


def _draw(view: View, scope: Scope, sample: pd.DataFrame) -> None:
    choices = view.run_choices(scope.runs)
    models = [run for run in scope.runs if not run.human] or scope.runs
    default = [run for run in models if run.run not in set(sample["run"])] or models
    default = default if len(default) <= _MOST_RUNS else []
    keys = st.multiselect("Runs", list(choices), [run.key for run in default], format_func=choices.__getitem__)
    size = st.number_input("Replies of each run", 1, _MOST, _SIZE, 10)
    say(
        "Each run is corrected by its own labels. Replies are drawn from all its items, whatever the filters.",
        "es-note",
    )
    if st.button(
        plain(f"Draw {count(size * len(keys), 'reply', 'replies')}"), "draw", type="primary", disabled=not keys
    ):
        draw_sample(scope.of_runs(run for run in scope.runs if run.key in keys), size)
        state.put(labelling=1)
        st.rerun()


def _label(view: View, scope: Scope, waiting: pd.DataFrame, total: int) -> None:
    study, row = view.study, waiting.iloc[0]
    run, runs = study.runs[row["run"]], [run.run for run in scope.runs]
    (item,) = describe_items(study, [int(row["item"])])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Stop for now", icon=":material/pause:", shortcut="Esc", on_click=state.put, kwargs={"labelling": None}
        )
        st.progress(1 - len(waiting) / total, f"{total - len(waiting):,} of {total:,} labelled")
        maths = maths_switch(item)
    reply = next(each for each in replies_to(scope.of_runs([run]), item.item) if each.response == row["response"])
    question_and_pictures(view, item, run, maths)
    blind_card(reply, maths)

    def save(event: Event) -> None:
        if event.action in ("right", "wrong", "unsure"):
            reviewing.set_label(study, int(event.response), event.action, view.selection.metric)
        else:
            reviewing.undo(study, reviewing.last_label(study, runs))

    actions = [
        Action("right", "✓ Right", "r"),
        Action("wrong", "✗ Wrong", "w"),
        Action("unsure", "Can't tell", "s"),
        Action("undo", "Undo", "u", len(waiting) == total),
    ]
    review_bar(view, item.item, [Target(str(reply.response))], actions, save, heading="Is this reply right?")


def _results(view: View, sample: pd.DataFrame) -> None:
    def disagreements(row: pd.Series) -> dict[str, Any]:
        """Or the whole sample, where there are none."""
        key = run_key(row["model"], row["condition"])
        own = sample[sample["counts"] & (sample["run"] == next(run.run for run in view.all_runs if run.key == key))]
        differing = own[(own["label"] != "unsure") & ((own["label"] == "right") != (own["score"] >= PASS_MARK))]
        return {"pin": key, "id": list(dict.fromkeys((own if differing.empty else differing)["id"]))}

    result = audit(view.study, view.selection)
    show_chart(view, result, link=disagreements)
    show_table(view, result, link=disagreements)
    say(result.part("judges").title, "es-title")
    show_table(view, result, "judges", link=None)
