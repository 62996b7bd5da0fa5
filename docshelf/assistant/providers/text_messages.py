"""The chat format that OpenAI's API and Ollama's share: passages become numbered text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from docshelf.assistant.citation_markers import HOW_TO_CITE
from docshelf.assistant.messages import Image, Json, Message, ToolCall, ToolResult
from docshelf.assistant.prompt_tags import tagged, title_of
from docshelf.assistant.providers.base import Request
from docshelf.types import Passage

_RUNAWAY_SPACE = 200  # local models under a schema can write white space until their window is full


@dataclass(frozen=True, slots=True)
class PlainMessage:
    role: str
    text: str
    images: tuple[Image, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    source: Message | None = None


def plain_messages(request: Request) -> Iterator[PlainMessage]:
    numbers = count(1)

    def as_text(parts: tuple[str | Passage, ...]) -> str:
        texts = [
            part
            if isinstance(part, str)
            else tagged("passage", part.text, number=next(numbers), ref=part.ref, title=title_of(part))
            for part in parts
        ]
        cite = any(isinstance(part, Passage) for part in parts)
        return "\n\n".join([*texts, HOW_TO_CITE] if cite else texts)

    if request.system:
        yield PlainMessage("system", request.system)
    for turn in request.turns():
        for part in turn.parts:
            if isinstance(part, ToolResult):
                yield PlainMessage("tool", as_text(part.passages) or part.text, answers=part.call)
        text = as_text(tuple(part for part in turn.parts if isinstance(part, str | Passage)))
        images = tuple(part for part in turn.parts if isinstance(part, Image))
        calls = tuple(part for part in turn.parts if isinstance(part, ToolCall))
        if text or images or calls:
            yield PlainMessage(turn.role, text, images, calls, source=turn)


def function_form(tool: Json) -> Json:
    """A tool's schema, from Anthropic's form to OpenAI's."""
    function = {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
    return {"type": "function", "function": function}


def call_from(id: str, name: str, arguments: str) -> ToolCall:
    try:
        return ToolCall(id, name, json.loads(arguments or "{}"))
    except ValueError:
        return ToolCall(id, name, arguments)  # validation fails, and tells the model why


class RunawayWatch:
    """Tells when a reply that should be JSON has turned into endless white space."""

    def __init__(self, request: Request) -> None:
        self._active = request.schema is not None
        self._run = 0

    def tripped_by(self, text: str) -> bool:
        self._run = 0 if text.strip() else self._run + len(text)
        return self._active and self._run > _RUNAWAY_SPACE
