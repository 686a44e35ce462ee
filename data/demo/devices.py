"""Invented devices: a state machine for each, in VGEBench's shape, and drawn views of its controls."""

import random
from typing import Any

from PIL import Image, ImageDraw

VIEWS = ("front", "right", "top")
SIZE = (360, 270)

# From, trigger, action and parameter, to. The first state is the initial one.
_CATEGORIES = {
    "Kettle": """
        Off power press:0 Ready; Off lid pull:0 LidOpen; LidOpen lid push:1 Off; LidOpen boil press:0 Error;
        Error immediate - Off; Ready power press:0 Off; Ready boil press:0 Boiling; Boiling timed_wait - Boiled;
        Boiling power press:0 Off; Boiled warm press:1 KeepingWarm; Boiled power press:0 Off;
        KeepingWarm power press:0 Off""",
    "Fan": """
        Off power press:0 Low; Low power press:0 Off; Low dial rotate:0 Medium; Medium dial rotate:1 Low;
        Medium dial rotate:0 High; High dial rotate:1 Medium; High swing pull:0 Swinging; Swinging swing push:1 High;
        Swinging power press:0 Off""",
    "Camera": """
        Off power press:1 Photo; Photo power press:1 Off; Photo shutter press:0 Saving; Saving immediate - Review;
        Review shutter press:0 Photo; Photo dial rotate:0 Video; Video dial rotate:1 Photo;
        Video shutter press:0 Recording; Recording shutter press:0 Video; Off flap pull:4 Error;
        Error immediate - Off""",
    "Lamp": """
        Off power press:0 Dim; Dim power press:0 Off; Dim slider push:0 Bright; Bright slider push:1 Dim;
        Bright tone press:0 Warm; Warm tone press:0 Bright; Warm power press:0 Off""",
}
CATEGORIES = tuple(_CATEGORIES)
_BODIES = ("#C9D6DF", "#E4D5C3", "#CFE0CC", "#DCCFE3", "#E8E2BF")

Control = tuple[str, tuple[int, int, int, int]]  # its view; left, top, width and height


def _transitions(category: str) -> list[list[str]]:
    return [line.split() for line in _CATEGORIES[category].split(";")]


def controls(category: str, device: int) -> dict[str, Control]:
    """Each device has its controls in places of its own; a camera's are the smallest."""
    chance = random.Random(f"{category} {device}")
    names = dict.fromkeys(trigger for _, trigger, how, _ in _transitions(category) if how != "-")
    spots = chance.sample([(x, y) for x in (85, 160, 235) for y in (70, 150)], len(names))
    side = {"Camera": 26, "Lamp": 48}.get(category, 38)
    views = [chance.choice(("front", *VIEWS)) for _ in names]
    return {name: (view, (*spot, side, side)) for name, view, spot in zip(names, views, spots, strict=True)}


def machine_document(category: str, device: int) -> dict[str, Any]:
    states: dict[str, Any] = {}
    placed = controls(category, device)
    for start, trigger, how, end in _transitions(category):
        said = "That is dangerous; the device resets." if end == "Error" else f"The device is now in the state {end}."
        transition: dict[str, Any] = {"next_state": end, "transition_description": said}
        if how != "-":
            action, parameter = how.split(":")
            view, box = placed[trigger]
            where = [{"coordinate": [*box, *SIZE], "view": view}]
            transition |= {"atomic_action": action, "parameter": [parameter], "bbox": where}
        states.setdefault(start, {"description": start, "on": {}})["on"].setdefault(trigger, []).append(transition)
    path = f"image_view\\{category}\\{device}"
    return {"name": category, "path": path, "initial_state": next(iter(states)), "states": states}


def draw_view(category: str, device: int, view: str) -> Image.Image:
    picture = Image.new("RGB", SIZE, "#F4F5F7")
    pen, body = ImageDraw.Draw(picture), _BODIES[device % len(_BODIES)]
    pen.rounded_rectangle((80, 225, 280, 245), 6, "#7C838C")
    pen.rounded_rectangle((60, 35, 300, 230), {"front": 24, "right": 10, "top": 60}[view], body, "#4A5058", 3)
    pen.text((8, 6), f"Simulated {category.lower()} {device}, {view}", "#4A5058")
    for name, (own, (left, top, width, height)) in controls(category, device).items():
        if own != view:
            continue
        box, middle = (left, top, left + width, top + height), left + width / 2
        if name in ("lid", "flap", "slider", "swing"):
            pen.rounded_rectangle(box, 4, "#FFFFFF", "#30353B", 2)
            pen.line((left + 6, top + height / 2, left + width - 6, top + height / 2), "#30353B", 5)
        else:
            pen.ellipse(box, "#C8553D" if name == "power" else "#FFFFFF", "#30353B", 2)
        if name in ("dial", "power"):
            pen.line((middle, top + 5, middle, top + height / 2), "#30353B", 3)
        pen.text((middle - 3 * len(name), top + height + 4), name, "#30353B")
    return picture.quantize(64, Image.Quantize.FASTOCTREE)
