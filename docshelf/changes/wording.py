"""What kind of change an entry of a changelog tells of, by its words and the headings above it."""

import re
from collections.abc import Sequence
from typing import Literal

EntryKind = Literal["breaking", "deprecated", "changed", "added", "fixed", "other"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.I)


_HEADINGS: dict[EntryKind, re.Pattern[str]] = {
    "breaking": _words(
        r"(?<!non-)(?<!non )(?<!no )breaking|incompatib|remov(?:e|ed|als?)\b|major changes|dropped"
        r"|expired deprecations|compatibility notes|migrat(?:ion|ing)(?: guide| from| to|$)"
        r"|upgrad(?:e notes|ing)"
    ),
    "deprecated": _words("deprecat"),
    "other": _words(
        r"doc(?:s|umentation)\b|contributors|authors|thanks|internal|chores?\b|trivial|maintenance|ci\b|tests?$"
        r"|build(?: system)?$|packaging|dependenc|deps\b|commits|pull requests|refactor"
    ),
    "fixed": _words(r"(?:bug ?)?fix|bugs?\b|patch changes|security|regressions|performance|reverts?\b"),
    "added": _words(r"add(?:ed|itions)?\b|new\b|feat(?:ures?)?\b|enhancements?|improvements?|minor changes"),
    "changed": _words(r"changed?$|behaviou?r|api changes|other changes|notable"),
}
_MARKED = re.compile(
    r"(?<!NON-)BREAKING|^\W*(?:\w+(?:\([^)]*\))?!:|(?i:breaking\b))|⚠|💥"
    r"|(?i:[\[(*_]breaking(?: changes?)?[\])*_:])"
    r"|(?i:(?<!non-)(?:breaking change|backwards?[- ]incompatible))"
)
_SPARED = _words(
    r"(?:not|no|without|avoid\w*|instead of|in lieu of|rather than) (?:\w+ing )?(?:an? |any )?"
    r"(?:breaking change|backwards?[- ]incompatible)"
)
_TAKEN_AWAY = _words(
    r"remov(?:e[sd]?|al of)\b|drop(?:s|ped)?\b|renam(?:e[sd]?)\b|(?:is|are) no longer an? "
    r"|no longer (?:support|accept|availab|export|allow|takes)|must now|pure ESM|ESM[- ]only"
    r"|now (?:requires?|required|mandatory|keyword-only|raises?|throws?|defaults?)"
    r"|requires? (?:at least )?(?:node|python|typescript)|minimum\b.{0,50}\bversion"
    r"|chang(?:e[sd]?) (?:the )?(?:\S+ ){0,3}default|default\b.{0,60}\b(?:changed|is now)"
)
_WILL_GO = _words(r"(?:will|to|may|might|would) be (?:removed|dropped|renamed)|for removal|not\W+drop")
_OTHERWISE = _words(r"no longer|instead of|rather than|previously|used to|changed?s? (?:to|from)|replaced")
_DEPRECATES = _words("deprecat")
_CHORE = re.compile(
    r"\W*(?:(?:deps|docs?|documentation|chore|ci|tests?|build|refactor|style|perf)(?:\([^)]*\))?\W{0,3}:"
    r"|bump(?:ed)? |updated? dependenc|thanks?\b"
    r"|full changelog)",
    re.I,
)
_HOUSEKEEPING = re.compile(
    r"\W*(?:remove|drop|rename)\w* (?:[^`.]{0,50} )?"
    r"(?:unused|redundant|orphaned|dead|stale|xfail|typos?|docs?|documentation|examples?|comments?|tests?)\b",
    re.I,
)
_FIX = re.compile(r"\W*(?:(?:bug ?)?fix|correct|resolve|prevent|avoid|ensure)", re.I)
_ADDITION = re.compile(r"\W*(?:add|feat|new\b|support|allow|introduc|implement)", re.I)
_NAMED = r"`[^`]{1,80}`"
_REMOVAL = re.compile(r"\b(?:remov(?:e[sd]?|al of)|drop(?:s|ped)?|renamed?|deleted?)\b", re.I)


