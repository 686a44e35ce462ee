"""An Inspect sample, cut down to what is shown: texts, pictures, steps and the scorers' values."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from ....data.catalog import Step
from ...embedded import Embedded
from ...values import text_of
from .log import Fault, Message, Output, Sample, Usage

_REFERENCES = ("attachment://", "tc://")
_NO_OUTPUT, _NO_USAGE = Output(), Usage()
_messages = msgspec.json.Decoder(list[Message] | None).decode
_attachments = msgspec.json.Decoder(dict[str, str] | list[str] | None).decode


class Response(Struct, gc=False):
    item: str
    epoch: int
    question: str
    options: list[str] | None
    reference: str | None
    reply: str
    answer: str | None
    error: str | None
    steps: Sequence[Step]
    pictures: Sequence[str | None]
    values: dict[tuple[str, str], Any]  # by scorer and key, which is "" unless the scorer gives several values
    metadata: dict[str, Any]
    usage: Usage
    seconds: float | None
    invalidated: bool
    fell_back: bool  # another model served one of its calls


def response_of(sample: Sample, embedded: Embedded) -> Response:
    output = sample.output or _NO_OUTPUT
    messages = (_messages(sample.messages) or []) if _is_eventful(sample) else []
    if isinstance(sample.input, str):
        question, asked = _resolved(sample, sample.input), None
    else:  # earlier turns are examples or instructions
        asked = next((each for each in reversed(sample.input) if each.role == "user"), None)
        question = _text(sample, asked) if asked else ""
    # A solver may be what adds the picture.
    pictures = asked and _pictures(sample, asked, embedded)
    pictures = pictures or _pictures(sample, _first_prompt(messages), embedded)
    reply = _text(sample, output.choices[0].message) if output.choices else ""
    scores = sample.scores or ({"score": sample.score} if sample.score else {})
    values: dict[tuple[str, str], Any] = {}
    answer = None
    for scorer, score in scores.items():
        answer = answer or score.answer
        if type(score.value) is dict:
            values |= {(scorer, key): each for key, each in score.value.items()}
        else:
            values[scorer, ""] = score.value
    target = sample.target
    return Response(
        *(str(sample.id), sample.epoch, question, sample.choices),
        reference=("\n".join(map(str, target)) if type(target) is list else text_of(target)) or None,
        reply=_resolved(sample, output.completion or reply),
        answer=text_of(answer) or None,
        error=(sample.error.message or "The sample failed.") if sample.error else output.error,
        steps=_steps(sample, messages) if messages else (),
        pictures=pictures or (),
        values=values,
        metadata=sample.metadata if isinstance(sample.metadata, dict) else {},
        usage=output.usage or _NO_USAGE,
        seconds=sample.total_time,
        invalidated=bool(sample.invalidation),
        fell_back=bool(sample.model_fallbacks),
    )


def _is_eventful(sample: Sample) -> bool:
    """Most samples are one question and one reply in plain text, whose messages add nothing."""
    text = bytes(sample.messages)
    return text.count(b'"assistant"') > 1 or b'"type"' in text or b'"function"' in text


def _first_prompt(messages: list[Message]) -> Message | None:
    """The last thing that the user says before the model's own first turn."""
    prompt = None
    for message in messages:
        if message.role == "assistant" and message.source != "input":
            break
        if message.role == "user":
            prompt = message
    return prompt


def _resolved(sample: Sample, text: str) -> str:
    if not text.startswith(_REFERENCES):
        return text
    held = sample.transcript.content if sample.transcript else _attachments(sample.attachments)
    return held.get(text.partition("://")[2], text) if isinstance(held, dict) else text


def _text(sample: Sample, message: Message) -> str:
    if isinstance(message.content, list):
        return "\n".join(_resolved(sample, part.text) for part in message.content if part.text)
    return _resolved(sample, message.content or "")


def _pictures(sample: Sample, message: Message | None, embedded: Embedded) -> list[str | None]:
    """Embedded ones, and paths. An address on the web is never fetched."""
    if message is None or not isinstance(message.content, list):
        return []
    given = [_resolved(sample, part.image) for part in message.content if part.image]
    return [
        embedded.add(each) if each.startswith("data:") else each
        for each in given
        if each.startswith("data:") or not ("://" in each or each.startswith("<"))
    ]


def _steps(sample: Sample, messages: list[Message]) -> list[Step]:
    """Reasoning, tool calls with their results, and any replies before the last."""
    turns = [each for each in messages if each.role == "assistant" and each.source != "input"]
    if len(turns) == 1 and not turns[0].tool_calls and not isinstance(turns[0].content, list):
        return []
    results = {each.tool_call_id: each for each in messages if each.role == "tool"}
    steps: list[Step] = []
    for turn in turns:
        for part in turn.content if isinstance(turn.content, list) else ():
            if part.reasoning and not part.redacted:
                steps.append(Step("reply", "reasoning", _resolved(sample, part.reasoning)))
        if turn is not turns[-1] and (text := _text(sample, turn)):
            steps.append(Step("reply", "earlier reply", text))
        for call in turn.tool_calls or ():
            arguments = call.arguments if isinstance(call.arguments, dict) else {}
            data = {key: _resolved(sample, each) if type(each) is str else each for key, each in arguments.items()}
            steps.append(Step("tool", call.function, _result(sample, results.get(call.id)), data))
    return steps


def _result(sample: Sample, message: Message | None) -> str:
    if message is not None and message.error:
        return f"Error: {message.error.message if isinstance(message.error, Fault) else message.error}"
    return "" if message is None else _text(sample, message)
