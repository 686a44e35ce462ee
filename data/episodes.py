"""The names under which an agent's episodes stand among a study's scores, measures, steps and details."""

import functools
import re
from dataclasses import dataclass

from msgspec import Struct

from .machines import Point


@dataclass(frozen=True)
class Metric:
    label: str
    meaning: str
    rate: bool = True  # from 0 to 1, and higher is better; of the others, lower is


METRICS = {
    "sr": Metric("SR", "success rate"),
    "ssr": Metric("SSR", "sub-task success rate"),
    "spl": Metric("SPL", "success weighted by path length"),
    "state_f1": Metric("State-F1", "overlap of states with the shortest path"),
    "eir": Metric("EIR", "effective interaction rate"),
    "tir": Metric("TIR", "target interaction rate"),
    "vsps": Metric("VSPS", "view switches per success", rate=False),
    "gvpe": Metric("GVPE", "global view switches per goal", rate=False),
    "eer": Metric("EER", "effective exploration rate"),
    "psr": Metric("PSR", "perfect sub-task success rate"),
    "distance": Metric("Avg Dist", "distance from the click to the target", rate=False),
}
RATES = tuple(name for name, metric in METRICS.items() if metric.rate)

# Each is a measure that counts steps: its label, and its group.
ERRORS = {
    "invalid_coord": ("Invalid coordinate", "grounding"),
    "wrong_component": ("Component selection", "grounding"),
    "wrong_action": ("Action", "execution"),
    "wrong_params": ("Parameters", "execution"),
    "invalid_wait": ("Invalid waiting", "execution"),
    "switch_nn": ("View switch, target still unseen (NN)", "navigation"),
    "switch_pn": ("View switch, target lost (PN)", "navigation"),
}
SWITCHES = {
    "switch_np": "Target found (NP)",
    "switch_pp": "Target kept (PP)",
    "switch_nn": "Target still unseen (NN)",
    "switch_pn": "Target lost (PN)",
}

# Details of an item: a line of JSON for each transition, [from, how, to]; and the goal states, a line each.
MACHINE, SHORTEST, GOALS = "state machine", "shortest path", "goal states"

_SPELLINGS = {
    "sr": "success successrate issuccess tasksuccess succeeded",
    "ssr": "subtasksuccessrate subtasksuccess subgoalsuccessrate subtasksr",
    "spl": "successweightedbypathlength",
    "state_f1": "statef1score",
    "eir": "effectiveinteractionrate",
    "tir": "targetinteractionrate",
    "vsps": "viewswitchespersuccess viewswitchpersuccess",
    "gvpe": "globalviewswitchesperepisode",
    "eer": "effectiveexplorationrate",
    "psr": "perfectsubtasksuccessrate",
    "distance": "avgdist avgdistance meandistance",
    "view_switches": "viewswitchcount numviewswitches nviewswitches totalviewswitches",
    "goals_achieved": "goalsreached achievedgoals numgoalsachieved subtaskscompleted completedsubtasks",
    **dict.fromkeys(("actions", "operations", "errors", "path_efficiency", *ERRORS, *SWITCHES), ""),
}
_NAMES = {each: name for name, others in _SPELLINGS.items() for each in (name.replace("_", ""), *others.split())}


@functools.lru_cache(4096)
def episode_name(column: str) -> str | None:
    """Our name for a score or a measure of episodes, whatever its case and punctuation: `State-F1 (%)` is state_f1."""
    return _NAMES.get(re.sub(r"[\W_]+", "", column.lower()))


class Turn(Struct, kw_only=True, omit_defaults=True):
    """The data of a Step of the kind "action"."""

    point: Point | None = None
    params: tuple[str, ...] = ()
    view: str | None = None
    before: str | None
    after: str | None
    passed: tuple[str, ...] = ()  # states that were left by themselves
    goal: int = 0  # how many were reached before this step
    reached: int = 0  # and after it
    component: str | None = None  # under the point
    kind: str | None = None  # a key of ERRORS or SWITCHES
    wanted: tuple[str, ...] = ()  # the moves that lead closer to the goal, in words
    targets: tuple[tuple[float, float, float, float], ...] = ()  # their boxes in this view
    output: str | None = None  # the agent's own words

    @property
    def entered(self) -> tuple[str, ...]:
        if self.after is None or not (self.passed or self.after != self.before):
            return ()
        return (*self.passed, self.after)
