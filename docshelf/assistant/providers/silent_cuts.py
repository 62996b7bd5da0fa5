"""Telling whether a server dropped part of a prompt and said nothing, from the size that it reports."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from docshelf.assistant.messages import Message
from docshelf.assistant.providers.base import Event, Finished, Provider, Request
from docshelf.assistant.providers.text_messages import plain_messages

# Tokenizers split text at these places before they look anything up, so hardly any makes fewer tokens.
_PIECE = re.compile(r"[\u3040-\ud7af]{1,2}|[^\w\s]?[^\W\d\u3040-\ud7af]+|\d{1,3}|[^\w\s]+")
_MARGIN = 0.9
_SMALLEST_WINDOW = 2000  # in common use; less is reported by gateways that do not count
_PADDING = Message("user", ("Ignore this line. " * 8,))
_SHORTEST = Request("", (Message("user", ("Hi",)),))

Send = Callable[[Request], Iterator[Event]]


class CutCheck:
    def __init__(self, provider: Provider, send: Send) -> None:
        self.is_known_to_cut = False
        self._provider, self._send = provider, send
        self._undercounts = False

    def stream(self, request: Request) -> Iterator[Event]:
        """The reply, which ends in an error if it was to less than the whole prompt."""
        for event in self._send(request):
            if isinstance(event, Finished) and self._was_cut(request, read := _read(event)):
                raise self._provider.too_long(read if _is_round(read) or read >= _SMALLEST_WINDOW else None)
            yield event

    def _was_cut(self, request: Request, read: int) -> bool:
        telling = _is_round(read) or read >= (1 if self.is_known_to_cut else _SMALLEST_WINDOW)
        if not telling or self._undercounts:
            return False
        is_short = read < _MARGIN * fewest_tokens(request)
        if is_short == _is_round(read):
            return is_short
        # One sign alone may be chance, so the server is asked. A prompt that is whole grows with its
        # padding, and the count of a gateway that makes it up does not shrink with the prompt.
        padded = replace(request, messages=(_PADDING, *request.messages))
        try:
            cut = 0 < self._size(padded) <= read and self._size(_SHORTEST) < read
        except Exception:  # the reply itself has come, and a failure here is no reason to lose it
            return is_short
        self._undercounts = is_short and not cut
        return cut

    def _size(self, request: Request) -> int:
        events = self._send(replace(request, max_tokens=1))
        return sum(_read(event) for event in events if isinstance(event, Finished))


def fewest_tokens(request: Request) -> int:
    return sum(len(_PIECE.findall(message.text)) for message in plain_messages(request))


def _read(end: Finished) -> int:
    return end.usage.total - end.usage.output


def _is_round(tokens: int) -> bool:
    """As the size of a window is."""
    return tokens in (512, 1024) or (tokens >= _SMALLEST_WINDOW and not (tokens % 1000 and tokens % 1024))
