"""OpenAI's Responses API, the only one on which its current models can both reason and use tools."""

import json
from collections.abc import Iterable, Iterator

from docshelf.assistant.messages import Json, Usage
from docshelf.assistant.providers.base import Event, Finished, Provider, Request, message_in
from docshelf.assistant.providers.text_messages import PlainMessage, call_from, function_form, plain_messages

_LEAST_OUTPUT = 16  # the API refuses a lower limit
_STOP_REASONS = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}
_TEXT_DELTAS = ("response.output_text.delta", "response.refusal.delta")
_ENDS = ("response.completed", "response.incomplete", "response.failed")


def response_body(request: Request, model: str) -> Json:
    """Unless told otherwise, this API stores each conversation, and takes only a subset of schemas."""
    items = [item for message in plain_messages(request) for item in _items(message)]
    body: Json = {"model": model, "input": items, "stream": True, "store": False}
    if request.max_tokens:
        body["max_output_tokens"] = max(request.max_tokens, _LEAST_OUTPUT)
    if request.tools and request.use_tools:
        functions = (function_form(tool)["function"] for tool in request.tools)
        body["tools"] = [{"type": "function", "strict": False, **function} for function in functions]
        if request.forced_tool:
            body["tool_choice"] = {"type": "function", "name": request.forced_tool}
    if request.schema:
        body["text"] = {
            "format": {"type": "json_schema", "name": "reply", "schema": request.schema, "strict": False}
        }
    return body


def response_events(provider: Provider, events: Iterable[Json]) -> Iterator[Event]:
    """A reply that came whole counts as one event."""
    items: list[Json] = []
    streamed = False
    for event in events:
        kind = event.get("type")
        if kind == "error":
            raise provider.rejection(200, message_in(event))
        if kind in _TEXT_DELTAS:
            streamed = True
            yield event["delta"]
        elif kind == "response.output_item.done":
            items.append(event["item"])
        elif kind in _ENDS or "output" in event:
            response = event.get("response", event)
            if response.get("error") or response.get("status") == "failed":
                raise provider.rejection(200, message_in(response.get("error")))
            items = items or response.get("output") or []
            if not streamed:
                yield from (part.get("text") or part.get("refusal") or "" for part in _parts(items))
            yield _finished(response, items)


def _items(message: PlainMessage) -> Iterator[Json]:
    if message.source and (kept := message.source.blocks_in("responses")):
        yield from kept
    elif message.answers:
        yield {"type": "function_call_output", "call_id": message.answers.id, "output": message.text}
    elif message.images:
        content = [
            {"type": "input_image", "image_url": image.url, "detail": "auto"} for image in message.images
        ]
        content += [{"type": "input_text", "text": message.text}] if message.text else []
        yield {"role": message.role, "content": content}
    else:
        if message.text:
            yield {"role": message.role, "content": message.text}
        for call in message.calls:
            arguments = json.dumps(call.arguments)
            yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


def _parts(items: list[Json]) -> list[Json]:
    return [part for item in items if item["type"] == "message" for part in item["content"]]


def _finished(response: Json, items: list[Json]) -> Finished:
    calls = tuple(
        call_from(item["call_id"], item["name"], item["arguments"])
        for item in items
        if item["type"] == "function_call"
    )
    if any(part["type"] == "refusal" for part in _parts(items)):
        reason = "refusal"
    elif response.get("status") == "completed":
        reason = "tool_use" if calls else "end_turn"
    else:
        stated = (response.get("incomplete_details") or {}).get("reason") or str(response.get("status"))
        reason = _STOP_REASONS.get(stated, stated)
    used = response.get("usage") or {}
    details = used.get("input_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    usage = Usage(
        (used.get("input_tokens") or 0) - read - written, used.get("output_tokens") or 0, read, written
    )
    # Nothing is stored, so reasoning can go back only with its content, and with the item that it led to.
    returnable = all(item.get("encrypted_content") for item in items if item["type"] == "reasoning")
    blocks = tuple(items) if returnable and items and items[-1]["type"] != "reasoning" else ()
    return Finished(reason, usage, calls, blocks, "responses")
