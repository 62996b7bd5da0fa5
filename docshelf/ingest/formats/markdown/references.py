"""The links of MyST and MkDocs that name a label, heading or object, and not the page that it is on."""

import re
from functools import cached_property

from docshelf import fences
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.cross_links import address
from docshelf.ingest.formats.sphinx import roles
from docshelf.text import slug

_HEADING = re.compile(r"#{1,6}[ \t]+(.*)")
_DEFINITION = re.compile(r"^ *\[([^\[\]\n]++)\]:", re.M)


class References:
    def __init__(self, text: str, conversion: Conversion) -> None:
        self._text = text
        self._conversion = conversion

    def untitled(self, target: str) -> str:
        """MyST gives a link with no text the title of the label, heading or page that it leads to."""
        conversion = self._conversion
        title, path, anchor = roles.labelled(target.rpartition("#")[2].lower(), conversion)
        if title:
            return f"[{title}]({address(conversion.path, path, anchor)})"
        conversion.grow(len(heading := self._headings.get(target, "")))
        return f"[{heading or roles.linked_page(target.partition('#')[0], conversion)[0]}]({target})"

    def by_label(self, target: str) -> str:
        """The address for `[text](#label)`."""
        if not self._is_myst or target in self._headings:
            return target
        _, path, anchor = roles.labelled(target.removeprefix("#").lower(), self._conversion)
        return address(self._conversion.path, path, anchor) if path else target

    def by_id(self, name: str) -> str:
        """The address for `[text][name]`, if no line defines the name. A member is where its class is."""
        if name.lower() in self._defined:
            return ""
        parts = name.split(".")
        for count in range(len(parts), max(len(parts) - 3, 0), -1):
            if path := roles.labelled(f"#{'.'.join(parts[:count])}", self._conversion)[1]:
                return address(self._conversion.path, path, name)
        return ""

    @cached_property
    def _is_myst(self) -> bool:
        return ")=\n" in self._text or bool(self._conversion.site_file("conf.py"))

    @cached_property
    def _defined(self) -> set[str]:
        return {name.lower() for name in _DEFINITION.findall(self._text)}

    @cached_property
    def _headings(self) -> dict[str, str]:
        found = (_HEADING.match(line) for _, line in fences.outside_code(self._text.split("\n"), 0))
        return {f"#{slug(heading[1])}": heading[1] for heading in found if heading}
