"""What a reader of one language finds in a file."""

from typing import NamedTuple


class NameInCode(NamedTuple):
    """After `client = httpx.Client()`, `client.get(timeout=1)` is httpx, Client and get, and timeout."""

    module: str  # as it is imported; empty if it is not known where the value is from
    attributes: tuple[str, ...]
    line: int
    keywords: tuple[str, ...] = ()


Origin = tuple[str, tuple[str, ...]]  # a module and attributes
UNKNOWN: Origin = ("", ())
LONGEST_CHAIN = 24  # attributes. `x = x.next` must not grow for ever.
