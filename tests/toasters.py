"""A small device, and episodes on it, for tests."""

import pandas as pd
from making import write


def _on(to, action, parameter, view, left, top):
    box = {"coordinate": [left, top, 80, 40, 800, 400], "view": view}
    return [{"next_state": to, "atomic_action": action, "parameter": [parameter], "bbox": [box]}]


MACHINE = {
    "name": "Toaster",
    "path": "image_view\\Toaster\\3",
    "initial_state": "Cold",
    "states": {
        "Cold": {
            "on": {
                "lever": _on("Hot", "push", "1", "left", 80, 40),
                "drawer": _on("Open", "pull", "*", "front", 400, 200),
                "coil": _on("Error", "grasp", "0", "front", 640, 320),
            }
        },
        "Open": {"on": {"drawer": _on("Cold", "push", "4", "front", 400, 200)}},
        "Hot": {"on": {"timed_wait": [{"next_state": "Popped"}]}},
        "Popped": {"on": {"immediate": [{"next_state": "Cold"}]}},
        "Error": {"on": {"immediate": [{"next_state": "Cold"}]}},
    },
}
LEVER, DRAWER, COIL = "coord=[150, 150]", "coord=[550, 550]", "coord=[850, 850]"
DIRECT = ["Switch_view(params=[left])", f"Push({LEVER}, params=[1])"]


def episode(name, calls, goals=("Hot",), **more):
    steps = [{"raw_output": f"Thinking: Perhaps (this).\nAction: {call}"} for call in calls]
    about = {"id": name, "category": "Toaster", "device": "3", "initial_state": "Cold", "initial_view": "front"}
    return about | {"goals": list(goals), "steps": steps} | more


def with_machine(folder):
    write(folder / "image_view/Toaster/3/state_machine.json", MACHINE)
    return folder


def workbook(path, rows):
    """As pandas writes it: a list becomes its Python text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_excel(path, index=False)
