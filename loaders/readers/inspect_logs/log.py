"""The fields of an Inspect log that are read. Decoding skips all others, of which the events are by far the largest."""

import functools
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from ...frames.json_files import decode

Shape = TypeVar("Shape")


class Content(Struct, gc=False):
    type: str = "text"
    text: str | None = None
    image: str | None = None
    reasoning: str | None = None
    redacted: bool = False


class Call(Struct, gc=False):
    id: str = ""
    function: str = ""
    arguments: Any = None


class Fault(Struct, gc=False):
    message: str = ""


class Message(Struct, gc=False):
    role: str = "user"
    content: str | list[Content] | None = None
    source: str | None = None
    tool_calls: list[Call] | None = None
    tool_call_id: Any = None
    error: Fault | str | None = None


class Choice(Struct, gc=False):
    message: Message


class Usage(Struct, gc=False):
    input_tokens: float | None = None
    output_tokens: float | None = None
    reasoning_tokens: float | None = None


class Output(Struct, gc=False):
    choices: list[Choice] = []
    completion: str | None = None
    usage: Usage | None = None
    error: str | None = None


class Score(Struct, gc=False):
    value: Any = None
    answer: Any = None


class Transcript(Struct, gc=False):
    content: dict[str, str] = {}


class Sample(Struct, gc=False):
    id: int | str
    epoch: int = 1
    input: str | list[Message] = ""
    choices: list[str] | None = None
    target: Any = None
    messages: Raw = Raw(b"null")
    output: Output | None = None
    scores: dict[str, Score] | None = None
    score: Score | None = None  # before logs had several scorers
    metadata: dict[str, Any] | list[Any] | None = None  # R writes an empty object as []
    total_time: float | None = None
    error: Fault | None = None
    invalidation: Any = None
    model_fallbacks: Any = None
    attachments: Raw = Raw(b"null")
    transcript: Transcript | None = None  # where older logs keep their attachments


class Metric(Struct):
    value: Any = None


class Result(Struct):
    name: str
    scorer: str | None = None
    reducer: str | None = None
    metrics: dict[str, Metric] = {}


class Results(Struct):
    total_samples: int | None = None
    scores: list[Result] = []
    headline: dict[str, Any] | None = None


class Spec(Struct):
    task: str
    model: str
    task_id: str = ""
    created: str = ""
    task_args: Any = None
    model_generate_config: Any = None
    dataset: Any = None
    config: Any = None


class Log(Struct):
    eval: Spec
    status: str = "started"
    results: Results | None = None
    error: Fault | None = None
    samples: list[Sample] | None = None


@functools.cache
def _decoder(shape: type) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)


def decoded(data: bytes | Raw, shape: type[Shape]) -> Shape:
    """Inspect writes a bare NaN for what is unscored. That is not JSON, and is read as null."""
    try:
        return _decoder(shape).decode(data)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeDecodeError):
        return converted(decode(bytes(data).decode("utf-8-sig", "replace")), shape)


def converted(content: Any, shape: type[Shape]) -> Shape:
    return msgspec.json.decode(msgspec.json.encode(content), type=shape)
