"""The chat completions format, which OpenAI made and most servers imitate."""

import json
from collections.abc import Iterable, Iterator

from docshelf.assistant.messages import Json, Usage
from docshelf.assistant.providers.base import Event, Finished, Provider, Request, message_in
from docshelf.assistant.providers.text_messages import (
    PlainMessage,
    RunawayWatch,
    call_from,
    function_form,
    plain_messages,
)

# Any other reason is passed on as it is, and so marks the reply as incomplete.
_STOP_REASONS = {
    **dict.fromkeys(["stop", "eos", "eos_token", "complete", "tool_calls", "function_call"], "end_turn"),
    **dict.fromkeys(["length", "model_length"], "max_tokens"),
    "content_filter": "refusal",
}
_SIGNATURE = "extra_content"  # Gemini's, on a call or on a message
_THINKING = ("reasoning_content", "reasoning_details")  # DeepSeek's text, and OpenRouter's list


def completion_body(request: Request, model: str) -> Json:
    body: Json = {
        "model": model,
        # Thinking is wanted back only where there are tools, and some servers refuse it elsewhere.
        "messages": [_message(message, bool(request.tools)) for message in plain_messages(request)],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.max_tokens:
        body["max_tokens"] = request.max_tokens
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
    calls: list[Json] = []
    thinking: Json = {}
    watch = RunawayWatch(request)
    for chunk in chunks:
        choice = (chunk.get("choices") or [{}])[0]
        if error := chunk.get("error") or choice.get("error"):
            raise provider.rejection(200, message_in(error))
        usage = _usage(chunk["usage"]) if chunk.get("usage") else usage
        finish = choice.get("finish_reason") or finish
        delta = choice.get("delta") or choice.get("message") or {}
        refused = refused or bool(delta.get("refusal"))
        _gather_thinking(thinking, delta)
        for piece in delta.get("tool_calls") or ():
            _gather_call(calls, piece)
        if text := _text(delta.get("content")) or delta.get("refusal"):
            yield text
            if watch.tripped_by(text):
                finish = "stop"
                break
    if finish:
        reason = "refusal" if refused else _STOP_REASONS.get(finish.lower(), finish)
        made = tuple(
            call_from(c["id"] or f"call_{n}", c["name"], c["arguments"]) for n, c in enumerate(calls)
        )
        signatures = [call.get(_SIGNATURE) for call in calls]
        blocks = ({"thinking": thinking, "signatures": signatures},) if thinking or any(signatures) else ()
        yield Finished(
            "tool_use" if made and reason == "end_turn" else reason, usage, made, blocks, "completions"
        )


def _message(message: PlainMessage, with_thinking: bool) -> Json:
    wire: Json = {"role": message.role, "content": message.text}
    if message.images:
        wire["content"] = [{"type": "image_url", "image_url": {"url": image.url}} for image in message.images]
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
    for kept in message.source.blocks_in("completions") if message.source and with_thinking else ():
        wire |= kept["thinking"]
        for call, signature in zip(wire.get("tool_calls", ()), kept["signatures"], strict=False):
            call |= {_SIGNATURE: signature} if signature else {}
    return wire


def _text(content: str | list[Json] | None) -> str:
    """Mistral's thinking models send a list of parts."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content or ""


def _gather_thinking(thinking: Json, delta: Json) -> None:
    for field in _THINKING:
        if (piece := delta.get(field)) is not None:
            thinking[field] = thinking[field] + piece if field in thinking else piece
    if delta.get(_SIGNATURE):
        thinking[_SIGNATURE] = delta[_SIGNATURE]


def _gather_call(calls: list[Json], piece: Json) -> None:
    """Gemini sends each call whole, with no index or all with the same one, and at times with no id."""
    function, index = piece.get("function") or {}, piece.get("index")
    arguments = function.get("arguments") or ""
    call = next((call for call in reversed(calls) if index in (None, call["index"])), None)
    if call is None or (
        function.get("name") and call["name"] and _is_another(call, piece.get("id"), arguments)
    ):
        calls.append(call := {"index": index, "id": "", "name": "", "arguments": ""})
    call["id"] = piece.get("id") or call["id"]
    call["name"] = function.get("name") or call["name"]
    call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    call[_SIGNATURE] = piece.get(_SIGNATURE) or call.get(_SIGNATURE)


def _is_another(call: Json, id: str | None, arguments: object) -> bool:
    """A name alone does not tell, for some servers repeat it with every piece."""
    is_whole = call["arguments"] and isinstance(call_from("", "", call["arguments"]).arguments, dict)
    return bool((id and id != call["id"]) or (is_whole and arguments))


def _usage(used: Json) -> Usage:
    details = used.get("prompt_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    prompt, output = used.get("prompt_tokens") or 0, used.get("completion_tokens") or 0
    return Usage(prompt - read - written, output, read, written)
