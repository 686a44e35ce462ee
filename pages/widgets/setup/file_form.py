"""The widgets for one entry of [files]. A blank one leaves its setting alone, and shows what holds meanwhile."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from msgspec.structs import asdict

from ....data.catalog import Run
from ....data.config import Columns, FileSettings
from ....data.wording import count, listing
from ....loaders.cache import digest
from ....loaders.finding import absolute
from ....loaders.frames import reader_of
from ....loaders.loading import Survey
from ....loaders.plain.preview import Preview
from ....loaders.rules import RULES
from ..text import plain, say

_MAIN_ROLES = ("id", "reply", "score", "reference", "question", "category", "picture", "model")
_OTHER_ROLES = tuple(role for role in Columns.__struct_fields__ if role not in _MAIN_ROLES)
_LABELS = {"score": "Verdict or score", "answer": "Extracted answer", "models": "A score column for each model"}
_NONE = {"": "(none)"}
_ACROSS = 4


def _grid(size: int, across: int = _ACROSS) -> Iterator[Any]:
    for _ in range(0, size, across):
        yield from st.columns(across)


@dataclass(frozen=True)
class FileForm:
    survey: Survey
    path: Path
    key: str  # in [files]
    saved: FileSettings
    look: Preview
    runs: Sequence[Run]  # those that the file gives now

    def draw(self) -> dict[str, Any]:
        """The fields of a FileSettings."""
        fields = asdict(self.saved)
        if len(self.look.sheets) > 1 or self.saved.sheet:
            with st.columns(_ACROSS)[0]:
                sheets = {name: name for name in self.look.sheets}
                fields["sheet"] = self._choose("Sheet", "sheet", sheets, self.saved.sheet, "All with the same columns")
        if not self.look.rows.empty:
            st.subheader("Columns", anchor=False)
            fields["columns"] = self._columns()
        st.subheader("Scores", anchor=False)
        fields |= self._scores(fields["columns"])
        st.subheader("Names, items and pictures", anchor=False)
        fields |= self._names() | self._attachments()
        skip = st.toggle("Skip: leave it out of the study", bool(self._held.skip), key=self._widget("skip"))
        if skip != bool(self._held.skip):
            # Only a `false` overrides the skip of a wider key.
            fields["skip"] = skip or (None if self.saved.skip else False)
        return fields

    @property
    def _held(self) -> FileSettings:
        """What holds for the file now, from every entry that matches it."""
        return self.survey.settings.of(self.path)

    def _widget(self, name: str) -> str:
        """A key that changes with what is saved, so that the form starts again from it."""
        return f"setup-{name}-{digest((self.path, self.key, self.saved))}"

    def _choose(
        self, label: str, name: str, choices: Mapping[str, str], value: str | None, hint: str, **more: Any
    ) -> str | None:
        choices = {**choices} | ({} if value is None or value in choices else {value: value})
        # With no index to start from, the box can be cleared again.
        st.session_state.setdefault(self._widget(name), value)
        return st.selectbox(
            label, list(choices), None, choices.__getitem__, self._widget(name), placeholder=hint, **more
        )

    def _columns(self) -> Columns:
        chosen: dict[str, Any] = {}
        for role, place in zip(_MAIN_ROLES, _grid(len(_MAIN_ROLES)), strict=False):
            with place:
                chosen[role] = self._column(role)
        with st.expander("More columns", any(getattr(self.saved.columns, role) is not None for role in _OTHER_ROLES)):
            for role, place in zip(_OTHER_ROLES, _grid(len(_OTHER_ROLES)), strict=False):
                with place:
                    chosen[role] = self._column(role)
        return Columns(**chosen)

    def _column(self, role: str) -> str | list[str] | None:
        label, saved = _LABELS.get(role, role.capitalize()), getattr(self.saved.columns, role)
        hint = listing(self._columns_now(role) if saved is None else self.look.guesses.get(role, ()), 2) or "–"
        choices = {name: name for name in self.look.rows.columns} | ({} if role == "models" else _NONE)
        if role not in ("score", "models"):
            return self._choose(label, f"column-{role}", choices, saved, hint)
        start = _as_list(saved)
        choices |= {name: name for name in start if name not in choices}
        picked = st.multiselect(
            label,
            list(choices),
            start,
            choices.__getitem__,
            self._widget(f"column-{role}"),
            placeholder=hint,
            select_all=False,
        )
        return picked[0] if len(picked) == 1 and role == "score" else picked or None

    def _columns_now(self, role: str) -> list[str]:
        held = getattr(self._held.columns, role)
        return self.look.guesses.get(role, []) if held is None else _as_list(held)

    def _scores(self, columns: Columns) -> dict[str, Any]:
        rule_place, worst_place, best_place = st.columns([2, 1, 1])
        with rule_place:
            rules = {name: f"{rule.title.capitalize()}: {rule.about}" for name, rule in RULES.items()} | _NONE
            about = (
                "It compares each reply with the reference, which may come from the item table. Stored verdicts stand."
            )
            hint = rules[self._held.rule] if self._held.rule and not self.saved.rule else "No rule"
            rule = self._choose("Rule, for a run with no scores", "rule", rules, self.saved.rule, hint, help=about)
        scored = _as_list(columns.models) or _as_list(columns.score) or self._columns_now("score")
        if not (scored := [name for name in scored if name in self.look.rows]):
            return {"rule": rule}
        saved, held = self.saved.scale or (None, None), self._held.scale or (0, 1)
        worst = self._number(worst_place, "Worst score", "Worst score", saved[0], f"{held[0]:g}")
        best = self._number(best_place, "Best score", "Best score", saved[1], f"{held[1]:g}")
        ends = (held[0] if worst is None else worst, held[1] if best is None else best)
        stated = None if worst is None and best is None else ends
        return {"rule": rule, "scale": stated, "values": self._values(scored, bool(stated or self._held.scale))}

    def _number(self, place: Any, label: str, name: str, value: float | None, hint: str, **more: Any) -> float | None:
        st.session_state.setdefault(self._widget(name), value)
        return place.number_input(
            plain(label), value=None, step=0.5, format="%g", key=self._widget(name), placeholder=hint, **more
        )

    def _values(self, scored: Sequence[str], scaled: bool) -> dict[str, float]:
        tally: Counter[str] = sum((Counter(self.look.values.get(name, {})) for name in scored), Counter())
        if not tally:
            return self.saved.values
        needed = bool(self.saved.values) or (not scaled and not self.look.unscored.isdisjoint(scored))
        values = {word: score for word, score in self.saved.values.items() if word not in tally}
        with st.expander("What each value scores, from 0 to 1", needed):
            for word, place in zip(sorted(tally), _grid(len(tally), 6), strict=False):
                label, held = f"{word[:40]} ({count(tally[word], 'row')})", self._held.values.get(word)
                hint = "" if held is None else f"{held:g}"
                score = self._number(
                    place, label, f"value-{word}", self.saved.values.get(word), hint, min_value=0.0, max_value=1.0
                )
                values |= {} if score is None else {word: score}
            say(
                "Words such as true, no and correct are understood. Any other that is left blank stays unscored.",
                "es-note",
            )
        return values

    def _names(self) -> dict[str, str | None]:
        names: dict[str, str | None] = {}
        for field, place in zip(("model", "condition", "benchmark"), st.columns(3), strict=True):
            now = list(dict.fromkeys(getattr(run, field) for run in self.runs))
            typed = place.text_input(
                f"{field.capitalize()} name",
                getattr(self.saved, field) or "",
                key=self._widget(field),
                placeholder=listing(now, 3),
                disabled=len(now) > 1 and not getattr(self.saved, field),
                help="Files with the same model and condition are pieces of one run." if field == "model" else None,
            )
            names[field] = typed.strip() or None
        return names

    def _attachments(self) -> dict[str, str | None]:
        """Only what was found under the given folders is on offer."""
        found, name = self.survey.listing, self.survey.settings.key
        tables = {name(path): each.name for path, each in found.files.items() if path != self.path and reader_of(path)}
        direct = Counter(path.rpartition(os.sep)[0] for path in found.pictures)
        roots = [absolute(path) for path in self.survey.paths]
        sizes: Counter[Path] = Counter()
        for folder, size in direct.items():
            sizes.update(
                {each: size for each in (Path(folder), *Path(folder).parents) if any(map(each.is_relative_to, roots))}
            )
        folders = {name(folder): f"{name(folder)} ({count(size, 'picture')})" for folder, size in sorted(sizes.items())}
        fields: dict[str, str | None] = {}
        offers = (("items", "Item table", tables), ("pictures", "Picture folder", folders))
        for (field, label, choices), place in zip(offers, st.columns(3), strict=False):
            saved = getattr(self.saved, field)
            with place:
                hint = (saved is None and getattr(self._held, field)) or "Whichever fits"
                fields[field] = self._choose(label, field, choices, saved, hint)
        return fields


def _as_list(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []
