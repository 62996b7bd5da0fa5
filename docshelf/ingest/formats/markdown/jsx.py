"""The JSX and Vue components of MDX, Docusaurus and VitePress pages."""

import re
from dataclasses import dataclass

from docshelf.ingest.formats import writing

_ADMONITIONS = {"Note", "Tip", "Info", "Warning", "Danger", "Caution", "Important", "Check"}
# In a .md file only these are components: another name in angle brackets may be prose, as in List<String>.
_WELL_KNOWN = _ADMONITIONS | {"Tabs", "Tab", "TabItem", "Callout", "Admonition", "Aside", "Badge", "Frame"}
_WELL_KNOWN |= {"Card", "Cards", "CardGroup", "CardGrid", "Steps", "Step", "Accordion", "AccordionGroup"}
_WELL_KNOWN |= {"CodeGroup", "CodeBlock", "ParamField", "ResponseField", "Expandable", "Columns"}
_WELL_KNOWN |= {"ClientOnly"}
_LAYOUT = {"div", "section", "details", "summary", "span", "center"}
_TITLES = ("title", "label", "name", "text", "summary", "header", "path", "query", "body", "caption", "alt")
_MAX_TAG = 20_000
_MAX_UNFINISHED = 100
_NAME = re.compile(r"<(/?)([A-Za-z][\w.]*+)(?=[\s/>])")
_CLOSING = re.compile(r"</([A-Za-z][\w.]*+)")
_TAG_PART = re.compile(r"""(?<==)(?:"[^"]*+"|'[^']*+')|[{}<>]""")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)=\{?(?:"([^"]*+)"|'([^']*+)'|`([^`]*+)`)""")
_STATEMENT = re.compile(
    r"""import\s+(?:[\w*{'"])|export\s+(?:const|let|var|default|function|async|class|\{|\*)"""
)
_IMPORT = re.compile(r"""import (\w+|\{[\w, ]*\}) from ['"]([^'"]+)['"];?\s*$""")


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    attributes: dict[str, str]
    end: int
    has_children: bool
    is_closing: bool

    def caption(self) -> str:
        """What a reader sees of the attributes."""
        if self.is_closing or self.name in _LAYOUT:
            return ""
        title = next((self.attributes[name] for name in _TITLES if name in self.attributes), "")
        if self.name in ("Tab", "TabItem"):
            title = title or self.attributes.get("value", "")
        kind = self.name if self.name in _ADMONITIONS else ""
        if self.name in ("Callout", "Admonition", "Aside"):
            kind = self.attributes.get("type", "")
        elif self.name.endswith("Field") and "type" in self.attributes:
            title += f" ({self.attributes['type']})"
        label = writing.link(writing.titled(kind, title), self.attributes.get("href", ""))
        return " ".join(filter(None, (label, self.attributes.get("description"))))


class Components:
    """The components of one document."""

    def __init__(self, is_mdx: bool) -> None:
        self.is_mdx = is_mdx
        self.imports: dict[str, str] = {}
        self._closed: set[str] = set()
        self._unfinished = 0  # each tag that never ends costs a long search

    def note_closing_tags(self, text: str) -> None:
        self._closed.update(_CLOSING.findall(text))

    def statement(self, line: str) -> bool:
        """Whether a line starts an import or export. A default import's file is noted."""
        if match := _IMPORT.match(line):
            self.imports[match[1]] = match[2]
            return self.is_mdx or match[2].startswith(("@", "."))
        return self.is_mdx and bool(_STATEMENT.match(line))

    def is_component(self, name: str) -> bool:
        if self.is_mdx:
            return name[0].isupper() or name in _LAYOUT
        return name in _WELL_KNOWN or name in self.imports

    def starts_tag(self, text: str) -> bool:
        return bool((match := _NAME.match(text + "\n")) and self.is_component(match[2]))

    def tag(self, text: str, start: int = 0) -> Tag | None:
        match = _NAME.match(text, start)
        if not match or not self.is_component(match[2]) or self._unfinished > _MAX_UNFINISHED:
            return None
        if not (self.is_mdx or match[2] in self._closed) and text.startswith(">", match.end()):
            return None  # "Press <Tab>", or List<Card>
        braces = 0
        for part in _TAG_PART.finditer(text, match.end(), start + _MAX_TAG):
            braces += (part[0] == "{") - (part[0] == "}")
            if part[0] == "<" and braces <= 0:
                break
            if part[0] == ">" and braces <= 0:
                source = text[start : part.end()]
                attributes = {name: "".join(values) for name, *values in reversed(_ATTRIBUTE.findall(source))}
                return Tag(match[2], attributes, part.end(), not source.endswith("/>"), bool(match[1]))
        self._unfinished += braces > 0
        return None
