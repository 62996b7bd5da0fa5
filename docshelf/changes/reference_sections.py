"""The parts of a stored API reference's section. ingest/reference/writer.py gives their form."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_FENCE = re.compile(r"\s*(`{3,})(\w*)\n(.*?)\n\1\n*", re.S)
_SPAN = re.compile(r"(`+) ?(.+?) ?\1(?!`)")
_MARK = re.compile(r"\*\*(Deprecated|Legacy)\*\*:? ?(.*)")
_FIELD = re.compile(r'(?:(?:readonly|static|get|set|abstract|const|let|var|declare|protected) )*"?([\w$]+)')
_LINK = re.compile(r"\]\(([^()#\s]*\.md)#([^()\s]+)\)")
_BORROWED = re.compile(r"Also exports, from \[`?(.+?)`?\]\(.*?\): (.*)")
_NEVER_RETURNS = re.compile(r"@property\n(?:@.*\n)*\w+: (?:\w+\.)?(?:NoReturn|Never)$", re.M)
_MORE_MEMBERS = ("The same as", "Its members are described", "What it has from", "Also has the members of")


class BorrowedNames(NamedTuple):
    """Those that a module exports too, though another one describes them."""

    home: str
    names: list[str]
    is_whole: bool


class ReferenceSection:
    """The text under one object's or module's heading, as far as the next heading."""

    def __init__(self, path: str, lines: list[str], is_module: bool) -> None:
        self._path, self.is_module = path, is_module
        self.text = "\n".join(lines).strip()
        fence = None if is_module else _FENCE.match(self.text)
        self.language, self.signature = (fence[2], fence[3]) if fence else ("", "")
        self._docs = f"\n\n{self.text[fence.end() if fence else 0 :]}"

    @property
    def mark(self) -> tuple[str, str]:
        """The word Deprecated or Legacy, and the reason."""
        found = _MARK.match(self._docs, 2)
        return (found[1], found[2]) if found else ("", "")

    @property
    def is_exported(self) -> bool:
        return "Not exported." not in self.remarks("Not exported.")

    @property
    def only_raises(self) -> bool:
        """A property that is kept to say that it is gone."""
        return bool(_NEVER_RETURNS.match(self.signature))

    @property
    def is_default_export(self) -> bool:
        return bool(self.remarks("The default export: "))

    @property
    def holds_all_exports(self) -> bool:
        """As the z of `import { z } from "zod"` does."""
        return bool(self.remarks("Holds all the exports: "))

    @cached_property
    def aliases(self) -> list[str]:
        return self.listed("Also exported as")

    @cached_property
    def attributes(self) -> dict[str, str]:
        """The declarations of the fields that have no section, by name."""
        return {found[1]: span for span in self.listed("Attributes:") if (found := _FIELD.match(span))}

    @property
    def borrowed(self) -> Iterator[BorrowedNames]:
        for found in filter(None, map(_BORROWED.match, self.remarks("Also exports, from"))):
            yield BorrowedNames(found[1], _spans(found[2]), not found[2].endswith(" more"))

    @property
    def more_members_at(self) -> list[tuple[str, str]]:
        return self.targets("\n".join(self.remarks(*_MORE_MEMBERS)))

    def remarks(self, *openings: str) -> list[str]:
        """The first line of each paragraph that opens so."""
        return [
            opening + rest.partition("\n")[0]
            for opening in openings
            for rest in self._docs.split(f"\n\n{opening}")[1:]
        ]

    def listed(self, label: str) -> list[str]:
        """The code after a label. The last line counts, since the docs may have one like it."""
        return _spans("".join(self.remarks(f"{label} `")[-1:]))

    def targets(self, text: str) -> list[tuple[str, str]]:
        """The path and anchor of each section that some of its text links to."""
        folder = posixpath.dirname(self._path)
        return [(posixpath.normpath(f"{folder}/{page}"), anchor) for page, anchor in _LINK.findall(text)]


def last_part(name: str) -> str:
    """Of a dotted name. The dot in Pool.[Symbol.dispose] parts nothing."""
    return name[name.rfind("[") :] if name.endswith("]") else name.rpartition(".")[2]


def _spans(text: str) -> list[str]:
    return [span for _, span in _SPAN.findall(text)]
