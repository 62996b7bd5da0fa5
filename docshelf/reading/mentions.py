"""Finding the libraries that a question names. Many are called by everyday words: requests, next."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from docshelf.retrieval.embedding.model_files import is_everyday_word

_WORD = re.compile(r"(?<![\w@/\\.:-])@?[^\W_]\w*(?:[./-]\w+)*")
_AFFIX = re.compile(r"^(?:python|node)-|[-.](?:js|py|python|docs?)$")
_NO_MEMBER = re.compile(r"(?:com|org|dev|io|net)(?:/.*)?|py|[jt]sx?|txt|md|log|json|csv")
_NOT_LETTERS = re.compile(r"[\W_]+")
_MOST_WORDS = 3  # "tanstack react query"
_MOST_MENTIONS = 50  # each is compared with each
_NEARBY = 40  # characters

_LEADS_UP = re.compile(r"(?:^|\s)(?:in|using|with|via|vs\.?|versus|than)\s+$", re.I)
_MAY_LEAD_UP = re.compile(r"(?:^|\s)(?:in|using|does|can|will|make|tell|use)\s+$", re.I)
_PREPOSITION = re.compile(r"(?:^|(?<=\s))(?:in|using|with|via|for|of|to)\s+(?:the\s+)?$", re.I)
_ARTICLE = re.compile(r"\b(?:the|an?|my) $", re.I)
_SENTENCE_START = re.compile(r"(?:^|[.?!:\n])[\s\"'(\[]*$")
_CLAUSE_END = re.compile(
    r"\s*(?:$|[,.;:?!)\n])|\s+(?:and|or|vs|versus|to|when|without|so|but|if|how|what|why|i|instead)\b", re.I
)
_A_LIBRARY = re.compile(r"(?:['’]s|\s+(?:library|package|framework|docs|documentation))\b", re.I)
_VERSION = re.compile(r"(?:\s+v?|@|==)(\d+(?:\.\d+)+|\d+(?=\.x\b)|(?<=[v@])\d+|\d+(?=\s*(?:$|[,.;:?!)])))")
_USED_AS_A_WORD = re.compile(r",|\s+(?:the|a|an|on|that|which|are|to|for|from|with|of)\b", re.I)
_JOINED = re.compile(r"\s*(?:,|/|,?\s(?:and|or|vs\.?|versus|to|than)(?:\s+in)?)\s*", re.I)


class Mention(NamedTuple):
    name: str  # of the library
    start: int
    end: int
    version: str = ""  # as the question gives it, perhaps in part
    in_code: bool = False  # as in httpx.Client, where it is part of what is asked


def spellings(name: str) -> tuple[str, set[str]]:
    """The key of a name, and those of what else people call it: Vue.js, or prisma for @prisma/client."""
    scope, _, bare = name.casefold().rpartition("/")
    short = _AFFIX.sub("", bare if "-" in bare or not scope else scope)
    return _key(name), {_key(each) + suffix for each in (name, short) if _key(each) for suffix in ("", "js")}


def find_mentions(
    question: str, names: Mapping[str, Sequence[str]], expected: Collection[str]
) -> list[Mention]:
    """`names` are libraries by their spellings. Only an `expected` one is named by a mere hint."""
    found = list(islice(_candidates(question, names), _MOST_MENTIONS))
    sure = [each for each in found if _is_sure(question, each)]
    hinted = [each for each in found if each.name in expected and _is_hinted(question, each)]
    chosen = sure or hinted[:1]
    return [
        each for each in found if any(each == other or _are_joined(question, each, other) for other in chosen)
    ]


def without_name(question: str, mentions: Sequence[Mention], name: str) -> str:
    """What to ask one library. Another's name stays ("pydantic models in fastapi"), unless it is a rival."""
    own = [each for each in mentions if each.name == name]
    rivals = [each for each in mentions if any(_are_joined(question, each, other) for other in own)]
    spans: list[Mention] = []
    for each in sorted((each for each in {*own, *rivals} if not each.in_code), key=lambda each: each.start):
        if spans and (each.start < spans[-1].end or _are_joined(question, spans[-1], each)):
            spans[-1] = each._replace(start=spans[-1].start)
        else:
            spans.append(each)
    for span in reversed(spans):
        before, after = question[: span.start], question[span.end :]
        if _ARTICLE.search(before[-_NEARBY:]) and _CLAUSE_END.match(after):
            continue  # "the kiln" is the thing that kiln is about
        question = f"{before}version {after.lstrip('@= ')}" if span.version else _closed_up(before, after)
    return question


