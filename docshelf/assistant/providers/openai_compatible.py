"""OpenAI, and any server that imitates it."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from docshelf.assistant.messages import Json
from docshelf.assistant.providers.base import Event, Provider, RejectedError, Request, unstreamed
from docshelf.assistant.providers.completions import completion_body, completion_events
from docshelf.assistant.providers.ollama import Ollama
from docshelf.assistant.providers.responses import response_body, response_events
from docshelf.assistant.providers.silent_cuts import CutCheck
from docshelf.assistant.providers.text_messages import plain_messages
from docshelf.text import count_tokens

_OWN_URL = "https://api.openai.com/v1"
_OWN_HOST = re.compile(r"(.+\.)?api\.openai\.com")
_SAFE_TOKENS = 2500  # of ours: these fit the smallest window that Ollama chooses
# What a server names in its refusal, when it wants a request put in another way.
_QUIRKS = ("v1/responses", "max_completion_tokens", "stream_options")


class OpenAI(Provider):
    name = "openai"
    credentials = "OPENAI_API_KEY and OPENAI_BASE_URL"
    key_setting = "OPENAI_API_KEY"

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._ollama: Ollama | None = None
        self._quirks: set[str] = set()
        self._cuts = CutCheck(self, self._completion)

    @property
    def address(self) -> str:
        return os.environ.get("OPENAI_BASE_URL", "")

    @property
    def uses_responses(self) -> bool:
        """True for OpenAI's own service, and for a gateway to it that has asked for that API and has it."""
        is_own = not self.address or _OWN_HOST.fullmatch(urlsplit(self.address).hostname or "")
        return bool(is_own) or ("v1/responses" in self._quirks and "no responses" not in self._quirks)

    @property
    def has_tools_under_schema(self) -> bool:
        return self.uses_responses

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
        default = _OWN_URL if "OPENAI_BASE_URL" in os.environ else None  # it would take "" for an address
        return openai.OpenAI(api_key=key, base_url=self.address or default)

    def _adapt_to(self, rejection: RejectedError) -> bool:
        if not self.uses_responses:
            learned = {quirk for quirk in _QUIRKS if quirk in rejection.said}
        else:
            learned = {"no responses"} if self._quirks and rejection.status in (404, 405, 501) else set()
        is_new = not learned <= self._quirks
        self._quirks |= learned
        return is_new

    def _stream(self, request: Request) -> Iterator[Event]:
        if self.uses_responses:
            with self.client.responses.create(**response_body(request, self.model)) as stream:
                yield from response_events(self, _chunks(stream))
        elif not self._ollama:
            yield from self._checked_completion(request)
        if self._ollama:
            yield from self._ollama.stream(request)

    def _checked_completion(self, request: Request) -> Iterator[Event]:
        events = self._cuts.stream(request)
        if (first := next(events, None)) is None:
            return
        # A cut shows only at the end. A reply that nobody has seen can be asked for again with less.
        at_risk = self._cuts.is_known_to_cut and not self.window() and _tokens(request) > _SAFE_TOKENS
        yield from [first, *events] if at_risk else chain([first], events)

    def _completion(self, request: Request) -> Iterator[Event]:
        with self.client.chat.completions.create(**self._completion_body(request)) as stream:
            chunks = _chunks(stream)
            first = next(chunks, {})
            # Through this API Ollama drops what does not fit without a sign; through its own it refuses.
            if first.get("system_fingerprint") == "fp_ollama" and not self._cuts.is_known_to_cut:
                self._ollama = Ollama.behind(self.address, self.model)
                self._cuts.is_known_to_cut = True
            if not self._ollama:
                yield from completion_events(self, request, chain([first], chunks))

    def _completion_body(self, request: Request) -> Json:
        body = completion_body(request, self.model)
        if "max_completion_tokens" in self._quirks and request.max_tokens:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if "stream_options" in self._quirks:
            del body["stream_options"]
        if "no responses" in self._quirks and "tools" in body:
            body["reasoning_effort"] = "none"
        return body


def _chunks(stream: Any) -> Iterator[Json]:
    whole = unstreamed(stream.response)
    return iter([whole]) if whole else (chunk.to_dict(warnings=False) for chunk in stream)


def _tokens(request: Request) -> int:
    return sum(count_tokens(message.text) for message in plain_messages(request))
