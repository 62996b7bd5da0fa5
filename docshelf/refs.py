"""Refs: `library/page#anchor`, the name of a section."""

from typing import NamedTuple, Self


class Ref(NamedTuple):
    label: str  # a library's name, or name@version
    path: str = ""
    anchor: str = ""  # empty for the whole page

    @classmethod
    def parse(cls, text: str) -> Self:
        """Any text parses. Whether it names a section is for the catalog to say."""
        label, _, place = text.partition("/")
        path, _, anchor = place.partition("#")
        return cls(label, path.replace("%23", "#").replace("%2523", "%23"), anchor)

    @property
    def page(self) -> "Ref":
        return Ref(self.label, self.path)

    def __str__(self) -> str:
        page = f"{self.label}/{self.path.replace('%23', '%2523').replace('#', '%23')}"
        return f"{page}#{self.anchor}" if self.anchor else page


def section_url(page_url: str, anchor: str) -> str:
    return f"{page_url.partition('#')[0]}#{anchor}" if anchor and page_url else page_url
