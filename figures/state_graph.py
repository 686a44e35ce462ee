"""A device's state machine in Graphviz's language, with a path marked on it."""

import itertools
import textwrap
from collections.abc import Collection, Sequence

from .look import GREY

Transition = tuple[str, str, str]  # from, how, to


def _quoted(text: str) -> str:
    """Graphviz reads backslash escapes and character entities even inside quotation marks."""
    lines = textwrap.wrap(" ".join(text.split()), 22, max_lines=3, placeholder=" …")
    return (
        '"' + "\\n".join(each.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for each in lines) + '"'
    )


def state_graph(transitions: Sequence[Transition], path: Sequence[str], goals: Collection[str], colour: str) -> str:
    """`path` is the states passed, in order; its last is filled. Marking it moves nothing, so two can be compared."""
    labels: dict[tuple[str, str], dict[str, None]] = {}
    for start, how, end in transitions:
        labels.setdefault((start, end), {})[how or "by itself"] = None
    taken = set(itertools.pairwise(path))
    states = {state: number for number, state in enumerate(dict.fromkeys([*itertools.chain(*labels), *path, *goals]))}
    font = 'fontname="sans-serif"'
    lines = [
        'bgcolor="transparent"; nodesep=0.35; ranksep=0.3',
        f'node [shape=box, style="rounded,filled", fontsize=12, height=0.32, {font}]',
        f"edge [fontsize=10, arrowsize=0.7, {font}]",
    ]
    for state, number in states.items():
        line = f'color="{colour}", penwidth=2' if state in path else f'color="{GREY}"'
        fill = colour + "66" if list(path[-1:]) == [state] else "transparent"
        lines.append(
            f'n{number} [label={_quoted(state)}, peripheries={1 + (state in goals)}, fillcolor="{fill}", {line}]'
        )
    for start, end in dict.fromkeys([*labels, *itertools.pairwise(path)]):
        line = f'color="{colour}", penwidth=2.6' if (start, end) in taken else f'color="{GREY}99"'
        how = ", ".join(labels.get((start, end), ()))
        lines.append(f"n{states[start]} -> n{states[end]} [label={_quoted(how)}, {line}]")
    return "digraph {\n" + "\n".join(lines) + "\n}"
