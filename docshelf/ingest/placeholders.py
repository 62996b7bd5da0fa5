"""Telling the <source> of `load <source> into <table>` from a tag of HTML."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# Within one, nothing is a tag.
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,8}+)(?:[^`]++|(?!(?P=ticks)(?!`))`++){1,50}+(?P=ticks)"
_BARE_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*+)[^<>=/]{0,100}+>")
_NAME = re.compile(r"</?[A-Za-z][\w-]*+")
_ANY_TAG = re.compile(r"<[^<>]*+>|^[^<>]*+>|<[^<>]*+$")
_OPENS_CONTENT = re.compile(r"[^\W_]|[<*`\[]")
_NEAR = 200


class Placeholders:
    """In one block of Markdown: a tag with no attributes and no partner, that stands among words."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_one_at(self, start: int) -> bool:
        if not (tag := _BARE_TAG.match(self._text, start)):
            return False
        name = tag[2].lower()
        if name in ("br", "hr", "wbr") or f"<{'' if tag[1] else '/'}{name}" in self._names:
            return False
        before = self._text[max(0, start - _NEAR) : start].rpartition("\n")[2]
        after = self._text[tag.end() : tag.end() + _NEAR].partition("\n")[0]
        if tag[1]:  # its partner may be in an earlier block
            return before.endswith(" ") and _has_words(before) and bool(after) and "<" not in after[:2]
        if _OPENS_CONTENT.match(after) and not before[-1:].isalnum():  # HTML lets <li> and <p> stay open
            return False
        return _has_words(before + after)

    @cached_property
    def _names(self) -> set[str]:
        return set(_NAME.findall(re.sub(CODE_SPAN, "", self._text).lower()))


def show_placeholders(token: "Token") -> None:
    """Make text of the placeholders in a parsed block of HTML, or in a parsed run of inline Markdown."""
    placeholders = Placeholders(token.content)
    if token.type == "html_block":
        token.content = _BARE_TAG.sub(
            lambda tag: "&lt;" + tag[0][1:] if placeholders.has_one_at(tag.start()) else tag[0], token.content
        )
    elif tags := [child for child in token.children or () if child.type == "html_inline"]:
        found = {tag[0] for tag in _BARE_TAG.finditer(token.content) if placeholders.has_one_at(tag.start())}
        for tag in tags:
            if tag.content in found:
                tag.type = "text"


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, _ANY_TAG.sub("", text)))
