"""Chat messages and API responses, where a file has them in place of a question or a reply."""

import ast
import contextlib
import dataclasses
import json
from typing import Any

import msgspec
import pyarrow as pa

from ...data.catalog import Step
from .. import names
from ..arrow import Cells, map_distinct, pc
from ..frames.frame import Frame, Key
from ..names import normal
from ..values import as_text

_TRANSCRIPTS = ("messages", "conversation", "conversations", "chat", "dialogue")
_ASKING, _ANSWERING = ("user", "human"), ("assistant", "gpt", "model")
_TOOL_CALL = (("tool", "name", "function"), ("arguments", "input", "args"), ("result", "output"))
_LOOKS_LIKE_CHAT = r"""^\[\s*\{.*["'](role|from|message|text)["']\s*:"""


def with_plain_texts(frame: Frame) -> Frame:
    """A question is the user's last turn, and a reply the assistant's last."""
    heads = {normal(key[0]) for key in frame.columns}
    columns: dict[Key, Cells] = {}
    for key, cells in frame.columns.items():
        head, last = normal(key[0]), normal(key[-1])
        replying = head in names.ROLES["reply"] or last == "choices"
        if not (replying or head in names.ROLES["question"] or last in _TRANSCRIPTS) or not _holds_chat(cells, last):
            columns.setdefault(key, cells)
        elif replying:
            columns[key[:1] if head in names.ROLES["reply"] else ("completion",)] = _texts(cells, _ANSWERING)
        elif head in names.ROLES["question"]:
            columns[key[:1]] = _texts(cells, _ASKING)
        else:
            columns[key] = cells
            if heads.isdisjoint(names.ROLES["question"]):
                columns["prompt",] = _texts(cells, _ASKING)
            # In a data set with no scores, the assistant's turn is a reference, and no model's reply.
            if heads.isdisjoint(names.ROLES["reply"]) and not heads.isdisjoint((*names.SCORES, *names.METRIC_GROUPS)):
                columns["completion",] = _texts(cells, _ANSWERING)
    return dataclasses.replace(frame, columns=columns)


def _holds_chat(cells: Cells, name: str) -> bool:
    if not pa.types.is_string(cells.type) or not pc.any(pc.starts_with(cells := cells.slice(0, 200), "[")).as_py():
        return False
    first = pc.utf8_slice_codeunits(cells, 0, 4000)
    pattern = r"""^\[\s*\{.*["'](message|finish_reason)["']\s*:""" if name == "choices" else _LOOKS_LIKE_CHAT
    return bool(pc.any(pc.match_substring_regex(first, f"(?s){pattern}")).as_py())


def _texts(cells: Cells, speakers: tuple[str, ...]) -> Cells:
    def text(cell: str) -> str:
        turns = _decoded(cell)
        if not isinstance(turns, list) or not turns or not all(isinstance(turn, dict) for turn in turns):
            return cell
        if "message" in turns[0] or "finish_reason" in turns[0]:
            return _content(turns[0].get("message", turns[0]))
        if any("role" in turn or "from" in turn for turn in turns):
            said = [_content(turn) for turn in turns if turn.get("role", turn.get("from")) in speakers]
            return next(filter(None, reversed(said)), "")
        # A model may itself answer with a JSON list.
        return _content(turns) if all("type" in turn for turn in turns) and _content(turns) else cell

    return map_distinct(cells, lambda cell: text(cell).encode(errors="replace").decode(), pa.string())


def tool_steps(cells: Cells) -> Cells:
    """A column of tool calls, in OpenAI's form or as a name with arguments and a result, as a column of steps."""

    def step(call: dict[str, Any]) -> Step:
        call = call | call["function"] if isinstance(call.get("function"), dict) else call
        name, given, result = (next((call[key] for key in keys if key in call), "") for keys in _TOOL_CALL)
        with contextlib.suppress(ValueError):
            given = json.loads(given) if isinstance(given, str) else given
        arguments = given if isinstance(given, dict) else {"input": given} if given else {}
        return Step("tool", str(name or "tool"), _content(result) or (str(result) if result else ""), arguments)

    def steps(cell: str) -> str | None:
        calls = _decoded(cell)
        found = [step(call) for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []
        return msgspec.json.encode(found, enc_hook=str).decode() if found else None

    return map_distinct(as_text(cells), steps, pa.string())


def _decoded(cell: str) -> Any:
    """JSON, or Python's own notation, as pandas writes a list into a CSV file."""
    for decode in (json.loads, ast.literal_eval) if cell.startswith("[") else ():
        try:
            return decode(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    return None


def _content(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(filter(None, map(_content, value)))
    if isinstance(value, dict):
        return _content(next((value[key] for key in ("content", "text", "value", "parts") if key in value), None))
    return value if isinstance(value, str) else ""
