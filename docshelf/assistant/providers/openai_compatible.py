"""OpenAI's chat completions, and any server that imitates them."""

import json
import os
from collections.abc import Iterator
from typing import Any

from docshelf.assistant.messages import Json, ToolCall, Usage
from docshelf.assistant.providers.base import Event, Finished, Provider, Request
from docshelf.assistant.providers.ollama import Ollama
from docshelf.assistant.providers.plain import PlainMessage, RunawayWatch, function_form, plain_messages
from docshelf.text import count_tokens

_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
_USUAL_WINDOWS = frozenset(2**power for power in range(9, 19))


class OpenAI(Provider):
    name = "openai"
    credentials = "OPENAI_API_KEY and OPENAI_BASE_URL"
    key_setting = "OPENAI_API_KEY"
    _ollama: Ollama | None = None

    @property
    def address(self) -> str:
        return os.environ.get("OPENAI_BASE_URL", "")

    def window(self) -> int | None:
        return self._ollama.window() if self._ollama else super().window()

    def _missing_setup(self) -> str | None:
        if self.address or os.environ.get("OPENAI_API_KEY"):
            return None
        return "There is no API key: set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."

    def _connect(self) -> Any:
        import openai

        # The SDK insists on a key; a local server ignores it.
        key = os.environ.get("OPENAI_API_KEY", "").strip() or "none"
        return openai.OpenAI(api_key=key, base_url=self.address or None).chat.completions

    def _stream(self, request: Request) -> Iterator[Event]:
        if not self._ollama:
            yield from self._completion(request)
        if self._ollama:
            yield from self._ollama.stream(request)

    def _completion(self, request: Request) -> Iterator[Event]:
        body = self._body(request)
        usage, finish, refused = Usage(), None, False
        calls: dict[int, Json] = {}
        watch = RunawayWatch(request)
        with self.client.create(**body) as stream:
            for number, chunk in enumerate(stream):
                # Through this API Ollama drops what does not fit without a sign; through its own it refuses.
                if number == 0 and chunk.system_fingerprint == "fp_ollama":
                    self._ollama = Ollama.behind(self.address, self.model)
                    if self._ollama:
                        return
                usage = _usage(chunk.usage) if chunk.usage else usage
                if not chunk.choices:
                    continue
                finish = chunk.choices[0].finish_reason or finish
                if delta := chunk.choices[0].delta:
                    refused = refused or bool(delta.refusal)
                    _gather(calls, delta.tool_calls or ())
                    if text := delta.content or delta.refusal:
                        yield text
                        if watch.tripped_by(text):
                            finish = "stop"
                            break
        if self.address and _was_cut(body, usage):
            raise self.too_long()
        if finish:
            reason = "refusal" if refused else _STOP_REASONS.get(finish, "end_turn")
            made = tuple(_call(index, call) for index, call in calls.items())
            yield Finished("tool_use" if made and reason == "end_turn" else reason, usage, made)

    def _body(self, request: Request) -> Json:
        body: Json = {
            "model": self.model,
            "messages": [_message(message) for message in plain_messages(request)],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.max_tokens:  # OpenAI has renamed it; its imitators have not
            body["max_tokens" if self.address else "max_completion_tokens"] = request.max_tokens
        if request.tools and request.use_tools:
            body["tools"] = [function_form(tool) for tool in request.tools]
            if request.forced_tool:
                body["tool_choice"] = {"type": "function", "function": {"name": request.forced_tool}}
        if request.schema:
            schema = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body


def _message(message: PlainMessage) -> Json:
    wire: Json = {"role": message.role, "content": message.text}
    if message.images:
        urls = [f"data:{image.media_type};base64,{image.base64}" for image in message.images]
        wire["content"] = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        wire["content"] += [{"type": "text", "text": message.text}] if message.text else []
    if message.calls:
        wire["tool_calls"] = [
            {
                "id": c.id,
                "type": "function",
                "function": {"name": c.name, "arguments": json.dumps(c.arguments)},
            }
            for c in message.calls
        ]
    if message.answers:
        wire["tool_call_id"] = message.answers.id
    return wire


def _gather(calls: dict[int, Json], pieces: Any) -> None:
    for piece in pieces:
        index = len(calls) if piece.index is None else piece.index
        call = calls.setdefault(index, {"id": "", "name": "", "arguments": ""})
        call["id"] = piece.id or call["id"]
        if piece.function:
            call["name"] = piece.function.name or call["name"]
            call["arguments"] += piece.function.arguments or ""


def _call(index: int, call: Json) -> ToolCall:
    try:
        arguments = json.loads(call["arguments"] or "{}")
    except ValueError:
        arguments = call["arguments"]  # validation fails, and tells the model why
    return ToolCall(call["id"] or f"call_{index}", call["name"], arguments)


def _usage(used: Any) -> Usage:
    details = used.prompt_tokens_details
    read, written = (details.cached_tokens or 0, details.cache_write_tokens or 0) if details else (0, 0)
    return Usage((used.prompt_tokens or 0) - read - written, used.completion_tokens or 0, read, written)


def _was_cut(body: Json, usage: Usage) -> bool:
    """A server that cuts a prompt to fit reports one of exactly its window's size."""
    read = usage.total - usage.output
    return read in _USUAL_WINDOWS and count_tokens(str(body["messages"])) > read / 2
