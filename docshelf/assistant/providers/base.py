"""What every provider is given and gives back, and how its failures are worded."""

import ipaddress
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import groupby
from typing import Any, ClassVar
from urllib.parse import urlsplit

from docshelf import settings
from docshelf.advice import Advice, Do, Notice
from docshelf.assistant.messages import Dialect, Json, Message, ToolCall, Usage
from docshelf.assistant.providers.tool_refusals import ToolRefusal
from docshelf.errors import DocshelfError, ModelError
from docshelf.text import printable

_TOO_LONG = re.compile(
    r"(prompt|input) is too long|context (length|size|window|limit)|maximum context|exceed_context"
    r"|exceeds the maximum number of tokens",
    re.I,
)
_STATED_WINDOW = re.compile(r"(?:context size \(|context length (?:is |\()|tokens allowed \()(\d+)")
_NO_TOOLS = re.compile(r"not support tools|tools? (param|choice) requires", re.I)
_ABOUT_TOOLS = re.compile(r"tool|function.call", re.I)
_BOTCHED_CALL = re.compile(r"failed to (call|parse|generate)|error parsing|call validation failed", re.I)
_NO_CREDIT = re.compile(r"check your plan|credit balance|insufficient (balance|credits)", re.I)
_NO_SUCH_MODEL = re.compile(r"model identifier is invalid|on-demand throughput isn", re.I)
_ENFORCEMENT = re.compile(r"schema|grammar|response_format|tool_choice", re.I)


class UnavailableError(ModelError):
    """The model is not set up, so nothing was sent."""


class PromptTooLongError(ModelError):
    """The prompt does not fit the model's window."""


class NoToolsError(ModelError):
    """The model has no native tools."""


class RejectedError(ModelError):
    """The server turned the request down. The status is 200 for an error within a stream."""

    def __init__(self, message: str, status: int = 0, said: str = "") -> None:
        super().__init__(message)
        self.status, self.said = status, said


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[Json, ...] = ()  # in Anthropic's form
    use_tools: bool = True
    forced_tool: str | None = None  # a provider that cannot enforce this or `schema` leaves it out,
    schema: Json | None = None  # for the prompt asks for both as well
    max_tokens: int | None = None
    cache: bool = True

    def turns(self) -> Iterator[Message]:
        """The messages with neighbouring user ones joined, so that the roles alternate."""
        for role, group in groupby(self.messages, key=lambda message: message.role):
            if role == "user":
                yield Message(role, tuple(part for message in group for part in message.parts))
            else:
                yield from group


@dataclass(frozen=True, slots=True)
class Cited:
    """A native citation, not yet checked, for the text just before it."""

    index: int
    ref: str
    quote: str


@dataclass(frozen=True, slots=True)
class Finished:
    stop_reason: str  # in Claude's terms
    usage: Usage
    calls: tuple[ToolCall, ...] = ()
    blocks: tuple[Json, ...] = ()
    dialect: Dialect = "claude"


Event = str | Cited | Finished


