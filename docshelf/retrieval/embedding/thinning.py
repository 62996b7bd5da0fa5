"""The third of a passage that the default model reads. Its time goes by the word piece."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docshelf.retrieval.index.terms import STOP_WORDS

MOST_PIECES = 60
_HEADING_PIECES = 16
_OPENING_WORDS = 16
_PIECES_OF_A_WORD = 4  # a longer one is a hash or a name that keywords find better
_FILLERS = STOP_WORDS | frozenset(
    "about also any been being could doesn don e etc example following g had has have here into isn its just "  # noqa: SIM905
    "let lets like ll may might need note our please re s see should some such t than their them then there "
    "these they those us ve very want was were will would".split()
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_FENCED = re.compile(r"^[ \t>]*```.*?(?:^[ \t>]*```|\Z)", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?:]\s")


class WordPiece(NamedTuple):
    id: int
    weight: int = 1  # how often its word occurs, since the model sees it only once


def thin(text: str, pieces_of: Callable[[str], tuple[int, ...]]) -> list[WordPiece]:
    """Its own heading and first sentence whole; of the rest, each telling word once, and prose before code.

    The text's first line is its headings. docs/benchmarks.md has what other trades gave.
    """
    headings, _, body = text.partition("\n")
    counts = Counter(word.lower().rstrip("s") for word in _WORD.findall(text))
    seen: set[str] = set()

    def read(part: str, whole: bool = False) -> Iterator[WordPiece]:
        for word in map(str.lower, _WORD.findall(part)):
            is_new = (key := word.rstrip("s")) not in seen and word not in _FILLERS
            if is_new or whole:
                seen.add(key)
                pieces = pieces_of(word)
                if _says_something(word, len(pieces)) or (whole and len(word) == 1):
                    yield from (WordPiece(piece, counts[key] if is_new else 1) for piece in pieces)

    *above, own = headings.split(" > ")
    kept = list(read(own, whole=True))
    for heading in reversed(above):
        kept[:0] = read(heading)
    prose = _FENCED.sub(" ", body).strip()
    opening = " ".join(_SENTENCE_END.split(prose, 1)[0].split(None, _OPENING_WORDS)[:_OPENING_WORDS])
    kept = [
        *kept[-_HEADING_PIECES:],
        WordPiece(*pieces_of(":")),
        *read(opening, whole=True),
        WordPiece(*pieces_of(".")),
    ]
    for part in (prose, body):
        for piece in read(part):
            if len(kept) >= MOST_PIECES:
                return kept[:MOST_PIECES]
            kept.append(piece)
    return kept[:MOST_PIECES]


def _says_something(word: str, pieces: int) -> bool:
    if not word.isascii():  # the model spells out other scripts letter by letter
        return True
    return len(word) > 1 and pieces <= (1 if word[0].isdigit() else _PIECES_OF_A_WORD)
