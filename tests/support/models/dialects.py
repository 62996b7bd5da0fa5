"""How services differ within the chat completions format. The start of a model's id chooses one.

A violation is a request that a client should have known not to send. A refusal is one that it can learn of
only by trying. The wordings are the services' own.
"""

import json
from itertools import pairwise

THOUGHT = "First I will think."
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
DETAIL = {"type": "reasoning.encrypted", "data": "c2VhbGVk", "index": 0}
MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}


def violation(body):
    model = body["model"]
    roles = [message["role"] for message in body["messages"]]
    if model.startswith("mistral") and ("tool", "user") in pairwise(roles):
        return "Unexpected role 'user' after role 'tool'"
    for message in body["messages"]:
        calls = message.get("tool_calls")
        if model.startswith("gemini"):
            if calls and calls[0].get("extra_content") != SIGNATURE:
                return "Function call is missing a thought_signature in functionCall parts."
        elif model.startswith("deepseek"):
            if calls and message.get("reasoning_content") != THOUGHT:
                return "The `reasoning_content` in the thinking mode must be passed back to the API."
        elif model.startswith("google/"):  # through OpenRouter
            if calls and message.get("reasoning_details") != [DETAIL]:
                return "Gemini models require OpenRouter reasoning details to be preserved in each request."
        elif unknown := set(message) - MESSAGE_FIELDS:
            return f"Extra inputs are not permitted: {sorted(unknown)}"
    return None


def refusal(body):
    """The status and the message."""
    model = body["model"]
    if model.startswith("gpt-6") and "tools" in body and body.get("reasoning_effort") != "none":
        return 400, (
            f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
    if model.startswith("gpt-6") and "max_tokens" in body:
        return 400, (
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
    if model.startswith("deepseek") and body.get("response_format", {}).get("type") == "json_schema":
        return 400, "This response_format type is unavailable now"
    if model.startswith("deepseek") and "tool_choice" in body:
        return 400, "Thinking mode does not support this tool_choice"
    if model.startswith("magistral") and "stream_options" in body:
        return 422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}
    return None


def deltas(model, texts, calls):
    """The deltas of a reply, from its pieces of text and the name and arguments of each call."""
    yield {"role": "assistant"}
    if model.startswith("deepseek"):
        yield from ({"reasoning_content": word, "content": None} for word in THOUGHT.partition(" "))
    if model.startswith("google/"):
        yield {"reasoning_details": [DETAIL]}
    if model.startswith("magistral"):
        yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]}
        yield {"content": [{"type": "text", "text": "".join(texts[:1])}]}
        texts = texts[1:]
    yield from ({"content": text} for text in texts)
    for index, (name, arguments) in enumerate(calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        if model.startswith("gemini"):  # whole, and with no index or always the first
            call = {
                "id": "" if "flash" in model else f"id{index}",
                "function": {"name": name, "arguments": text},
            }
            call |= {"index": 0} if "flash" in model else {}
            yield {"tool_calls": [call | ({} if index else {"extra_content": SIGNATURE})]}
        else:
            yield {"tool_calls": [{"index": index, "id": f"call_{index}", "function": {"name": name}}]}
            for start in range(0, len(text), 7):
                yield {"tool_calls": [{"index": index, "function": {"arguments": text[start : start + 7]}}]}