class Provider(ABC):
    """Translates a request to one API, and its stream back. It holds no conversation."""

    name: ClassVar[str]
    credentials: ClassVar[str]  # where to look when the server turns them down
    key_setting: ClassVar[str] = ""
    extra: ClassVar[str] = ""  # the requirement that brings its optional packages
    native_citations: ClassVar[bool] = False
    keeps_tools: ClassVar[bool] = False  # every model has tools, and they stay in view when they are off
    when_unreachable: ClassVar[str] = "Check the address and the network, then try again."
    when_unknown: str = "Check the model's id and the server's address."
    when_too_long: ClassVar[str] = (
        "Send less (a lower budget, fewer picks), or use a model with a larger window."
    )

    def __init__(self, model: str) -> None:
        self.model = model
        self.spec = f"{self.name}:{model}"
        self._stated_window: int | None = None
        self._unenforceable: list[tuple[Json | None, str | None]] = []  # schemas and forced tools

    @property
    @abstractmethod
    def address(self) -> str:
        """The server's URL if a setting gives one, else empty."""

    @abstractmethod
    def _connect(self) -> Any:
        """Imports the SDK and makes its client, without a request."""

    @abstractmethod
    def _stream(self, request: Request) -> Iterator[Event]:
        """Ends with `Finished`, unless the stream broke."""

    def _missing_setup(self) -> str | None:
        return None

    def _adapt_to(self, rejection: RejectedError) -> bool:
        """Whether the next request will be put in another way, which this server may take."""
        return False

    def window(self) -> int | None:
        """How many tokens the model can hold, if its server has told."""
        return self._stated_window

    @property
    def has_tools_under_schema(self) -> bool:
        """Most servers hold a reply to a schema with a grammar, which leaves no way to call a tool."""
        return False

    @cached_property
    def tool_refusal(self) -> ToolRefusal:
        return ToolRefusal(self.address, self.spec)

    def takes_tools(self) -> bool:
        """As far as is known without asking the model."""
        return not self.tool_refusal

    def may_be_for_tools(self, error: ModelError) -> bool:
        """Whether a request with no tools is worth a try. Servers word this in too many ways to list."""
        if not isinstance(error, RejectedError):
            return isinstance(error, NoToolsError)
        if self.keeps_tools or error.status in (401, 402, 429) or _NO_CREDIT.search(error.said):
            return False
        return error.status in (400, 422) or bool(_ABOUT_TOOLS.search(error.said))

    def refused_tools(self, error: ModelError) -> None:
        """For when the request has succeeded without them. A botched call may not recur, so is not kept."""
        said = error.said if isinstance(error, RejectedError) else ""
        if self.takes_tools() and not (_ABOUT_TOOLS.search(said) and _BOTCHED_CALL.search(said)):
            self.tool_refusal.remember()

    def obstacle(self) -> str | None:
        """Why no request can be made, and what to do about it."""
        if settings.offline() and not is_loopback(self.address):
            return Notice(f"DOCSHELF_OFFLINE rules out {self.spec}:", or_local_model("unset it"))
        return self._missing_setup()

    @cached_property
    def client(self) -> Any:
        return self._connect()

    def stream(self, request: Request) -> Generator[Event, None, None]:
        if obstacle := self.obstacle():
            raise UnavailableError(obstacle)
        key = os.environ.get(self.key_setting, "").strip()
        if not key.isprintable():  # it would pass for a network fault
            raise ModelError(f"{self.key_setting} holds a line break or a control character. Set it again.")
        demands = (request.schema, request.forced_tool)
        enforce = any(demands) and demands not in self._unenforceable
        while True:
            events = self._attempt(request if enforce else replace(request, schema=None, forced_tool=None))
            try:
                first = next(events)
                break
            except RejectedError as error:
                if self._adapt_to(error):
                    continue
                # Servers word this in too many ways to list, and the prompt asks for the same.
                if not enforce or not (error.status in (400, 422) or _ENFORCEMENT.search(error.said)):
                    raise
                enforce = False
        if any(demands) and not enforce and demands not in self._unenforceable:
            self._unenforceable.append(demands)
        with closing(events):
            yield first
            yield from events

    def _attempt(self, request: Request) -> Generator[Event, None, None]:
        event = None
        try:
            for event in self._stream(request):
                yield event
        except DocshelfError:
            raise
        except Exception as error:  # SDKs, credential chains and decoders share no base class
            raise self._explain(error, started=event is not None) from error
        if not isinstance(event, Finished):
            raise self._broken()

    def _broken(self) -> ModelError:
        return ModelError(f"The reply from {self.spec} broke off before its end. Try again.")

    def _explain(self, error: Exception, started: bool) -> ModelError:
        status, body = getattr(error, "status_code", None), getattr(error, "body", None)
        if status or body:  # OpenAI's SDK gives an error within a stream no status
            return self.rejection(status or 200, message_in(body))
        if started:
            return self._broken()
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if kinds & {"APIConnectionError", "TransportError"}:
            host = urlsplit(self.address).netloc.rpartition("@")[2]
            where = f" at {host}" if host else ""
            return ModelError(f"Cannot reach {self.spec}{where}. {self.when_unreachable}")
        if self.extra and kinds & {"ImportError", "MissingDependencyError"}:
            return ModelError(f"{self.spec} needs more packages. Run: {_install_command(self.extra)}")
        if isinstance(error, json.JSONDecodeError):
            return ModelError(f"The reply from {self.spec} cannot be read. Check the server's address.")
        return ModelError(f"Cannot use {self.spec}: {_one_line(str(error))}. Check {self.credentials}.")

    def rejection(self, status: int, message: str) -> ModelError:
        if status not in (401, 403, 404, 429):
            if status == 413 or _TOO_LONG.search(message):
                stated = _STATED_WINDOW.search(message)
                return self.too_long(int(stated[1]) if stated else None)
            if _NO_TOOLS.search(message):
                return NoToolsError(
                    f"{self.spec} has no native tools. Use react or next_action, or another model."
                )
        return RejectedError(self._wording(status, _one_line(message)), status, message)

    def _wording(self, status: int, said: str) -> str:
        if status == 401:  # without the server's words, which may repeat the key
            return f"The credentials for {self.spec} were rejected (401). Check {self.credentials}."
        if status == 403:
            return f"Access to {self.spec} was denied (403: {said}). Check {self.credentials}."
        if status == 404 or _NO_SUCH_MODEL.search(said):
            return f"{self.spec} was not found ({status}). {self.when_unknown}"
        if status == 402 or _NO_CREDIT.search(said):
            return f"The account for {self.spec} is out of credit or quota ({said}). Check its billing."
        if status == 429:
            return f"{self.spec} is at its rate limit (429: {said}). Wait, then try again."
        if status == 200:
            return f"The reply from {self.spec} broke off ({said}). Try again."
        if status >= 500:
            return f"{self.spec} is overloaded or failing ({status}: {said}). Try again shortly."
        return f"{self.spec} rejected the request ({status}: {said}). Fix that, or try another model."

    def too_long(self, window: int | None) -> PromptTooLongError:
        """Remembers the window, so that the next prompt can be made to fit."""
        self._stated_window = window or self._stated_window
        return PromptTooLongError(f"The prompt is too long for {self.spec}. {self.when_too_long}")


def unstreamed(response: Any) -> Json | None:
    """The whole reply, from a server or gateway that ignores the request for a stream."""
    if "json" in response.headers.get("content-type", ""):
        with suppress(ValueError):
            return dict(json.loads(response.read()))
    return None


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or (ip := ipaddress.ip_address(host)).is_loopback or ip.is_unspecified
    except ValueError:
        return False


def message_in(body: object) -> str:
    body = body[0] if isinstance(body, list) and body else body  # as Gemini wraps it
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "no reason given")


def or_local_model(remedy: str) -> Advice:
    return Advice(Do.USE_LOCAL_MODEL, f"{remedy}, or use a local model (--model ollama:ID).", remedy=remedy)


def _install_command(requirement: str) -> str:
    """For the environment that docshelf runs in, which pipx and uv keep apart from the `pip` on the PATH."""
    python = f'"{sys.executable}"' if re.search(r"[^\w/\\:.-]", sys.executable) else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return f'{installer} "{requirement}"'


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))[:300].rstrip(".")
