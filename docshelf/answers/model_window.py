"""How much of a context a model can take."""

import logging
import sys
from collections.abc import Callable
from typing import TypeVar

from docshelf.assistant.providers.base import PromptTooLongError, Provider
from docshelf.retrieval.context.budget import shortened
from docshelf.types import Context

T = TypeVar("T")

# A model's own tokens run to a quarter more than ours on code, and the reply needs space too.
_PROMPT_SHARE = 0.55
_LARGEST_HISTORY = 120_000  # where the window is unknown: a server with a smaller one says so


def room_in(provider: Provider, if_unknown: int = _LARGEST_HISTORY) -> int:
    """How many of our tokens a prompt should hold at most."""
    window = provider.window()
    return int(window * _PROMPT_SHARE) if window else if_unknown


def send_fitted(
    context: Context, provider: Provider, send: Callable[[Context], T], taken: int = 0
) -> tuple[T, Context]:
    """Sends as much of the context as the model's window takes, and says if that is not all."""
    fitted = shortened(context, room_in(provider, sys.maxsize) - taken)
    while True:
        try:
            result = send(fitted)
            break
        except PromptTooLongError:
            room = room_in(provider, sys.maxsize) - taken  # the refusal may have stated the window
            smaller = shortened(fitted, min(room, fitted.tokens * 2 // 3))
            if smaller is fitted:
                raise
            fitted = smaller
    if fitted is not context:
        sizes = f"{fitted.tokens:,} of the context's {context.tokens:,} tokens"
        logging.getLogger("docshelf").warning(
            "Only %s fit the window of %s: the best were sent.", sizes, provider.spec
        )
    return result, fitted
