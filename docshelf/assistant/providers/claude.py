"""Claude's Messages API."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from docshelf.advice import Notice
from docshelf.assistant.messages import Image, Json, Message, Part, ToolCall, ToolResult, Usage, passages_in
from docshelf.assistant.prompt_tags import title_of
from docshelf.assistant.providers.base import (
    Cited,
    Event,
    Finished,
    Provider,
    RejectedError,
    Request,
    UnavailableError,
    or_local_model,
    unstreamed,
)
from docshelf.assistant.providers.claude_schemas import enforceable_form
from docshelf.fences import markdown_blocks
from docshelf.types import Passage

MAX_TOKENS = 16_000  # thinking counts toward it
_CACHE = {"type": "ephemeral"}
_CAN_BE_FORCED = re.compile(r"claude-(3|[a-z]+-4)\b")  # later models answer a forced tool with a 400
_CREDENTIAL_SETTINGS = ("API_KEY", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID")
_NO_KEY = Notice("There is no API key:", or_local_model("set ANTHROPIC_API_KEY"))


class Claude(Provider):
    """The translation, which is the same wherever Claude is hosted."""

    native_citations = keeps_tools = True
    address_setting: ClassVar[str]
    _can_bar_tools = True

    @property
    def has_tools_under_schema(self) -> bool:
        return True

    @property
    def address(self) -> str:
        return os.environ.get(self.address_setting, "")

    def _adapt_to(self, rejection: RejectedError) -> bool:
        """Bedrock has been known to refuse a `tool_choice` of none. A barred call is still not run."""
        is_new = self._can_bar_tools and "tool_choice" in rejection.said and "none" in rejection.said
        self._can_bar_tools &= not is_new
        return is_new

    def _stream(self, request: Request) -> Iterator[Event]:
        started = False
        with self.client.messages.stream(**self._body(request)) as stream:
            if whole := unstreamed(stream.response):
                yield from _events_of(whole)
                return
            for event in stream:
                started = True
                if event.type == "text":
                    yield event.text
                elif event.type == "content_block_stop" and event.content_block.type == "text":
                    yield from _citations(event.content_block)
            if started and stream.current_message_snapshot.stop_reason:
                yield _finished(stream.current_message_snapshot)

    def _body(self, request: Request) -> Json:
        body: Json = {
            "model": self.model,
            "max_tokens": request.max_tokens or MAX_TOKENS,
            "messages": [{"role": turn.role, "content": _content(turn)} for turn in request.turns()],
        }
        if request.system:
            body["system"] = [_block(request.system)]
        if request.tools:
            body["tools"] = list(request.tools)  # even when unwanted: they may not change within a chat
            if not request.use_tools and self._can_bar_tools:
                body["tool_choice"] = {"type": "none"}
            elif request.forced_tool and _CAN_BE_FORCED.search(self.model):
                body["tool_choice"] = {"type": "tool", "name": request.forced_tool}
        cites = any(passages_in(request.messages))  # citations and a format together are a 400
        if request.schema and not cites and (schema := enforceable_form(request.schema)):
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if request.cache:
            _mark_shared_prefix(body, request.messages[0])
            self._cache_history(body)
        return body

    def _cache_history(self, body: Json) -> None:
        body["messages"][-1]["content"][-1]["cache_control"] = _CACHE


class Anthropic(Claude):
    name = "anthropic"
    credentials = key_setting = "ANTHROPIC_API_KEY"
    address_setting = "ANTHROPIC_BASE_URL"

    def _missing_setup(self) -> str | None:
        # Looks where the SDK will, to spare its slow import when there is nothing to find.
        if any(os.environ.get(f"ANTHROPIC_{name}") for name in _CREDENTIAL_SETTINGS):
            return None
        default = (
            Path(os.environ.get("APPDATA", ""), "Anthropic") if os.name == "nt" else "~/.config/anthropic"
        )
        profiles = Path(os.environ.get("ANTHROPIC_CONFIG_DIR") or default).expanduser() / "configs"
        return None if profiles.is_dir() else _NO_KEY

    def _connect(self) -> Any:
        import anthropic

        client = anthropic.Anthropic()
        if not (client.api_key or client.auth_token or client.credentials):
            raise UnavailableError(_NO_KEY)
        return client

    def _cache_history(self, body: Json) -> None:
        body["cache_control"] = _CACHE


def _mark_shared_prefix(body: Json, first: Message) -> None:
    """Caches what other chats may start with too: the system prompt, and the picks."""
    if "system" in body:
        body["system"][-1]["cache_control"] = _CACHE
    if picks := [n for n, part in enumerate(first.parts) if isinstance(part, Passage) and part.picked]:
        body["messages"][0]["content"][picks[-1]]["cache_control"] = _CACHE


def _content(message: Message) -> list[Json]:
    return list(message.blocks_in("claude")) or [_block(part) for part in message.parts]


def _block(part: Part) -> Json:
    match part:
        case str():
            return {"type": "text", "text": part}
        case Image():
            source = {"type": "base64", "media_type": part.media_type, "data": part.base64}
            return {"type": "image", "source": source}
        case Passage():
            return {
                "type": "search_result",
                "source": part.ref,
                "title": title_of(part),
                "content": _citable_blocks(part.text),
                "citations": {"enabled": True},
            }
        case ToolCall():
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}
        case ToolResult():
            content = [_block(passage) for passage in part.passages] or part.text
            failed = {"is_error": True} if part.failed else {}
            return {"type": "tool_result", "tool_use_id": part.call.id, "content": content, **failed}


@lru_cache(1024)  # a chat sends each passage again with every question
def _citable_blocks(text: str) -> list[Json]:
    return [_block(block) for block in markdown_blocks(text.strip("\n") or "(empty)")]


def _events_of(whole: Json) -> Iterator[Event]:
    from anthropic import types

    message = types.Message.model_construct(**whole)
    if message.stop_reason:
        for block in message.content:
            if block.type == "text":
                yield block.text
                yield from _citations(block)
        yield _finished(message)


def _citations(block: Any) -> Iterator[Cited]:
    for cited in block.citations or ():
        if cited.type == "search_result_location":
            yield Cited(cited.search_result_index, cited.source, cited.cited_text)


def _finished(message: Any) -> Finished:
    used = message.usage
    usage = Usage(
        used.input_tokens or 0,
        used.output_tokens or 0,
        used.cache_read_input_tokens or 0,
        used.cache_creation_input_tokens or 0,
    )
    calls = tuple(ToolCall(b.id, b.name, b.input) for b in message.content if b.type == "tool_use")
    # The API sends blank text blocks, but does not take them back.
    kept = [block for block in message.content if block.type != "text" or block.text.strip()]
    blocks = tuple(block.to_dict(mode="json", exclude_none=True, warnings=False) for block in kept)
    return Finished(message.stop_reason, usage, calls, blocks)
