"""The citations that a model writes into its text: [2], [2, 3] or [2: "exact words"]."""

import re
from collections.abc import Callable, Iterator

HOW_TO_CITE = (
    "After each claim, cite the passage that supports it by its number, with a few of its exact words, "
    'like this: [2: "exact words"].'
)
_LONGEST = 2000
_NUMBERS = r"\d{1,4}(?:,\ ?\d{1,4})*+"
_OPEN, _CLOSE = "[\"“„«「'‘]", "[\"”“»」'’]"
# A quote may run over lines and hold brackets of its own, but not the next citation.
_WORDS = rf"(?:[^\[\]]|\[(?!\d+: ?{_OPEN})(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+"
_MARKER = re.compile(
    rf"""\[(?P<numbers>{_NUMBERS})
    (?: :\ ?{_OPEN}(?P<quoted>{_WORDS})
      | ,?\ ?{_OPEN}(?P<loose>{_WORDS})(?<={_CLOSE})
      | :\ (?P<unquoted>(?!\d){_WORDS})
    )?\]""",
    re.X,
)
_UNFINISHED = re.compile(rf"\[(?:\Z|\d[\d, ]*+(?:\Z|:\Z|: |:?{_OPEN}))")
_UP_TO_CLOSE = re.compile(rf".*(?={_CLOSE})", re.S)
_NEXT_QUOTE = re.compile(rf"{_CLOSE}[,;] ?(?:({_NUMBERS}): ?)?{_OPEN}")  # [1: "one"; 2: "two"]


def marker_at(text: str, position: int, after_name: bool) -> re.Match[str] | None:
    """Straight after a name, brackets that hold no quotation are a subscript."""
    marker = _MARKER.match(text, position, position + _LONGEST)
    return marker if marker and (marker["quoted"] or not after_name) else None


def may_become_marker(text: str, position: int) -> bool:
    is_open = len(text) - position < _LONGEST and not _MARKER.match(text, position)
    return is_open and bool(_UNFINISHED.match(text, position))


def claims_in(marker: re.Match[str], holds: Callable[[int, str], object]) -> Iterator[tuple[int, str]]:
    """The index of each passage that is named, with its quote, which is empty if the model gave none."""
    numbers, written = marker["numbers"], marker["quoted"] or marker["loose"] or ""
    closed = _UP_TO_CLOSE.match(written)
    written = marker["unquoted"] or (closed[0] if closed else written)
    # A list of strings in a passage's own code looks like several quotes.
    first, *rest = [written] if holds(int(numbers.split(",")[0]) - 1, written) else _NEXT_QUOTE.split(written)
    for named, quote in zip([numbers, *rest[::2]], [first, *rest[1::2]], strict=True):
        numbers = named or numbers
        yield from ((int(number) - 1, quote) for number in numbers.split(","))
