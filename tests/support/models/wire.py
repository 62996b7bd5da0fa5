"""A scripted turn as each API streams it."""

import base64
import json
import struct
import zlib

from tests.support.models import dialects
from tests.support.models.rules import OLDER_MODEL, search_results, signatures

FINISH_REASONS = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "refusal": "content_filter",
}


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _claude_blocks(turn, body, model):
    """Each block's opening form, with its deltas."""
    if not OLDER_MODEL.search(model):
        signed = {"type": "signature_delta", "signature": signatures(body)[-1]}
        yield (
            {"type": "thinking", "thinking": "", "signature": ""},
            [{"type": "thinking_delta", "thinking": "Hm."}, signed],
        )
    results = search_results(body)
    for segment in turn.segments:
        deltas = [
            {"type": "text_delta", "text": piece} for piece in pieces(getattr(segment, "text", segment))
        ]
        if not isinstance(segment, str):
            result = results[min(segment.index, len(results) - 1)]
            citation = {
                "type": "search_result_location",
                "source": segment.source or result["source"],
                "title": result["title"],
                "cited_text": segment.quote or result["content"][segment.block]["text"],
                "search_result_index": segment.index,
                "start_block_index": segment.block,
                "end_block_index": segment.block + 1,
            }
            deltas.insert(0, {"type": "citations_delta", "citation": citation})
        yield {"type": "text", "text": ""}, deltas
    for number, (name, arguments) in enumerate(turn.calls):
        block = {
            "type": "tool_use",
            "id": f"toolu_{len(body['messages'])}_{number}",
            "name": name,
            "input": {},
        }
        yield block, [{"type": "input_json_delta", "partial_json": p} for p in pieces(json.dumps(arguments))]


def claude_events(turn, body, model, usage):
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}}
    for index, (block, deltas) in enumerate(_claude_blocks(turn, body, model)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if turn.broken == "error":
        yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    if not turn.broken:
        delta = {"stop_reason": turn.reason, "stop_sequence": None}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": turn.output_tokens}}
        yield {"type": "message_stop"}


def claude_reply(events):
    """The message that the events build up."""
    message, arguments = next(events)["message"], ""
    for event in events:
        match event:
            case {"content_block": block}:
                message["content"].append(block)
            case {"delta": {"citation": citation}}:
                block["citations"] = [citation]
            case {"delta": {"partial_json": piece}}:
                arguments += piece
            case {"type": "content_block_stop"} if arguments:
                block["input"], arguments = json.loads(arguments), ""
            case {"type": "content_block_delta", "delta": {"type": _, **added}}:
                block |= {field: block[field] + piece for field, piece in added.items()}
            case {"type": "message_delta"}:
                message |= event["delta"]
    return message


def openai_reply(turn, prompt_tokens):
    calls = [
        {"id": f"call_{index}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for index, (name, arguments) in enumerate(turn.calls)
    ]
    message = {"role": "assistant", "content": turn.plain_text, "tool_calls": calls}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": FINISH_REASONS[turn.reason]}],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": turn.output_tokens},
    }


def openai_events(turn, model, prompt_tokens, fingerprint):
    def chunk(choices, **rest):
        return {
            "id": "1",
            "object": "chat.completion.chunk",
            "choices": choices,
            "system_fingerprint": fingerprint,
        } | rest

    deltas = dialects.deltas(model, pieces(turn.plain_text), turn.calls)
    yield from (chunk([{"index": 0, "delta": delta}]) for delta in deltas)
    if turn.broken == "error":
        yield {"error": {"message": "Overloaded"}}
    if not turn.broken:
        reason = "stop" if turn.calls and model.startswith("gemini") else turn.reason
        yield chunk([{"index": 0, "delta": {}, "finish_reason": FINISH_REASONS.get(reason, reason)}])
        yield chunk([], usage={"prompt_tokens": prompt_tokens, "completion_tokens": turn.output_tokens})


def ollama_events(turn, prompt_tokens):
    yield from ({"message": {"content": piece}, "done": False} for piece in pieces(turn.plain_text))
    for name, arguments in turn.calls:
        yield {
            "message": {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]},
            "done": False,
        }
    if turn.broken == "error":
        yield {"error": "Overloaded"}
    if not turn.broken:
        reason = "length" if turn.reason == "max_tokens" else "stop"
        yield {
            "done": True,
            "done_reason": reason,
            "prompt_eval_count": prompt_tokens,
            "eval_count": turn.output_tokens,
        }


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def json_line(event):
    return json.dumps(event).encode() + b"\n"


def aws_frame(event):
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    headers = b"".join(
        bytes([len(name)]) + name + b"\x07" + struct.pack(">H", len(value)) + value
        for name, value in [(b":event-type", b"chunk"), (b":message-type", b"event")]
    )
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
