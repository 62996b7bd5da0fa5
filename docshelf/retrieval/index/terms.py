"""The terms that keyword search matches, the same for a passage and a question."""

import re
import threading
import unicodedata
from functools import lru_cache
from hashlib import blake2b

try:
    from Stemmer import Stemmer
except ImportError:  # it has no wheel for a new Python; this is the same algorithm, and slower
    from snowballstemmer.english_stemmer import EnglishStemmer

    def Stemmer(language: str, cache_size: int) -> object:
        return EnglishStemmer()


STOP_WORDS = frozenset(
    "a an and are as at be but by can do does for from how i if in is it me my of on or so that the this to "  # noqa: SIM905
    "we what when where which why with you your".split()
)

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, kana, Han, Hangul
_RUN = re.compile(rf"[{_UNSPACED}]+")
_OPERATOR = "?:=|&<>!~*+@%^"
_WORD = re.compile(
    r"\w+(?:[.\-]\w+)*(?:\+\+|(?<=\b[A-Za-z])#(?!\w))?"  # with C++ and C#
    r"|-(?<![\w\-]-)[A-Za-z](?![\w\-])"  # an option of one letter
    rf"|[{_OPERATOR}](?<![^\s(`].)(?:[{_OPERATOR}.]{{1,2}}(?![^\s)`])|(?<=`.)(?=`))"  # ?? alone, or `@`
)
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
# Letters that keep their mark when decomposed, or whose capital is another letter's.
_PLAIN = str.maketrans(
    {"ı": "i", "ß": "ss", "ẞ": "SS", "ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "đ": "d", "Đ": "D", "ς": "σ"}
)
_MARKED = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_LONGEST = 80
_local = threading.local()  # a stemmer must not be shared between threads


def hash64(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def words(text: str) -> list[str]:
    """Words and whole identifiers. Scripts without spaces give their characters and pairs of them."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        text = _RUN.sub(_pairs, _MARKED.sub(lambda letter: letter[0].translate(_PLAIN), text))
    return _WORD.findall(text)


def _pairs(run: re.Match[str]) -> str:
    characters = run[0]
    return " ".join(["", *characters, *map(str.__add__, characters, characters[1:]), ""])


def is_operator(word: str) -> bool:
    return word[0] in _OPERATOR


def stems(lower_case_words: list[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer("english", 0)
    return list(_local.stemmer.stemWords(lower_case_words))


@lru_cache(maxsize=4096)
def terms(word: str) -> tuple[str, ...]:
    """The stems of a word's parts, and an identifier's whole self: Client.max_retries has five terms."""
    if len(word) > _LONGEST:
        return (word.casefold(),)
    if is_operator(word):
        return (word,)
    if word[0] == "-":
        return word, word[1].lower()  # -v is not -V
    if word[-1] in "+#":
        base = word.rstrip("+#")
        return word.casefold(), *(terms(base) if len(base) > 1 else ())  # C++ is not C
    parts = [part.casefold() for part in _PART.findall(word)]
    names = [re.sub(r"[_\-]", "", name).casefold() for name in word.split(".")]
    whole = [".".join(names)] if len(names) > 1 else []
    return tuple(dict.fromkeys(stems([*parts, *filter(None, names)]) + whole))


def question_terms(question: str) -> list[str]:
    """Its distinct terms. Stop words count only when there is nothing else."""
    found = list(dict.fromkeys(words(question)))
    telling = [word for word in found if word.lower() not in STOP_WORDS] or found
    return list(dict.fromkeys(term for word in telling for term in terms(word)))
