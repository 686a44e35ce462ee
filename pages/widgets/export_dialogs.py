"""The Export dialogs of charts, tables and chosen items."""

import dataclasses
import functools
from collections.abc import Sequence

import streamlit as st

from ...data.errors import EvalsightError
from ...data.result import Result, Table
from ...data.styling import MEDIA_TYPES, QUALITATIVE, FigureStyle, ItemsStyle, Paper, TableStyle
from ...figures.drawing import views_of
from ...figures.paper.captions import slug, stem
from ...figures.paper.export import Figure, figure_of, has_axis
from ...figures.paper.grids import Grid
from ...figures.paper.latex import figure_latex, latex_notes
from ...figures.paper.naming import distinct_display
from ...figures.paper.printed import printed
from ...figures.paper.qualitative import qualitative_figure
from ...figures.paper.report import table_html
from ...figures.pictures import data_address
from ...figures.tables import is_interval, shown_columns, to_csv
from ...queries import analysis_named
from ...queries.levels import LEVELS
from .downloads import download
from .naming import naming_editor
from .style_controls import Controls
from .text import notice, run_script, say, tag
from .view import View

_PREVIEW_WIDTH = 760  # pixels, at most
_MOST_ZOOM = 2.2  # pixels a point


def _current(view: View, result: Result) -> Result:
    """With the names and the order of groups as they are now: the dialog can change them."""
    if distinct_display(view.study) == view.look.display:
        return result
    origin = result.origin
    return analysis_named(origin.name)(view.study, origin.selection, **vars(origin.options))


@st.dialog("Export figure", width="large", on_dismiss="rerun")
def chart_dialog(view: View, result: Result, chart: str | None, part: str | None) -> None:
    views = list(views_of(result.origin.name))
    controls = Controls(
        FigureStyle(view=chart or views[0]), f"{result.origin.name}-{result.origin.selection.by}-{chart}"
    )
    left, right = st.columns([4, 7], gap="medium")
    page, marks, names = left.tabs(["Page", "Axis and marks", "Names and order"])
    with page:
        if views[0] == "auto":
            forms = {name: "Best fit" if name == "auto" else name.capitalize() for name in views}
            controls.choose("Form", "view", forms)
        controls.paper()
        controls.ask(st.text_input, "Title", "title", placeholder="none")
        controls.custom_size()
    with names:
        naming_editor(view.study)
    try:
        result = _current(view, result)
        with marks:
            _mark_controls(controls, view, result)
        style = controls.options()
        style = dataclasses.replace(style, view=None) if style.view == views[0] else style
        with right:
            figure, name = figure_of(view.study, result, style), stem(result.origin, style.view)
            _preview(figure, style, name, result.part(part), result.full_method)
    except EvalsightError as error:
        with right:
            notice("This figure cannot be drawn", str(error))


def _mark_controls(controls: Controls[FigureStyle], view: View, result: Result) -> None:
    controls.shown("Value labels", "value_labels")
    controls.shown("Significance marks", "significance")
    if not has_axis(view.study, result, controls.options()):
        say("This form has no axis of values, and so no range and no reference lines.", "es-note")
        return
    with st.container(horizontal=True):
        controls.ask(st.number_input, "Axis from", "axis_min", value=None, placeholder="auto", format="%g", step=1.0)
        controls.ask(st.number_input, "Axis to", "axis_max", value=None, placeholder="auto", format="%g", step=1.0)
    hint = "Choose, or type one such as chance=25"
    lines = {"options": list(LEVELS), "accept_new_options": True, "placeholder": hint}
    controls.ask(st.multiselect, "Reference lines", "line", **lines)


def _preview(figure: Figure, paper: Paper, name: str, data: Table | None = None, method: str = "") -> None:
    """The picture comes from the same drawing as the files."""
    sheet = figure.sheet
    with st.container(horizontal=True, gap="xsmall"):
        for suffix in MEDIA_TYPES:
            build = functools.partial(sheet.file, suffix, paper.dpi)
            kind = "primary" if suffix == "pdf" else "secondary"
            download(suffix.upper(), build, f"{name}.{suffix}", f"export-{suffix}", kind)
        if data is not None:
            download("Data as CSV", lambda: to_csv(data.frame), f"{name}.csv", "export-csv")
    zoom = min(_PREVIEW_WIDTH / sheet.width, _MOST_ZOOM)
    address = data_address(sheet.file("png", round(72 * zoom * (2 if sheet.height < 1500 else 1))), "png")
    st.html(tag("div", "es-preview", inner=tag("img", "", src=address, width=round(sheet.width * zoom), alt="Preview")))
    size = f"{sheet.width:g} × {sheet.height:.0f} pt ({sheet.width / 72:.2f} × {sheet.height / 72:.2f} in)"
    say(f"{size}, with text of {paper.font_size:g} pt.", "es-note")
    _warn(sheet.notes)
    command = f"{figure.command} -o {name}.pdf"
    latex = figure_latex(f"{name}.pdf", figure.caption, name, paper, command)
    _texts({"Caption": figure.caption, "LaTeX": latex, "Command": command, "Full method": method})


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        say(note, "es-text es-error")


