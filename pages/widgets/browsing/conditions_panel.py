"""One item across all its conditions: what each run was shown, and what it answered."""

import itertools
from collections.abc import Sequence

import streamlit as st

from ....data.errors import EvalsightError
from ....data.interventions import ENTITY_SWAP, NO_IMAGE
from ....figures.pictures import thumbnail
from ....figures.recipes import recipe_for, reconstruction
from ....queries.interventions import Treated, in_order, treatments
from ....queries.item_details import Item, Reply, replies_to
from ..text import say, tag
from ..view import View
from .marks import mean_badge, run_name

_LONGEST = 160  # characters of a reply; the tooltip and the cards above hold more


def show(view: View, item: Item, replies: Sequence[Reply]) -> None:
    runs = [run for run in view.models_runs if run.responses]
    if len({run.condition for run in runs}) < 2:
        return
    by_condition: dict[str, list[Reply]] = {}
    for reply in replies_to(view.scope.of_runs(in_order(view.study, runs)), item.item):
        by_condition.setdefault(reply.run.condition, []).append(reply)
    if len(by_condition) < 2:
        return
    say("Across conditions", "es-label")
    treated = treatments(view.study)
    faces = [_face(view, item, treated[own[0].run.run]) for own in by_condition.values()]
    # Where no condition is known to change the picture, the viewer above shows all that there is to see.
    changed = any((done := treated[own[0].run.run].done) and not done.harmless for own in by_condition.values())
    pictured = changed and sum(bool(address) for address, _ in faces) > 1
    cards = (
        _card(view, condition, own, _picture(condition, *face) if pictured else "", face[1] * (pictured or not face[0]))
        for (condition, own), face in zip(by_condition.items(), faces, strict=True)
    )
    st.html(tag("div", "es-grid es-conditions", inner="".join(cards)))


def _face(view: View, item: Item, treated: Treated) -> tuple[str | None, str]:
    """The address of the picture under this condition, if there is one, and what to say of it."""
    condition, version = treated.run.condition, view.study.version
    conditions = {run.condition for run in view.all_runs}
    saved = next((each for each in item.pictures if each.variant == condition), None)
    conditions -= {treated.clean.condition} if treated.clean else set()
    clean = next((each for each in item.pictures if each.variant not in conditions), None)
    swapped = "The right answer becomes no." * (treated.kind == ENTITY_SWAP)
    try:
        if treated.kind == NO_IMAGE:
            return None, "Asked without the picture."
        if saved := saved or (clean if not treated.done or treated.done.harmless else None):
            assumed = saved is clean and not treated.done and treated.run.role != "baseline"
            return thumbnail(saved.path, version), "The item's own picture." if assumed else swapped
        if clean and (recipe := recipe_for(condition)):
            return reconstruction(clean.path, condition, version), f"Reconstruction: {recipe.about}."
    except EvalsightError as error:
        return None, str(error)
    if treated.done and treated.done.kind.endswith("drop"):
        return None, "Tokens were dropped inside the model, so there is no such picture."
    return None, swapped


def _picture(condition: str, address: str | None, about: str) -> str:
    if address is None:
        return tag("span", "es-face es-asks es-note", about or "This picture was not saved.")
    return tag("span", "es-face", inner=tag("img", "", src=address, alt=f"{condition}. {about}"))


def _card(view: View, condition: str, replies: Sequence[Reply], picture: str, about: str) -> str:
    pieces = [tag("div", "es-head", view.study.display.name(condition)), picture]
    pieces += [tag("div", "es-note", about)] if about and (not picture or "<img" in picture) else []
    for run, group in itertools.groupby(replies, lambda reply: reply.run):
        own = list(group)
        name = run_name(view.study.display.name(run.model), view.look.colour(run.model))
        text = (own[0].reply or own[0].answer or "") if len(own) == 1 else f"{len(own):,} replies"
        head = tag("div", "es-head", inner=name + mean_badge(own))
        said = tag("span", "es-line es-note", text[:_LONGEST], title=text[: 5 * _LONGEST])
        pieces.append(tag("div", "es-turn", inner=head + said))
    return tag("div", "es-reply", inner="".join(pieces))
