"""Ollama, by its own API where that can be reached: its imitation of OpenAI's cuts a long prompt silently."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from docshelf.assistant.messages import Json, ToolCall, Usage
from docshelf.assistant.providers.base import (
    Event,
    Finished,
    Provider,
    RejectedError,
    Request,
    is_loopback,
    message_in,
    unstreamed,
)
from docshelf.assistant.providers.completions import completion_body, completion_events
from docshelf.assistant.providers.silent_cuts import CutCheck
from docshelf.assistant.providers.text_messages import (
    PlainMessage,
    RunawayWatch,
    function_form,
    plain_messages,
)
from docshelf.errors import ModelError
from docshelf.settings import Limit

_PORT = 11434
_PATIENCE = 600  # seconds: loading a model and reading a long prompt on a CPU are slow
# Ollama's own setting. Its least default leaves a context of the default budget no room.
_ASSUMED_WINDOW = Limit("OLLAMA_CONTEXT_LENGTH", 4096, "tokens")
_WANTED_WINDOW = replace(_ASSUMED_WINDOW, default=16_384)
_NO_CUTS = {"truncate": False, "shift": False}  # when loading too: a change makes it load the model again


class Ollama(Provider):
    name = "ollama"
    credentials = "OLLAMA_HOST"
    when_unreachable = "Start it with `ollama serve`, or set OLLAMA_HOST."
    when_too_long = (
        "Send less (a lower budget, fewer picks), or raise OLLAMA_CONTEXT_LENGTH if the model can hold more."
    )

    def __init__(self, model: str, host: str = "") -> None:
        super().__init__(model)
        self.when_unknown = (
            f"Fetch it with `ollama pull {shlex.quote(model)}`, or choose one from `ollama list`."
        )
        self._host = host or os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
        self._cuts = CutCheck(self, self._completion)
        self._cuts.is_known_to_cut = True

    @classmethod
    def behind(cls, openai_url: str, model: str) -> "Ollama | None":
        """The Ollama that serves an OpenAI-compatible address, unless a gateway hides its own API."""
        ollama = cls(model, openai_url.rstrip("/").removesuffix("/v1"))
        return ollama if ollama._has_own_api else None

    @property
    def address(self) -> str:
        if "://" in self._host:
            return self._host
        host, slash, path = self._host.partition("/")
        port = "" if ":" in host.rpartition("]")[2] else f":{_PORT}"
        return f"http://{'127.0.0.1' if host.startswith(':') else ''}{host}{port}{slash}{path}"

    def _connect(self) -> Any:
        import httpx2

        timeout = httpx2.Timeout(_PATIENCE, connect=5)
        return httpx2.Client(base_url=self.address, timeout=timeout, trust_env=not is_loopback(self.address))

    @cached_property
    def _has_own_api(self) -> bool:
        """A gateway may offer only chat completions."""
        response = self.client.get("/api/version")
        return bool(response.is_success and "version" in (unstreamed(response) or {}))

    def window(self) -> int | None:
        if self.obstacle():
            return None
        assumed = _ASSUMED_WINDOW.value
        with suppress(Exception):  # the request that follows meets the same failure, and reports it
            return self._loaded_window if self._has_own_api else super().window() or assumed
        return None

    def takes_tools(self) -> bool:
        with suppress(Exception):  # the request that follows meets the same failure, and reports it
            if not self.obstacle() and self._has_own_api and "capabilities" in self._description:
                return "tools" in self._description["capabilities"] and super().takes_tools()
        return super().takes_tools()

    @cached_property
    def _loaded_window(self) -> int | None:
        """The server's own, or ours if that is larger. Ollama holds it to what the model was trained for."""
        window = self._running_window() or self._load({})
        if window and window < _WANTED_WINDOW.value:
            with suppress(RejectedError):  # it has not the memory
                return self._load({"num_ctx": _WANTED_WINDOW.value})
        return window

    def _load(self, options: Json) -> int | None:
        with self._post("/api/generate", {"model": self.model, "options": options, **_NO_CUTS}) as response:
            response.read()
        return self._running_window()

    def _running_window(self) -> int | None:
        """None for a model in Ollama's cloud, too."""
        for loaded in (unstreamed(self.client.get("/api/ps")) or {}).get("models") or ():
            if loaded["name"].lower() in (self.model.lower(), f"{self.model.lower()}:latest"):
                return int(loaded.get("context_length") or _ASSUMED_WINDOW.default)
        return None

    @cached_property
    def _description(self) -> Json:
        return unstreamed(self.client.post("/api/show", json={"model": self.model})) or {}

    def _stream(self, request: Request) -> Iterator[Event]:
        return self._chat(request) if self._has_own_api else self._cuts.stream(request)

    @contextmanager
    def _post(self, path: str, body: Json) -> Iterator[Any]:
        with self.client.stream("POST", path, json=body) as response:
            if not response.is_success:
                said = unstreamed(response) or response.read().decode(errors="replace")
                raise self.rejection(response.status_code, message_in(said))
            yield response

    def _completion(self, request: Request) -> Iterator[Event]:
        # Not by OpenAI's SDK, which would bring this host the headers that the user has set for OpenAI.
        from httpx2 import EventSource

        with self._post("/v1/chat/completions", completion_body(request, self.model)) as response:
            whole = unstreamed(response)
            chunks = (json.loads(event.data) for event in EventSource(response) if event.data != "[DONE]")
            yield from completion_events(self, request, [whole] if whole else chunks)

    def _chat(self, request: Request) -> Iterator[Event]:
        calls: list[ToolCall] = []
        watch = RunawayWatch(request)
        with self._post("/api/chat", self._body(request)) as response:
            for chunk in map(json.loads, filter(None, response.iter_lines())):
                if "error" in chunk:
                    raise self.rejection(response.status_code, message_in(chunk))
                message = chunk.get("message", {})
                for call in message.get("tool_calls", ()):
                    name, arguments = call["function"]["name"], call["function"].get("arguments") or {}
                    calls.append(ToolCall(call.get("id") or f"call_{len(calls)}", name, arguments))
                if text := message.get("content", ""):
                    yield text
                if chunk.get("done") or watch.tripped_by(text):
                    usage = Usage(chunk.get("prompt_eval_count", 0), chunk.get("eval_count", 0))
                    reasons = {"stop": "tool_use" if calls else "end_turn", "length": "max_tokens"}
                    reason = chunk.get("done_reason") or "stop"
                    yield Finished(reasons.get(reason, reason), usage, tuple(calls))
                    return

    def _body(self, request: Request) -> Json:
        messages = [_message(message) for message in plain_messages(request)]
        can_see = "vision" in self._description.get("capabilities", ["vision"])
        if not can_see and any("images" in message for message in messages):  # Ollama would just drop them
            raise ModelError(f"{self.spec} cannot see images. Leave them out, or use a model with vision.")
        body: Json = {"model": self.model, "messages": messages, **_NO_CUTS}
        options = {"num_ctx": self.window(), "num_predict": request.max_tokens}
        body["options"] = {name: value for name, value in options.items() if value}
        # Told not to think, a model whose template has no switch for it thinks in its answer.
        template = self._description.get("template", "")
        if "<think>" not in template or re.search(r"\.Think\b", template):
            body["think"] = False
        if request.tools and request.use_tools:
            body["tools"] = [function_form(tool) for tool in request.tools]
        if request.schema:
            body["format"] = request.schema
        return body


def _message(message: PlainMessage) -> Json:
    wire: Json = {"role": message.role, "content": message.text}
    if message.images:
        wire["images"] = [image.base64 for image in message.images]
    if message.calls:
        wire["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    if message.answers:
        wire |= {"tool_call_id": message.answers.id, "tool_name": message.answers.name}
    return wire
