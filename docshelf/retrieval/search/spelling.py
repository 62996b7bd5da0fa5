"""Repairing a typing slip from the words that the docs use."""

import re
from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase

from docshelf.retrieval.index.terms import stems
from docshelf.retrieval.search import weights
from docshelf.store.arrays import Array

_SUSPECT = re.compile(r"(?<![\w.`/-])[A-Za-z][a-z]{4,15}(?![\w(`/-]|\.\w)")


def repair(question: str, unfamiliar: Iterable[str], frequencies: Callable[[Sequence[str]], Array]) -> str:
    """`unfamiliar` are the words that the model does not know whole, so ordinary English is never touched."""
    suspects = sorted({word.lower() for word in _SUSPECT.findall(question)}.intersection(unfamiliar))
    if not suspects:
        return question
    unknown = [word for word, count in zip(suspects, frequencies(stems(suspects)), strict=True) if not count]
    if len(unknown) > weights.MOST_REPAIRS:
        return question
    repairs = {}
    for word in unknown:
        edits = _one_edit_from(word)
        counts = frequencies(stems(edits))
        if counts.any():
            repairs[word] = edits[counts.argmax()]
    return _SUSPECT.sub(lambda word: repairs.get(word[0].lower(), word[0]), question)


def _one_edit_from(word: str) -> list[str]:
    """The first letter is rarely the slip, so it stays."""
    edits = []
    for head, tail in ((word[:cut], word[cut:]) for cut in range(1, len(word))):
        edits += [head + tail[1:], head + tail[1:2] + tail[0] + tail[2:]]
        edits += [head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])]
    return edits
