"""How much of its text a library stores twice, for the packages whose API references are measured.

A word counts if it lies in a run of words that the library has had before, anywhere. Markup, link targets and
letter case are ignored. This knows nothing of sections, pages or includes, which is how repeats are removed.
"""

import logging
import re
from collections.abc import Iterable, Iterator

import numpy as np

from bench import python_reference, typescript_reference
from bench.common import Bench
from docshelf import Shelf

COLUMNS = ("Package", "Pages", "Tokens", "Stored twice", "Signatures aside", "Runs of 25")
GROUPS = {
    "Used in writing the code": (python_reference.KNOWN, typescript_reference.KNOWN),
    "Chosen afterwards": (python_reference.CHOSEN_AFTERWARDS, typescript_reference.CHOSEN_LATER),
}
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_SIGNATURE = re.compile(r"^(#+ \S+(?: \{#\S+\})?\n\n)(`{3,})(?:python|ts)\n(?s:.*?)\n\2$", re.M)
_WORD = re.compile(r"[^\W_]+")


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    logging.getLogger("docshelf").setLevel(logging.ERROR)  # most reads would say that there are no guides
    with Shelf(bench.empty("repeats")) as shelf:
        for title, (python, npm) in GROUPS.items():
            yield (f"**{title}**", *[""] * (len(COLUMNS) - 1))
            for source in (*(f"pypi:{pin}" for pin in python), *(f"npm:{pin}" for pin in npm)):
                library = shelf.add(source, embed=False, follow=False).library
                listed = shelf.pages(library.label)
                pages = shelf.show([page.ref for page in listed])
                texts = {each.page: page.text for each, page in zip(listed, pages, strict=True)}
                yield (source, f"{library.pages:,}", f"{library.tokens:,}", *shares(texts))


def shares(texts: dict[str, str]) -> Iterator[str]:
    words = numbered_words(texts.values())
    others = numbered_words(
        _SIGNATURE.sub(r"\1", text) if path.startswith("api/") else text for path, text in texts.items()
    )
    return (f"{repeated(each, run).mean():.1%}" for each, run in ((words, 50), (others, 50), (words, 25)))


def numbered_words(texts: Iterable[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    words = (word for text in texts for word in _WORD.findall(_LINK_TARGET.sub("]", text).casefold()))
    return np.fromiter((numbers.setdefault(word, len(numbers)) for word in words), np.uint64)


def repeated(words: np.ndarray, run: int) -> np.ndarray:
    """For each word, whether it is in a run that came before."""
    count = max(0, len(words) - run + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(run):
        hashes = (hashes ^ words[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    is_again = np.ones(count, bool)
    is_again[np.unique(hashes, return_index=True)[1]] = False
    return np.convolve(is_again, np.ones(run))[: len(words)] > 0 if count else np.zeros(len(words), bool)
