"""Where an xref leads, and the title that it shows."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from docshelf.ingest.formats.asciidoc import antora, syntax
from docshelf.ingest.formats.asciidoc.attributes import block_attributes
from docshelf.ingest.formats.conversion import Conversion
from docshelf.text import slug

ANCHOR = re.compile(r"(?<!\\)\[\[\[?([^\W\d][\w:.-]*+)(?:, *([^\[\]]++))?\]\]\]?")


class XrefTarget(NamedTuple):
    title: str  # in AsciiDoc
    path: str
    anchor: str  # of the stored section that it is, or is in


class Xrefs:
    def __init__(self, lines: list[str], conversion: Conversion, words: Callable[[str], str]) -> None:
        self._conversion = conversion
        self._words = words  # from a title to its plain text
        self._lines = lines
        self._pages: dict[str, dict[str, XrefTarget]] = {}  # as xrefs name them
        self._by_path: dict[str, dict[str, XrefTarget]] = {}

    def find(self, target: str) -> XrefTarget | None:
        page, mark, name = target.partition("#")
        if not mark and not page.endswith(".adoc"):
            page, name = "", page
        if page not in self._pages:
            self._pages[page] = self._read(page)
        targets = self._pages[page]
        if name not in targets and page and "" in targets:
            return targets[""]._replace(anchor=name)
        return targets.get(name)

    def _read(self, page: str) -> dict[str, XrefTarget]:
        own, name = self._conversion.path, page.removesuffix(".adoc") + ".adoc"
        if page and (file := antora.resolve(name, own, self._conversion, is_xref=True)):
            path, lines = file.path, file.text.split("\n")
        elif not page or own.rpartition("/")[2] == re.split("[/:]", name)[-1]:
            path, lines = own, self._lines
        else:
            return {}
        if path not in self._by_path:
            self._by_path[path] = self._targets([line.rstrip() for line in lines], path)
        return self._by_path[path]

    def _targets(self, lines: list[str], path: str) -> dict[str, XrefTarget]:
        """By id, by the id that Asciidoctor would make up, and by title. The page's own has no name."""
        found: dict[str, XrefTarget] = {}
        seen: Counter[str] = Counter()
        waiting: dict[str, str] = {}  # the attributes above the next block
        anchor = closing = ""
        for number, line in enumerate(lines):
            if closing:
                closing = "" if line == closing else closing
            elif not line or line.startswith((":", "// ")):
                continue
            elif listed := syntax.BLOCK_ATTRIBUTES.fullmatch(line):
                waiting |= block_attributes(listed[1])
            elif caption := syntax.BLOCK_TITLE.fullmatch(line):
                waiting["title"] = caption[1]
            elif section := syntax.section_title(lines, number):
                own_id, title = split_id(section[1])
                words, own_id = self._words(title), waiting.get("id", own_id)
                anchor = own_id or slug(words)
                seen[anchor] += 1
                anchor += f"-{seen[anchor] - 1}" if seen[anchor] > 1 else ""
                made_up = re.sub(r"[ ._-]+", "_", re.sub(r"[^\w .-]", "", words.lower())).strip("_")
                target = XrefTarget(waiting.get("reftext") or title, path, anchor)
                for name in (own_id, f"_{made_up}", made_up.replace("_", "-"), title):
                    found.setdefault(name or anchor, target)
                found.setdefault("", target._replace(anchor=""))
                waiting = {}
            else:
                if "id" in waiting:
                    title = waiting.get("reftext") or waiting.get("title", "")
                    found[waiting["id"]] = XrefTarget(title, path, anchor)
                for name, title in ANCHOR.findall(line):
                    found[name] = XrefTarget(title, path, anchor)
                is_underline = number and (above := syntax.section_title(lines, number - 1)) and above[2] == 2
                if syntax.DELIMITER.fullmatch(line) and syntax.is_verbatim(line) and not is_underline:
                    closing = syntax.closing_of(line)
                waiting = {}
        return {"": XrefTarget("", path, "")} | found


def split_id(title: str) -> tuple[str, str]:
    """The id that a section's title has in it, and the rest."""
    return (found[1], ANCHOR.sub("", title).strip()) if (found := ANCHOR.search(title)) else ("", title)
