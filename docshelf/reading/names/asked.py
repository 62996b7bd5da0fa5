"""Telling that a question is one name, however it is dressed."""

import re
from typing import NamedTuple

_LONGEST = 200
_ABOUT = r"(?:signature|definition|docs|documentation|docstring|parameters|params|arguments|args|reference)"
_KIND = r"(?:function|method|class|hook|decorator|type|interface)"
_FRAME = re.compile(
    rf"(?:(?P<what>what(?: is|'s|’s| are| does)|show(?: me)?|define|explain|describe) "
    r"|(?:is there|does(?: it)?(?: still)? have|does(?=.* exist)) (?:an? )?)?(?:the )?"
    rf"(?:(?P<about>{_ABOUT}) (?:of|for|to) (?:the )?)?(?:(?P<kind>{_KIND}|new|await|def) )?"
    rf"(?P<name>\S+?)(?: (?P<kind_after>{_KIND}))?(?: (?P<about_after>{_ABOUT}))?"
    r"(?(what)(?: (?:do|take|return|accept))?)(?:(?: still)? exist)?(?: in| from| of)? ?[?.]?",
    re.IGNORECASE,
)
_ARGUMENTS = re.compile(r"(?<=[\w$])(?:<[^<>]*>)?\([^()]*\)|(?<=[\w$])<[^<>]*>")
_NAME = re.compile(
    r"(?P<sign>[@.<]?)(?:(?P<entry>@?[\w-]+(?:/[\w-]+)+)(?:\.|$))?(?P<path>[A-Za-z_$][\w$]*(?:\.[\w$]+){0,9})?/?>?"
)


class AskedName(NamedTuple):
    parts: tuple[str, ...]
    entry_point: str = ""  # the hono/jsx of hono/jsx.Fragment
    is_code: bool = False  # it is marked as such: called, in backticks, or asked for by its signature

    def __str__(self) -> str:
        return ".".join(filter(None, (self.entry_point, *self.parts)))

    @property
    def is_word(self) -> bool:
        """Whether it may be no name at all, but a topic."""
        return not self.is_code and bool(re.fullmatch(r"[A-Z]?[a-z]+|[A-Z]+", str(self)))


def asked_name(question: str) -> AskedName | None:
    if len(question) > _LONGEST or "=" in question:  # Body(embed=True) asks about the option
        return None
    text = " ".join(question.split())
    bare = _ARGUMENTS.sub("", _ARGUMENTS.sub("", text))
    if not (frame := _FRAME.fullmatch(bare)):
        return None
    written = re.sub(r"#|::|\.prototype\.", ".", frame["name"].strip("`'\"“”‘’;").removesuffix("("))
    found = _NAME.fullmatch(written)
    if not found or not (found["path"] or found["entry"]):
        return None
    entry = "@" * (found["sign"] == "@") + found["entry"] if found["entry"] else ""
    about = (frame["about"] or frame["about_after"] or "").lower()
    is_marked = bare != text or "`" in text or found["sign"] in ("@", "<") or frame["kind"]
    is_code = bool(is_marked or about in ("signature", "docstring"))
    if found["sign"] == "." and not is_code:  # a hidden file
        return None
    return AskedName(tuple(found["path"].split(".")) if found["path"] else (), entry, is_code)
