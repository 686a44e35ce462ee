"""Names, order and colours; the report; and every figure and table at once."""

import dataclasses

import streamlit as st

from ..data.result import Origin
from ..data.selection import Selection
from ..data.styling import Paper
from ..data.wording import count
from ..figures.paper.bundle import bundle, zipped
from ..figures.paper.captions import command, slug
from ..figures.paper.contents import analyses_for, chapters
from ..figures.paper.report import report
from ..queries import accuracy
from .widgets import state
from .widgets.downloads import download
from .widgets.naming import naming_editor
from .widgets.results import show_chart
from .widgets.style_controls import Controls
from .widgets.text import say
from .widgets.view import View


def show(view: View) -> None:
    study = view.study
    offered = count(len(analyses_for(study, view.benchmark)), "analysis", "analyses")
    say(
        f"{study.display.name(view.benchmark)} can fill {offered}, to send as one report or to put in a paper.",
        "es-finding",
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.header("Report, figures and tables")
        _files(view)
    with right:
        st.header("Names, order and colours")
        say("They hold on every page and in every export. Once they are saved, the command line uses them.", "es-note")
        naming_editor(study)
    if not (result := accuracy(study, view.selection)).table.empty:
        show_chart(view, result)


def _files(view: View) -> None:
    study = view.study
    # The sidebar opens on the baselines; a report should not lose the other conditions to that.
    selection = view.selection if state.get_all("condition") else dataclasses.replace(view.selection, condition=())
    if len(study.benchmarks) > 1 and state.switch("Every benchmark, without the sidebar's filters", "everything"):
        selection = Selection(empty=selection.empty, errors=selection.errors, correction=selection.correction)
    controls = Controls(Paper(), "publish")
    controls.paper()
    paper, simulated = controls.options(), "simulated" * study.simulated(*selection.benchmark)

    def page() -> str:
        with study.reviews.held():
            return report(study, chapters(study, selection, paper), paper)

    def archive() -> bytes:
        with study.reviews.held():
            return zipped(bundle(chapters(study, selection, paper, every_view=True), paper))

    with st.container(horizontal=True):
        download("Report", page, f"{slug('report', simulated)}.html", "publish-report", "primary")
        download("All figures and tables", archive, f"{slug('figures', simulated)}.zip", "publish-zip")
    say(
        "The report is one HTML file that opens offline; it holds example items, with their pictures and replies. "
        "The zip holds PDF, PNG, LaTeX, Markdown and CSV. Each takes several seconds.",
        "es-note",
    )
    origin = Origin.of(study, selection)
    with st.expander("From the command line"):
        for verb, output in (("report", "report.html"), ("bundle", "paper/results")):
            st.code(command(study, origin, verb, paper, "-o", output), language=None, wrap_lines=True)