def heading_kind(title: str) -> EntryKind | None:
    plain = re.sub(r"^\W+|\W+$", "", re.sub(_NAMED, "", title))
    return next((kind for kind, words in _HEADINGS.items() if words.search(plain)), None)


def is_category(title: str) -> bool:
    """Whether a heading is one like "Bug Fixes", and not the name of one change."""
    return len(title.split()) <= 4 and bool(heading_kind(title)) and not re.search(r"\d", title)


def entry_kind(text: str, headings: Sequence[str]) -> EntryKind:
    """`headings` are those within its release, and its label, the outermost first."""
    kinds = [kind for kind in map(heading_kind, headings) if kind]
    # Under "Deprecated" or "Breaking", a heading only names the subject.
    above = next((kind for kind in kinds if kind in ("breaking", "deprecated")), kinds[-1] if kinds else None)
    if kinds and kinds[0] == "added" and above == "breaking" and "breaking" not in " ".join(headings).lower():
        above = "changed"  # a feature whose heading has such a word
    prose = " ".join(re.sub(_NAMED, "`x`", text.partition("```")[0][:2000]).split())
    if _is_marked(prose) and not re.match(r"(?i)(?:fix|revert)\w* (?:an? |the )?(?:\w+ )?breaking", prose):
        return "breaking"
    takes_away = bool(_TAKEN_AWAY.search(_WILL_GO.sub("", prose)))
    if above == "breaking":
        is_mixed = any(map(_DEPRECATES.search, headings)) and "expired" not in " ".join(headings).lower()
        return "deprecated" if is_mixed and _DEPRECATES.search(prose) and not takes_away else "breaking"
    # What is listed under a new version of a dependency can change the library's own behaviour.
    if above == "other" or (_CHORE.match(prose) and not (takes_away and "\n" in text)):
        return "other"
    if above == "deprecated":
        return "deprecated"
    if _FIX.match(prose) or above == "fixed":
        return "breaking" if re.search(r"\. Remove[sd] (?:the )?`", prose) else "fixed"
    if _HOUSEKEEPING.match(prose):
        return "other"
    if takes_away and above != "added" and not _ADDITION.match(prose):
        return "breaking"
    if _DEPRECATES.search(prose) and not _ADDITION.match(prose):
        return "deprecated"
    return above or ("added" if _ADDITION.match(prose) else "changed")


def may_surprise(text: str) -> bool:
    """Whether it reads as if something behaves otherwise than it did."""
    return bool(_TAKEN_AWAY.search(text) or _OTHERWISE.search(text))


def is_declared_breaking(text: str, headings: Sequence[str]) -> bool:
    """Whether its authors say so, as against a guess from its verbs."""
    return _is_marked(text[:2000]) or "breaking" in map(heading_kind, headings)


def _is_marked(text: str) -> bool:
    return bool(_MARKED.search(_SPARED.sub("", text)))


def removes(text: str, headings: Sequence[str], name: re.Pattern[str]) -> bool:
    """Whether an entry says that the name itself went, and not a part of it or something that it replaces."""
    introduction = text.partition("\n")[0]
    lists_removals = any(map(_REMOVAL.search, (*headings, introduction if "\n" in text else "")))
    for sentence in re.split(r"\n|(?<=[.;]) +(?=[A-Zu])", _WILL_GO.sub("", text)):
        said = re.split(r"\b(?:in favou?r of|[Uu]se|replaced (?:by|with)|instead)\b", sentence)[0]
        if not (mention := name.search(said)):
            continue
        before, after = said[: mention.start()], said[mention.end() :]
        is_its_place = re.search(r"(?<!removal )\b(?:from|of|in|on|to|for|by|with)(?: the)? \W*$", before)
        if is_its_place or re.match(r"\W*(?:'s |(?:option|argument|parameter|attribute|method)s? `)", after):
            continue
        is_removed = _REMOVAL.search(before) or re.search(
            r"\b(?:is|are|was|were|been) (?:now )?re(?:mov|nam)", after
        )
        if is_removed or (lists_removals and len(before) < 20 and not _DEPRECATES.search(after)):
            return True
    return False
