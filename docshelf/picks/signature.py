"""A few hundred characters by which a section is known again after it has been edited, renamed or moved."""

import re
import struct
from base64 import b64decode, b64encode
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple, Self
from zlib import crc32

from docshelf.text import heading_key

_SAMPLE = 32
_CLUES = 5
_HASH_BYTES = 3
_HEAD = struct.Struct(">6I2B")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_PHRASE = re.compile(r"\w{1,14}(?:[ .:=(/-]{1,2}\w{1,14}){0,2}")


class Wording(NamedTuple):
    """A text's words, blind to markup, wrapping and letter case."""

    digest: int
    pairs: set[int]  # a hash of each two neighbouring words

    @classmethod
    def of(cls, text: str) -> Self:
        words = [word.encode() for word in _WORD.findall(text.casefold())]
        pairs = {crc32(b" ".join(pair)) % 256**_HASH_BYTES for pair in pairwise([b"", *words])}
        return cls(crc32(b" ".join(words)), pairs)


class Signature(NamedTuple):
    digest: int
    size: int  # distinct word pairs
    title: int  # hashes of the last heading, and of the whole heading path
    trail: int
    same_title: int  # how many sections of its page had that title, and that path
    same_trail: int
    rival: int  # the likeness of the most similar other section when it was saved,
    twin: int  # and of the most similar one with the same heading path
    sample: tuple[int, ...]  # the smallest hashes of its word pairs: a fair sample of them
    clues: tuple[str, ...]  # phrases to look for, since hashing a whole library would be slow

    def likeness(self, other: Wording) -> int:
        """The percentage of word pairs that the two share (Dice), estimated. Only the same words give 100."""
        if not self.sample:
            return 0
        if other.digest == self.digest:
            return 100
        return min(99, round(200 * self.shared(other) / (self.size + len(other.pairs))))

    def shared(self, other: Wording) -> float:
        """How many of its word pairs the other has, estimated."""
        found = len(other.pairs.intersection(self.sample)) / (len(self.sample) or 1)
        return min(self.size * found, len(other.pairs))

    def __str__(self) -> str:
        packed = _HEAD.pack(*self[:-2]) + b"".join(each.to_bytes(_HASH_BYTES) for each in self.sample)
        return "|".join([b64encode(packed).decode(), *self.clues])

    @classmethod
    def parse(cls, text: str) -> Self | None:
        encoded, *clues = text.split("|")
        try:
            packed = b64decode(encoded, validate=True)
            head = _HEAD.unpack_from(packed)
        except (ValueError, struct.error):
            return None
        starts = range(_HEAD.size, len(packed), _HASH_BYTES)
        sample = tuple(int.from_bytes(packed[start : start + _HASH_BYTES]) for start in starts)
        return cls._make([*head, sample, tuple(clues[: _CLUES + 1])]) if len(sample) <= head[1] else None


def title_hash(headings: tuple[str, ...]) -> int:
    """In any letter case, as in an anchor."""
    return crc32(heading_key(headings[-1]).encode()) if headings else 0


def trail_hash(headings: tuple[str, ...]) -> int:
    """As written: `Group` is not `group`."""
    return crc32("\n".join(headings).encode())


def make_signature(text: str, headings: tuple[str, ...], on_page: list[tuple[str, ...]]) -> Signature:
    """`on_page` holds the headings of every section of its page. The caller fills in the rival and twin."""
    wording, title = Wording.of(text), title_hash(headings)
    phrases = _PHRASE.findall(text)
    step = -(-len(phrases) // _CLUES) or 1
    # The longest phrase of each part: long ones are rare, and one edit cannot reach them all.
    clues = [max(phrases[start : start + step], key=len) for start in range(0, len(phrases), step)]
    return Signature(
        wording.digest,
        len(wording.pairs),
        title,
        trail_hash(headings),
        list(map(title_hash, on_page)).count(title),
        on_page.count(headings),
        0,
        0,
        tuple(nsmallest(_SAMPLE, wording.pairs)),
        tuple(dict.fromkeys([*_PHRASE.findall("".join(headings[-1:]))[:1], *clues])),
    )
