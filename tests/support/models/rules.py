"""The requests that the APIs turn down with a 400. Each check returns the reason, or None."""

import hashlib
import json
import re

OLDER_MODEL = re.compile(r"claude-(3|[a-z]+-4-[0-5])")
BLOCK_TYPES = {"text", "image", "search_result", "thinking", "tool_use", "tool_result"}
SCHEMA_KEYWORDS = {
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "minItems",
    "enum",
    "const",
}
SCHEMA_KEYWORDS |= {"anyOf", "allOf", "$ref", "$defs", "description", "title", "format"}


def blocks_of(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def messages_of(body):
    """The messages, or the Responses API's items in their likeness."""
    if "messages" in body:
        return body["messages"]
    return [
        {
            "content": [{"type": "text", "text": block.get("text", "")} for block in blocks_of(item)]
            or item.get("output")
        }
        for item in body["input"]
    ]


def all_blocks(body):
    for message in messages_of(body):
        for block in blocks_of(message):
            yield block
            if block["type"] == "tool_result":
                yield from blocks_of(block)


def search_results(body):
    return [block for block in all_blocks(body) if block["type"] == "search_result"]


def without_cache_marks(value):
    if isinstance(value, dict):
        return {key: without_cache_marks(item) for key, item in value.items() if key != "cache_control"}
    return [without_cache_marks(item) for item in value] if isinstance(value, list) else value


def signatures(body):
    """For each number of turns from 0, what ties a thinking block to all that came before it."""
    digest, found = hashlib.sha256(), []
    for part in [[body.get("system"), body.get("tools")], *body["messages"]]:
        digest.update(json.dumps(without_cache_marks(part), sort_keys=True).encode())
        found.append(digest.hexdigest())
    return found


def _parameters(body, model):
    if {"temperature", "top_p", "top_k"} & set(body):
        return "sampling parameters are not supported"
    if body["messages"][0]["role"] != "user":
        return "the first message must be the user's"
    if not OLDER_MODEL.search(model):
        if body["messages"][-1]["role"] == "assistant":
            return "this model does not support prefill"
        if body.get("tool_choice", {}).get("type") in ("tool", "any"):
            return "this model does not support a forced tool_choice"
    if json.dumps(body).count('"cache_control": {') > 4:
        return "at most 4 cache_control marks are allowed"
    return None


def _content(body, model):
    texts = [b for block in all_blocks(body) for b in (blocks_of(block) if "source" in block else [block])]
    if any(block["type"] == "text" and not block["text"].strip() for block in texts):
        return "text blocks must hold more than white space"
    if any(
        block["type"] == "text" and set(block) - {"type", "text", "citations", "cache_control"}
        for block in texts
    ):
        return "a text block has an unknown field"
    if any(block.get("type") not in BLOCK_TYPES for block in all_blocks(body)):
        return "a content block has an unknown type"
    if not all(blocks_of(message) for message in body["messages"]):
        return "messages must have content"
    return None


def _tool_results(body, model):
    asked = []
    for message in body["messages"]:
        blocks = blocks_of(message)
        answered = [block.get("tool_use_id") for block in blocks if block["type"] == "tool_result"]
        if sorted(answered) != sorted(asked) or any(b["type"] != "tool_result" for b in blocks[: len(asked)]):
            return "each tool_use needs its tool_result at the start of the very next message"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if asked and "tools" not in body:
            return "requests which include tool_use or tool_result blocks must define tools"
    return None


def _history(body, model):
    for message, signature in zip(body["messages"], signatures(body), strict=False):
        for block in blocks_of(message):
            if block["type"] == "thinking" and block["signature"] != signature:
                return "the system prompt, the tools or an earlier turn changed before a thinking block"
        kinds = {block["type"] for block in blocks_of(message)}
        if "tool_use" in kinds and "thinking" not in kinds and not OLDER_MODEL.search(model):
            return "thinking blocks must be returned"
    return None


def _citations(body, model):
    enabled = {bool(block.get("citations", {}).get("enabled")) for block in search_results(body)}
    if len(enabled) > 1:
        return "citations must be on for all search results or for none"
    if True in enabled and "format" in body.get("output_config", {}):
        return "output_config.format cannot be used with citations"
    for block in all_blocks(body):
        kinds = {inner["type"] for inner in blocks_of(block)} if block["type"] == "tool_result" else set()
        if "search_result" in kinds and len(kinds) > 1:
            return "a tool_result with a search_result may hold no other block type"
    return None


def _format(body, model):
    pending = [body["output_config"]["format"]["schema"]] if "format" in body.get("output_config", {}) else []
    optional = unions = 0
    while pending:
        schema = pending.pop()
        optional += len(set(schema.get("properties", ())) - set(schema.get("required", ())))
        unions += sum("anyOf" in each for each in schema.get("properties", {}).values())
        if optional > 24:
            return "Schemas contains too many optional parameters (limit: 24)"
        if unions > 16:
            return "Schemas contains too many parameters with union types (limit: 16)"
        if unknown := set(schema) - SCHEMA_KEYWORDS:
            return f"unsupported schema keywords: {sorted(unknown)}"
        if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
            return "objects must set additionalProperties to false"
        pending += [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        pending += [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]
    return None


def _bedrock(body, model):
    earlier = re.search(r"claude-(3|[a-z]+-4-([0-6]\b|2025))|application-inference-profile", model)
    if model.startswith("/model/") and earlier and body["anthropic_version"] != "bedrock-2023-05-31":
        return f"Invalid API version: {body['anthropic_version']}"
    return None


def claude_violation(body, model):
    checks = (_bedrock, _parameters, _content, _tool_results, _history, _citations, _format)
    return next(filter(None, (check(body, model) for check in checks)), None)


def openai_violation(body):
    asked = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in asked:
                return "a tool message must answer a call of the message before"
            asked.remove(message["tool_call_id"])
        elif asked:
            return "each tool call needs a tool message"
        else:
            asked = [call["id"] for call in message.get("tool_calls", ())]
    return None
