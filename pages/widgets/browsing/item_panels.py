"""What the item view shows below the replies, for the items and runs that have such data."""

import importlib
from collections.abc import Sequence

from ....queries.item_details import Item, Reply
from ..view import View

# Each is a module here with `show(view, item, replies)`, which draws nothing where it does not apply.
PANELS = ("review_panel", "trace_panel", "episode_panel", "conditions_panel")


def item_panels(view: View, item: Item, replies: Sequence[Reply]) -> None:
    for name in PANELS:
        importlib.import_module(f".{name}", __package__).show(view, item, replies)