def _closed_up(before: str, after: str) -> str:
    """The text on both sides of a name, less the brackets and words that only served the name."""
    if before[-1:] + after[:1] in ("()", "[]", "``"):
        before, after = before[:-1], after[1:]
    if noun := _A_LIBRARY.match(after):
        after = after[noun.end() :]
    if _CLAUSE_END.match(after):
        before = before[:-_NEARBY] + _PREPOSITION.sub("", before[-_NEARBY:])
    before = before.rstrip(" ,")
    return before + after if before else after.lstrip(" ,:")


def _candidates(question: str, names: Mapping[str, Sequence[str]]) -> Iterator[Mention]:
    """The longest name at each place, so that "react query" does not name react."""
    words = list(_WORD.finditer(question))
    keys = [_key(word[0]) for word in words]
    end = 0
    for number, word in enumerate(words):
        if word.start() < end:
            continue
        for last in reversed(range(number, min(number + _MOST_WORDS, len(words)))):
            if named := names.get("".join(keys[number : last + 1])):
                end = words[last].end()
                version = _VERSION.match(question, end)
                details = version[1] if version else "", _is_code(question, word)
                yield from (Mention(name, word.start(), end, *details) for name in named)
                break
        else:
            head, *rest = re.split(r"[./]", word[0], maxsplit=1)
            for name in names.get(_key(head), ()) if rest and not _NO_MEMBER.fullmatch(rest[0]) else ():
                yield Mention(name, word.start(), word.start() + len(head), in_code=True)


def _is_code(question: str, word: re.Match[str]) -> bool:
    if question.startswith("(", word.end()):
        return True
    line = question[max(0, word.start() - 5 * _NEARBY) : word.start()].rpartition("\n")[2]
    is_alone = line.endswith("`") and question.startswith("`", word.end())
    return bool(line.count("`") % 2 and not is_alone) or bool(re.search(r"\bimport |\brequire\(", line))


def _is_sure(question: str, mention: Mention) -> bool:
    written = question[mention.start : mention.end]
    before = question[max(0, mention.start - _NEARBY) : mention.start]
    if mention.in_code and re.match(r"\.\w|/\w", question[mention.end : mention.end + 2]):
        return True
    if not all(map(is_everyday_word, re.split(r"[\s-]+", written.lower()))) or not re.fullmatch(
        r"[\w\s]+", written
    ):
        return True
    return bool(
        mention.version.count(".")
        or re.search(r"(?:^|\n|`)\s*import $|from ['\"]$|require\(['\"]$", before)
        or (written[0].isupper() and not _SENTENCE_START.search(before) and not question.isupper())
        or (before.endswith(("`", "(", "[")) and question.startswith(("`", ")", "]"), mention.end))
        or (not before and question.startswith(":", mention.end))
        or _A_LIBRARY.match(question, mention.end)
        or (_LEADS_UP.search(before) and (mention.version or _CLAUSE_END.match(question, mention.end)))
    )


def _is_hinted(question: str, mention: Mention) -> bool:
    """It opens or ends a list of keywords, or stands where a tool would."""
    before = question[max(0, mention.start - _NEARBY) : mention.start]
    if mention.in_code or _USED_AS_A_WORD.match(question, mention.end):
        return False
    if " " in question[mention.start : mention.end].strip():
        return True
    ends_a_question = mention.end == len(question.rstrip()) and before.rstrip().endswith("?")
    return bool(not before.strip() or ends_a_question or _MAY_LEAD_UP.search(before))


def _are_joined(question: str, one: Mention, other: Mention) -> bool:
    first, second = sorted((one, other), key=lambda each: each.start)
    return one != other and bool(_JOINED.fullmatch(question, first.end, second.start))


def _key(name: str) -> str:
    return _NOT_LETTERS.sub("", name).casefold()