def _texts(texts: dict[str, str]) -> None:
    texts = {name: text for name, text in texts.items() if text}
    for place, (name, text) in zip(st.tabs(list(texts)), texts.items(), strict=True):
        long = len(text) > 1500
        language = "latex" if name == "LaTeX" else None
        place.code(text, language, wrap_lines=not long, height=420 if long else "content")
    run_script("downloads.js")


@st.dialog("Export table", width="large", on_dismiss="rerun")
def table_dialog(view: View, result: Result, part: str | None) -> None:
    controls = Controls(TableStyle(), "table")
    left, right = st.columns([4, 7], gap="medium")
    layout, names = left.tabs(["Layout", "Names and order"])
    with layout:
        controls.venue()
    with names:
        naming_editor(view.study)
    with right:
        try:
            result = _current(view, result)
            table, name = printed(view.study, result, controls.options(), part), stem(result.origin, part)
            with layout:
                _table_controls(controls, table.grid, result.part(part))
            if controls.options() != table.style:
                table = printed(view.study, result, controls.options(), part)
        except EvalsightError as error:
            notice("This table cannot be written", str(error))
            return
        latex, markdown = table.text("latex"), table.text("markdown")
        with st.container(horizontal=True, gap="xsmall"):
            download("LaTeX", lambda: latex, f"{name}.tex", "export-tex", "primary")
            download("Markdown", lambda: markdown, f"{name}.md", "export-md")
            download("CSV", lambda: to_csv(result.part(part).frame), f"{name}.csv", "export-csv")
        st.html(tag("div", "es-preview es-paper", inner=table_html(table.grid)))
        _warn(latex_notes(latex))
        command = f"{table.command} --format latex"
        texts = {"Caption": table.grid.caption, "LaTeX": latex, "Markdown": markdown, "Command": command}
        _texts(texts | {"Full method": result.full_method})


def _table_controls(controls: Controls[TableStyle], usual: Grid, table: Table) -> None:
    """Only those that change this table."""
    if usual.wide:
        controls.ask(st.toggle, "A row for each model and group", "long")
    if any(map(is_interval, shown_columns(table))):
        controls.ask(st.toggle, "Leave out intervals", "no_intervals")
    if usual.marked:
        controls.ask(st.toggle, "Do not mark the best", "no_marks")


@st.dialog("Qualitative figure", width="large", on_dismiss="rerun")
def items_dialog(view: View, ids: Sequence[str], variants: Sequence[str], pinned: Sequence[str]) -> None:
    controls = Controls(ItemsStyle(item=tuple(ids)), f"{QUALITATIVE}-{view.benchmark}")
    left, right = st.columns([4, 7], gap="medium")
    page, content, names = left.tabs(["Page", "Content", "Names and order"])
    with page:
        controls.paper()
        controls.ask(st.text_input, "Title", "title", placeholder="none")
        controls.custom_size()
    with content:
        known = view.study.display.ordered(run.model for run in view.scope.runs)
        choices = {"options": known, "format_func": view.study.display.name, "placeholder": f"All {len(known)}"}
        models = controls.keep(st.multiselect, "Models", "models", list(dict.fromkeys(pinned)), **choices)
        controls.ask(
            st.number_input, "Items side by side", "across", value=None, min_value=1, placeholder="as many as fit"
        )
        controls.ask(st.number_input, "Lines of one reply, at most", "lines", min_value=1)
        if len(variants) > 1:
            controls.ask(st.selectbox, "Picture", "picture", options=variants, index=None, placeholder="the first")
    with names:
        naming_editor(view.study)
    with right:
        try:
            style, selection = controls.options(), view.narrowed(model=models or None).selection
            name = slug(QUALITATIVE, "simulated" * view.study.simulated(view.benchmark))
            _preview(qualitative_figure(view.study, selection, style), style, name)
        except EvalsightError as error:
            notice("This figure cannot be drawn", str(error))
