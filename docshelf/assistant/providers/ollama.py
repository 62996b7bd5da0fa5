"""Ollama's own API: unlike its imitation of OpenAI's, it can refuse a prompt rather than cut it."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from docshelf.assistant.messages import Json, ToolCall, Usage
from docshelf.assistant.providers.base import Event, Finished, Provider, Request, is_loopback
from docshelf.assistant.providers.plain import PlainMessage, RunawayWatch, function_form, plain_messages

_PORT = 11434
_PATIENCE = 600  # seconds: loading a model and reading a long prompt on a CPU are slow


class Ollama(Provider):
    name = "ollama"
    credentials = "OLLAMA_HOST"
    when_unreachable = "Start it with `ollama serve`, or set OLLAMA_HOST."
    when_unknown = "Fetch it with `ollama pull`, or choose one from `ollama list`."
    when_too_long = "Send less, or raise OLLAMA_CONTEXT_LENGTH on the server."

    def __init__(self, model: str, host: str = "") -> None:
        super().__init__(model)
        self._host = host or os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"

    @classmethod
    def behind(cls, openai_url: str, model: str) -> "Ollama | None":
        """The Ollama that serves an OpenAI-compatible address, unless a gateway hides its own API."""
        ollama = cls(model, openai_url.rstrip("/").removesuffix("/v1"))
        return ollama if ollama.client.get("/api/version").is_success else None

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

    def window(self) -> int | None:
        if self.obstacle():
            return None
        with suppress(Exception):  # the request that follows meets the same failure, and reports it
            self.client.post("/api/generate", json={"model": self.model})  # only a loaded model has a window
            for loaded in self.client.get("/api/ps").json()["models"]:
                if loaded["name"] in (self.model, f"{self.model}:latest"):
                    return int(loaded["context_length"])
        return None

    def _stream(self, request: Request) -> Iterator[Event]:
        calls: list[ToolCall] = []
        watch = RunawayWatch(request)
        with self.client.stream("POST", "/api/chat", json=self._body(request)) as response:
            for line in filter(None, response.iter_lines()):
                chunk = json.loads(line) if line.startswith("{") else {"error": line}
                if response.is_error or "error" in chunk:
                    raise self.rejection(response.status_code, str(chunk.get("error", line)))
                message = chunk.get("message", {})
                for call in message.get("tool_calls", ()):
                    name, arguments = call["function"]["name"], call["function"].get("arguments") or {}
                    calls.append(ToolCall(call.get("id") or f"call_{len(calls)}", name, arguments))
                if text := message.get("content", ""):
                    yield text
                if chunk.get("done") or watch.tripped_by(text):
                    usage = Usage(chunk.get("prompt_eval_count", 0), chunk.get("eval_count", 0))
                    reason = "tool_use" if calls else "end_turn"
                    cut = chunk.get("done_reason") == "length"
                    yield Finished("max_tokens" if cut else reason, usage, tuple(calls))
                    return

    def _body(self, request: Request) -> Json:
        messages = [_message(message) for message in plain_messages(request)]
        body: Json = {"model": self.model, "messages": messages, "truncate": False, "shift": False}
        if request.max_tokens:
            body["options"] = {"num_predict": request.max_tokens}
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
