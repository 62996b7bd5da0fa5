"""What a conversation is made of, in no provider's format."""

import base64
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal

from docshelf.errors import DocshelfError
from docshelf.text import encodable, printable
from docshelf.types import Passage

Json = dict[str, Any]
Dialect = Literal["claude", "completions", "responses"]
OnText = Callable[[str], object]

COMPLETE = ("end_turn", "stop_sequence", "tool_use")
_OUT_OF_ROOM = ("max_tokens", "model_context_window_exceeded", "max_steps")
_IMAGE_SIGNATURES = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"RIFF.{4}WEBP"}


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens as the provider counts them. `input` leaves out those read from or written to the cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.sub, astuple(self), astuple(other)))

    def __str__(self) -> str:
        cache = f", {self.cache_read:,} read from the cache, {self.cache_write:,} written to it"
        return f"{self.input:,} in, {self.output:,} out" + (
            cache if self.cache_read or self.cache_write else ""
        )


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    base64: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"

    @classmethod
    def read(cls, source: bytes | Path) -> "Image":
        try:
            data = source.read_bytes() if isinstance(source, Path) else source
        except OSError as error:
            raise DocshelfError(
                f"Cannot read the image {source!s}: {error.strerror}. Check the path."
            ) from error
        for kind, signature in _IMAGE_SIGNATURES.items():
            if re.match(signature, data, re.DOTALL):
                return cls(f"image/{kind}", base64.b64encode(data).decode())
        name = source if isinstance(source, Path) else "An image in the prompt"
        raise DocshelfError(f"{name} is not a PNG, JPEG, GIF or WebP file. Convert it to one of these.")


@dataclass(frozen=True, slots=True)
class Result:
    """What a tool gave back. `error` is true, or a message, if it failed."""

    content: Any = ""
    error: str | bool | None = None

    @property
    def passages(self) -> tuple[Passage, ...]:
        """The content, if it is a list of passages: the model can cite those."""
        citable = isinstance(self.content, list | tuple) and all(isinstance(x, Passage) for x in self.content)
        return tuple(self.content) if citable and not self.error else ()

    def __str__(self) -> str:
        from pydantic_core import to_json

        content = "" if self.content is None else self.content
        if not isinstance(content, str):
            content = to_json(content, fallback=str, bytes_mode="base64").decode()
        if not self.error:
            return encodable(content) if content.strip() else "(no output)"
        reason = "" if self.error is True else self.error
        return encodable(f"Error: {reason}\n{content}".strip() if reason else f"Error: {content}")


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str  # empty if the model wrote the call as text
    name: str
    arguments: Any  # as the model gave them: a dict, unless it erred
    result: Result | None = None


@dataclass(frozen=True, slots=True)
class ToolResult:
    """A result as it is sent. It is fixed at once: the object that a tool returned may change later."""

    call: ToolCall
    text: str
    passages: tuple[Passage, ...]
    failed: bool

    @classmethod
    def of(cls, call: ToolCall, result: Result) -> "ToolResult":
        return cls(call, "" if result.passages else str(result), result.passages, bool(result.error))


Part = str | Image | Passage | ToolCall | ToolResult
PromptPart = str | bytes | Path | Image | Passage
Prompt = PromptPart | Sequence[PromptPart]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]
    blocks: tuple[Json, ...] = ()  # the reply as it came: a model's thinking must go back unchanged
    dialect: Dialect = "claude"  # the API whose blocks they are; any other is sent the parts alone

    def blocks_in(self, dialect: Dialect) -> tuple[Json, ...]:
        return self.blocks if dialect == self.dialect else ()

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True, slots=True)
class Citation:
    ref: str
    url: str
    quote: str  # the model's own, and found in the passage; empty if it gave none
    version: str = ""  # of the library; empty if that has none


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    stop_reason: str
    usage: Usage
    tool_calls: tuple[ToolCall, ...] = ()
    citations: tuple[Citation, ...] = ()  # the text's [1] is the first
    unverified: int = 0  # citations left out because the passage does not bear them out
    markers: tuple[int, ...] = ()  # where each [1] starts in the text; other brackets are the model's words

    @property
    def complete(self) -> bool:
        """False if the reply was cut off or refused."""
        return self.stop_reason in COMPLETE

    def __str__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        calls = "\n".join(f"- called `{call.name}`" for call in self.tool_calls)
        notes = [] if self.complete else [why_incomplete(self.stop_reason)]
        return as_markdown(f"{self.text}\n\n{calls}".strip("\n"), self.citations, notes)


def as_markdown(text: str, citations: Sequence[Citation], notes: Sequence[str]) -> str:
    sources = "\n".join(
        f"{number}. `{cited.ref}`{version_remark(cited)}" for number, cited in enumerate(citations, 1)
    )
    return "\n\n".join(filter(None, [text, sources, *(f"*{note}*" for note in notes)]))


def version_remark(source: Passage | Citation) -> str:
    return f" (version {source.version})" if source.version else ""


def why_incomplete(stop_reason: str) -> str:
    if stop_reason == "refusal":
        return "The model refused to answer. Reword the question, or try another model."
    advice = "Ask for less at a time" if stop_reason in _OUT_OF_ROOM else "Try again"
    return f"The reply was cut off ({printable(stop_reason)[:80]}) and is incomplete. {advice}."


def prompt_parts(prompt: Prompt | None) -> tuple[str | Image | Passage, ...]:
    if prompt is None:
        return ()
    parts: list[str | Image | Passage] = []
    for item in prompt if isinstance(prompt, list | tuple) else [prompt]:
        if isinstance(item, bytes | Path):
            parts.append(Image.read(item))
        elif isinstance(item, Image | Passage):
            parts.append(item)
        elif not isinstance(item, str):
            raise DocshelfError(
                f"A prompt cannot hold a {type(item).__name__}. Pass text, images or passages."
            )
        elif item.strip():
            parts.append(encodable(item))
    if not parts:
        raise DocshelfError("The prompt is empty. Pass some text.")
    return tuple(parts)


def passages_in(messages: Iterable[Message]) -> Iterator[Passage]:
    """Every passage, in the order by which citations count them."""
    for message in messages:
        for part in message.parts:
            if isinstance(part, Passage):
                yield part
            elif isinstance(part, ToolResult):
                yield from part.passages
