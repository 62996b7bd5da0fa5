"""The chat completions format, which OpenAI made and most servers imitate."""

import json
from collections.abc import Iterable, Iterator

from docshelf.assistant.messages import Json, ToolCall, Usage
from docshelf.assistant.providers.base import Event, Finished, Provider, Request, message_in
from docshelf.assistant.providers.text_messages import (
    PlainMessage,
    RunawayWatch,
    function_form,
    plain_messages,
)
from docshelf.text import count_tokens

_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
_USUAL_WINDOWS = frozenset(2**power for power in range(9, 19))


def completion_body(request: Request, model: str, length_field: str = "max_tokens") -> Json:
    body: Json = {
        "model": model,
        "messages": [_message(message) for message in plain_messages(request)],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.max_tokens:
        body[length_field] = request.max_tokens
    if request.tools and request.use_tools:
        body["tools"] = [function_form(tool) for tool in request.tools]
        if request.forced_tool:
            body["tool_choice"] = {"type": "function", "function": {"name": request.forced_tool}}
    if request.schema:
        schema = {"name": "reply", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def completion_events(provider: Provider, request: Request, chunks: Iterable[Json]) -> Iterator[Event]:
    """A reply that came whole counts as one chunk."""
    usage, finish, refused = Usage(), None, False
    calls: dict[int, Json] = {}
    watch = RunawayWatch(request)
    for chunk in chunks:
        if chunk.get("error"):
            raise provider.rejection(200, message_in(chunk))
        usage = _usage(chunk["usage"]) if chunk.get("usage") else usage
        choice = (chunk.get("choices") or [{}])[0]
        finish = choice.get("finish_reason") or finish
        delta = choice.get("delta") or choice.get("message") or {}
        refused = refused or bool(delta.get("refusal"))
        _gather(calls, delta.get("tool_calls") or ())
        if text := delta.get("content") or delta.get("refusal"):
            yield text
            if watch.tripped_by(text):
                finish = "stop"
                break
    read = usage.total - usage.output
    if provider.address and _was_cut(request, read):
        raise provider.too_long(window=read)
    if finish:
        reason = "refusal" if refused else _STOP_REASONS.get(finish, "end_turn")
        made = tuple(_call(index, call) for index, call in calls.items())
        yield Finished("tool_use" if made and reason == "end_turn" else reason, usage, made)


def prompt_tokens(request: Request) -> int:
    return sum(count_tokens(message.text) for message in plain_messages(request))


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


def _gather(calls: dict[int, Json], pieces: Iterable[Json]) -> None:
    for piece in pieces:
        index = len(calls) if piece.get("index") is None else piece["index"]
        call = calls.setdefault(index, {"id": "", "name": "", "arguments": ""})
        function = piece.get("function") or {}
        call["id"] = piece.get("id") or call["id"]
        call["name"] = function.get("name") or call["name"]
        call["arguments"] += function.get("arguments") or ""


def _call(index: int, call: Json) -> ToolCall:
    try:
        arguments = json.loads(call["arguments"] or "{}")
    except ValueError:
        arguments = call["arguments"]  # validation fails, and tells the model why
    return ToolCall(call["id"] or f"call_{index}", call["name"], arguments)


def _usage(used: Json) -> Usage:
    details = used.get("prompt_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    prompt, output = used.get("prompt_tokens") or 0, used.get("completion_tokens") or 0
    return Usage(prompt - read - written, output, read, written)


def _was_cut(request: Request, read: int) -> bool:
    """A server that cuts a prompt to fit reports one of exactly its window's size: a round number."""
    if read in _USUAL_WINDOWS:
        least = read / 2
    elif read >= 2000 and not (read % 1000 and read % 1024):
        least = read * 1.2  # whole prompts meet these by chance too often: it takes clear signs of a loss
    else:
        return False
    return prompt_tokens(request) > least
