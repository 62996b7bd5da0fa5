"""Telling a question about an upgrade from one that merely holds two numbers."""

import re
from collections.abc import Collection
from typing import NamedTuple

from docshelf.changes.releases import NUMBER, ReleaseNumber, release_number

_UPGRADING = r"migrat\w*|upgrad\w*|port(?:ing)?|breaking|breaks?|broke|changelog|bump\w*"
_CHANGING = r"chang\w*|new|differen\w*|diff|updat\w*|mov\w*|switch\w*|go(?:ing)?|deprecat\w*|remov\w*|notes"
_NAME = r"[\w@][\w./-]*"
_VERSION = rf"(?:(?:version|release) )?v?{NUMBER}"
_AGAIN = rf"(?:(?P<again>{_NAME}) )??"
_AFTER = rf"(?![\w/%]|\.\w)(?: (?P<after>{_NAME})(?: (?:the |my |an? )?(?P<last>{_NAME}))?)?"
_PAIR = re.compile(
    rf"(?<![\w./-])(?P<since>{_VERSION})(?: (?:up )?to | and | vs\.? | ?(?:-+>|=>|→) ?)"
    rf"{_AGAIN}(?P<until>{_VERSION}){_AFTER}",
    re.I,
)
_SINCE = re.compile(rf"\bsince {_AGAIN}(?P<since>{_VERSION})(?P<until>){_AFTER}", re.I)
_UNTIL = re.compile(rf"\bto {_AGAIN}(?P<since>)(?P<until>{_VERSION}){_AFTER}", re.I)
# What may stand around the numbers without saying that they are something else's.
_FILLER = re.compile(
    rf"{_UPGRADING}|{_CHANGING}|from|between|versions?|releases?|of|in|for|when|my|our|the|this|an?|it|i|we|to"
    r"|code(?:base)?|app(?:lication)?|project|library|package|dependency|guide|steps|api|need|know|do|safely",
    re.I,
)
_FOLLOWS = re.compile(
    r"and|or|what|how|is|are|do|does|without|with|that|which|if|so|but|please|now|will", re.I
)


class UpgradeQuestion(NamedTuple):
    since: ReleaseNumber
    until: ReleaseNumber | None  # None is the newest
    is_named: bool  # the library's name stands by the numbers, so they are surely its own


def upgrade_asked(
    question: str, names: Collection[str], had: ReleaseNumber | None = None
) -> UpgradeQuestion | None:
    """If the numbers can be versions of the library with these names, in lower case.

    An upgrade "to 4.0" starts from the version that the project `had`.
    """
    text = " ".join(re.sub(r"(?<=\w)(?:@|==)(?=v?\d)", " ", question.replace("`", "")).split())
    if not (pair := _PAIR.search(text) or _SINCE.search(text) or _UNTIL.search(text)):
        return None
    since, until = (release_number(pair[each].rpartition(" ")[2]) for each in ("since", "until"))
    if not pair["since"] and had and until and had < until and not until.covers(had):
        since = had
    clause = re.split(r"[,;:?!(]|\. ", text[: pair.start()])[-1]
    before = [word.lower().removesuffix("'s") for word in clause.split()]
    # Back to the verb: "upgrade Python from", "change the timeout from", "migrate my code from".
    verb = max(
        (n for n, word in enumerate(before) if re.fullmatch(f"{_UPGRADING}|{_CHANGING}", word)), default=-1
    )
    around = [*before[verb + 1 :], (pair["again"] or "").lower()]
    after, last = ((pair[each] or "").lower().rstrip(".") for each in ("after", "last"))
    if not _FOLLOWS.fullmatch(after):
        around += [after, last if after in ("of", "in", "for") else ""]
    is_named = any(word in names for word in around)
    if not since or since == until or not (until or is_named):
        return None
    if any(word and word not in names and not _FILLER.fullmatch(word) for word in around):
        return None
    is_plain = "." not in pair[0].rstrip(".") and not re.search(r"(?i)\bv\d|version", text)
    words = _UPGRADING if is_plain and not is_named else f"{_UPGRADING}|{_CHANGING}"
    is_bare = is_named and verb < 0 and not after and pair.re is _PAIR
    if not is_bare and not re.search(rf"(?i)\b(?:{words})\b", text):
        return None
    return UpgradeQuestion(min(since, until or since), until and max(since, until), is_named)
