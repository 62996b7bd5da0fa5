"""OpenAI's Responses API: what it turns down, and a scripted turn as it streams it."""

import json
from functools import cache

from pydantic import TypeAdapter, ValidationError

from tests.support.models.wire import pieces

SEALED = "gAAAAsealed"
INCOMPLETE = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}


@cache
def _sdk_types():
    from openai.types.responses import FunctionToolParam, ResponseInputItemParam, response_create_params

    fields = response_create_params.ResponseCreateParamsStreaming.__annotations__
    return set(fields), TypeAdapter(ResponseInputItemParam), TypeAdapter(FunctionToolParam)


def violation(body):
    fields, item_type, tool_type = _sdk_types()
    if unknown := set(body) - fields:
        return f"Unknown parameter: {sorted(unknown)}"
    try:
        for tool in body.get("tools", ()):
            tool_type.validate_python(tool)
        for item in body["input"]:
            item_type.validate_python(item)
    except ValidationError as error:
        return str(error)[:300]
    if body.get("max_output_tokens", 16) < 16:
        return "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16"
    wanted = body.get("text", {}).get("format")
    if wanted and wanted.get("strict", True) and wanted["schema"].get("additionalProperties") is not False:
        return "Invalid schema: 'additionalProperties' is required to be supplied and to be false."
    return _order(body["input"], body.get("store", True))


def _order(items, stored):
    kinds = [item.get("type") for item in items]
    for item, before, after in zip(items, [None, *kinds], [*kinds[1:], None], strict=False):
        if item.get("type") == "reasoning":
            if not stored and item.get("encrypted_content") != SEALED:
                return "Item not found. Items are not persisted when `store` is set to false."
            if after not in ("message", "function_call"):
                return "Item of type 'reasoning' was provided without its required following item."
        elif "id" in item and before not in ("reasoning", "message", "function_call"):
            return "Item was provided without its required 'reasoning' item."
    asked, answered = (
        sorted(item["call_id"] for item in items if item.get("type") == kind)
        for kind in ("function_call", "function_call_output")
    )
    return None if asked == answered else "No tool output found for function call."


def events(turn, body, prompt_tokens):
    serial = len(body["input"])
    items = [{"type": "reasoning", "id": f"rs_{serial}", "summary": [], "encrypted_content": SEALED}]
    if turn.plain_text:
        content = [{"type": "output_text", "text": turn.plain_text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{serial}", "role": "assistant", "status": "completed"}
        items.append(message | {"content": content, "phase": "final_answer"})
    for number, (name, arguments) in enumerate(turn.calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        ids = {"id": f"fc_{serial}_{number}", "call_id": f"call_{serial}_{number}"}
        items.append({"type": "function_call", "name": name, "arguments": text} | ids)
    yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
    for item in items:
        yield {"type": "response.output_item.added", "item": {"type": item["type"], "id": item["id"]}}
        if item["type"] == "message":
            yield from ({"type": "response.output_text.delta", "delta": p} for p in pieces(turn.plain_text))
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": prompt_tokens, "output_tokens": turn.output_tokens}
    response = {"status": "completed", "output": items, "usage": usage}
    if turn.broken == "error":
        response |= {"status": "failed", "error": {"code": "server_error", "message": "Overloaded"}}
    elif turn.reason not in ("end_turn", "tool_use"):
        reason = INCOMPLETE.get(turn.reason, turn.reason)
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if turn.broken in ("", "error"):
        yield {"type": f"response.{response['status']}", "response": response}
