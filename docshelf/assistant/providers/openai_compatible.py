"""OpenAI, and any server that imitates it."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from docshelf.assistant.providers.base import Event, Provider, Request, unstreamed
from docshelf.assistant.providers.completions import completion_body, completion_events, prompt_tokens
from docshelf.assistant.providers.ollama import Ollama

_SAFE_TOKENS = 2500  # of ours: these fit the smallest window that Ollama chooses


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
        # OpenAI has renamed the field; its imitators have not.
        body = completion_body(request, self.model, "max_tokens" if self.address else "max_completion_tokens")
        with self.client.create(**body) as stream:
            chunks = (chunk.to_dict(warnings=False) for chunk in stream)
            first = unstreamed(stream.response) or next(chunks, {})
            # Through this API Ollama drops what does not fit without a sign; through its own it refuses.
            is_ollama = first.get("system_fingerprint") == "fp_ollama"
            self._ollama = Ollama.behind(self.address, self.model) if is_ollama else None
            if not self._ollama:
                events = completion_events(self, request, chain([first], chunks))
                # A cut shows only at the end. A reply that nobody has seen can be asked for again with less.
                at_risk = is_ollama and not self.window() and prompt_tokens(request) > _SAFE_TOKENS
                yield from list(events) if at_risk else events
