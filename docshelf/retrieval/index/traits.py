"""Signs that a passage explains something, whatever the question. weights.TRAITS says what each is worth."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log, log1p

from docshelf.retrieval.index.passages import PASSAGE_CHARS, Chunk
from docshelf.retrieval.index.terms import STOP_WORDS

TRAITS = ("prose", "names", "opening", "size", "linked")
_LINK = re.compile(r"\]\((?:\w+://[^/)\s]*)?([^)\s#?]{1,300})")
_ENDING = re.compile(r"(?:/(?:index|readme))?(?:\.[a-z]{2,8})?$")


def passage_traits(chunks: Sequence[Chunk], linked: float) -> Iterator[tuple[float, ...]]:
    """Of one page's passages, in the order of TRAITS."""
    anchor = None
    for chunk in chunks:
        text = chunk.text
        words = text.split()
        yield (
            sum(map(STOP_WORDS.__contains__, words)) / (len(words) + 5),  # sentences, not logs or bare code
            log1p(text.count("`") / 2),
            chunk.anchor != anchor,
            log((len(text) + 60) / PASSAGE_CHARS),
            linked,
        )
        anchor = chunk.anchor


def linked_pages(path: str, text: str) -> list[str]:
    folder = posixpath.dirname(f"/{path}")
    return sorted(
        {_key(posixpath.join(folder, target)) for target in set(_LINK.findall(text))} - {_key(path)}
    )


def link_scores(paths: Sequence[str], links: Sequence[Sequence[str]]) -> list[float]:
    """How often each page is linked to, about zero for the library's usual page."""
    counts = Counter(key for keys in links for key in keys)
    scores = [log1p(counts[_key(path)]) for path in paths]
    usual = sum(scores) / max(1, len(scores))
    return [score - usual for score in scores]


def _key(address: str) -> str:
    """The end that a page's file, its published address and a relative link to it have in common."""
    return "/".join(_ENDING.sub("", posixpath.normpath(f"/{address}").lower()).strip("/").split("/")[-2:])
