"""Widgets for the options of exports. The venue and the face carry over from one export to the next."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import streamlit as st

from ...data.options import options_of, updated
from ...data.styling import LEAST_TEXT, VENUES, Paper

T = TypeVar("T")

_SHARED = options_of(Paper).keys() - {"title"}
_SHOWN = {"auto": "Auto", "show": "Show", "hide": "Hide"}


class Controls(Generic[T]):
    """Each widget sets the option of its name. `owner` keeps one figure's title and axis from the next figure."""

    def __init__(self, defaults: T, owner: str) -> None:
        self._defaults, self._owner = defaults, owner
        self._values: dict[str, Any] = {}

    def options(self) -> T:
        return updated(self._defaults, self._values)

    def ask(self, widget: Callable[..., Any], label: str, name: str, **more: Any) -> Any:
        default = getattr(self._defaults, name)
        value = self.keep(widget, label, name, list(default) if isinstance(default, tuple) else default, **more)
        self._values[name] = None if value == "" else value
        return value

    def keep(self, widget: Callable[..., Any], label: str, name: str, default: object, **more: Any) -> Any:
        """A widget whose value outlasts the dialog, and sets no option."""
        kept = st.session_state.setdefault("export-options", {})
        key = name if name in _SHARED else f"{self._owner}-{name}"
        value = kept.get(key, default)
        if isinstance(value, list) and not more.get("accept_new_options"):
            value = [each for each in value if each in more["options"]]
        # Set on every run: a dialog's widgets come and go, and would come back with their defaults.
        st.session_state[own := f"export-{self._owner}-{name}"] = value
        widget(label, key=own, on_change=lambda: kept.update({key: st.session_state[own]}), **more)
        return value

    def choose(self, label: str, name: str, choices: Mapping[Any, str], buttons: bool = True) -> Any:
        more = {"options": list(choices), "format_func": choices.__getitem__}
        if buttons:
            return self.ask(st.segmented_control, label, name, required=True, **more)
        return self.ask(st.selectbox, label, name, **more)

    def shown(self, label: str, name: str) -> None:
        self.choose(label, name, _SHOWN)

    def venue(self) -> Any:
        return self.choose("Venue", "venue", {name: each.title for name, each in VENUES.items()}, buttons=False)

    def paper(self) -> None:
        with st.container(horizontal=True):
            half = "Column" if VENUES[self.venue()].two_columns else "Half"
            self.choose("Width", "span", {"full": "Full", "column": half})
        with st.container(horizontal=True):
            self.choose("Face", "font", {"sans": "Sans", "serif": "Serif"})
            sizes = {"min_value": float(LEAST_TEXT), "max_value": 36.0, "step": 0.5, "format": "%.1f"}
            self.ask(st.number_input, "Text (pt)", "font_size", **sizes)
        self.ask(st.toggle, "Greyscale-safe", "greyscale")

    def custom_size(self) -> None:
        with st.container(horizontal=True):
            self.ask(st.text_input, "Custom width", "figure_width", placeholder="3.3in, 240pt")
            if hasattr(self._defaults, "figure_height"):
                self.ask(st.text_input, "Height", "figure_height", placeholder="as needed")
            self.ask(st.number_input, "PNG dpi", "dpi", min_value=50, max_value=1200, step=50)
