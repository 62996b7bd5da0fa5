"""The JSX and Vue components of MDX, Docusaurus and VitePress pages."""

import re
from dataclasses import dataclass

from docshelf.ingest.formats import excerpts, writing
from docshelf.ingest.formats.conversion import Conversion, not_included
from docshelf.ingest.formats.markdown import captions, includes

# In a .md file another name in angle brackets may be prose, as in List<String>.
_WELL_KNOWN = {name.capitalize() for name in captions.ADMONITIONS}
_WELL_KNOWN |= {"Tabs", "Tab", "TabItem", "Callout", "Admonition", "Aside", "Badge", "Frame"}
_WELL_KNOWN |= {"Card", "Cards", "CardGroup", "CardGrid", "Steps", "Step", "Accordion", "AccordionGroup"}
_WELL_KNOWN |= {"CodeGroup", "CodeBlock", "ParamField", "ResponseField", "Expandable", "Columns"}
_WELL_KNOWN |= {"ClientOnly"}
_LAYOUT = {"div", "section", "details", "summary", "span", "center"}
_MAX_TAG = 20_000
_MAX_UNFINISHED = 100
_NAME = re.compile(r"<(/?)([A-Za-z][\w.]*+)(?=[\s/>])")
_CLOSING = re.compile(r"</([A-Za-z][\w.]*+)")
_STRING = re.compile(r"""`(?:[^`\\]|\\[\s\S])*+`|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_ANY_END = re.compile(r"<(?:/|(?=\w++[^<>]{0,500}+(?<=/)>))([A-Z]\w*+)(?<![A-Z]{2})")
_END_OF_BLOCKS = re.compile(r"\n\n</([A-Z][a-z]\w*+)>\n")
_TAG_PART = re.compile(r"""([\w:@-]++)(?:=(?:"([^"]*+)"|'([^']*+)'|(?=\{)))?|[{<>]""")
_EXPRESSION_PART = re.compile(rf"(?<!\w)(?:{_STRING.pattern})|[{{}}]")
_SENTENCE = re.compile(r"[^\W\d]{2} [^\W\d]++ [^\W\d]{2}")
_STATEMENT = re.compile(
    r"""import\s+(?:[\w*{'"])|export\s+(?:const|let|var|default|function|async|class|\{|\*)"""
)
_IMPORT = re.compile(r"""import (\w+|\{[\w, ]*\}) from ['"]([^'"]+)['"];?\s*$""")
_STYLE_IMPORT = re.compile(r"""import ['"][^'"]+['"];?\s*$""")
_CONSTANT = re.compile(rf"export (?:const|let|var) (\w+) =\s*+({_STRING.pattern})[; ]*+$", re.M)
_RAW_IMPORT = re.compile(r"!*raw-loader[^!]*+!(.+)|(.+)\?raw")
_ALIAS = re.compile(r"^(?:@site|[@~])?/")
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    attributes: dict[str, str]  # the text of each that has some
    expressions: dict[str, str]  # the source of each that is in braces
    end: int
    has_children: bool
    is_closing: bool

    def caption(self) -> str:
        return "" if self.is_closing or self.name in _LAYOUT else captions.caption(self.name, self.attributes)

    def data(self) -> str:
        """Lists and objects with sentences in them, from which the component would draw a table or cards."""
        return writing.join(
            writing.fence(source, "js")
            for name, source in self.expressions.items()
            if source.startswith(("[", "{")) and name not in ("style", "sx") and self.name != "Tabs"
            if any(map(_SENTENCE.search, _STRING.findall(source)))
        )


class Components:
    """The components of one document."""

    def __init__(self, conversion: Conversion, is_mdx: bool) -> None:
        self.conversion = conversion
        self.is_mdx = is_mdx
        self.imports: dict[str, str] = {}
        self.tab_names: list[str] = []  # that a group of tabs gives to those still to come, the next one last
        self._constants: dict[str, str] = {}
        self._closed: set[str] = set()
        self._evident: set[str] = set()
        self._unfinished = 0  # each tag that never ends costs a long search

    def note_closing_tags(self, text: str) -> None:
        self._closed.update(_CLOSING.findall(text))
        if not self.is_mdx:  # Some sites read .md files as MDX. Their pages have front matter.
            self._evident.update((_ANY_END if self.conversion.fields else _END_OF_BLOCKS).findall(text))

    def statement(self, line: str) -> bool:
        """Whether a line starts an import or export. A default import's file is noted."""
        if match := _IMPORT.match(line):
            self.imports[match[1]] = match[2]
            return self.is_mdx or match[2].startswith(("@", ".", "!")) or bool(self.conversion.fields)
        if self.imports and _STYLE_IMPORT.match(line):
            return True
        return self.is_mdx and bool(_STATEMENT.match(line))

    def note_constant(self, statement: str) -> None:
        if match := _CONSTANT.match(statement):
            self._constants[match[1]] = _unquoted(match[2])

    def imported_page(self, name: str) -> str:
        path = self.imports.get(name, "")
        return _ALIAS.sub("/", path) if path.endswith((".md", ".mdx")) and "!" not in path else ""

    def imported_text(self, name: str) -> str:
        """The path of a file that is imported as a string."""
        raw = _RAW_IMPORT.fullmatch(self.imports.get(name, ""))
        return _ALIAS.sub("/", raw[1] or raw[2]) if raw else ""

    def value(self, expression: str) -> str | None:
        """The text that an expression stands for, if that is known without running anything."""
        if _STRING.fullmatch(expression := expression.strip()):
            return _unquoted(expression)
        owner, _, name = expression.partition(".")
        is_field = owner.lower() == "frontmatter"
        text = self.conversion.fields.get(name) if is_field else self._constants.get(expression)
        self.conversion.grow(len(text or ""))
        return text

    def is_component(self, name: str) -> bool:
        if self.is_mdx:
            return name[0].isupper() or name in _LAYOUT
        return name in _WELL_KNOWN or name in self.imports or name in self._evident

    def starts_tag(self, text: str) -> bool:
        return bool((match := _NAME.match(text + "\n")) and self.is_component(match[2]))

    def tag(self, text: str, start: int = 0) -> Tag | None:
        match = _NAME.match(text, start)
        if not match or not self.is_component(match[2]) or self._unfinished > _MAX_UNFINISHED:
            return None
        if not (self.is_mdx or match[2] in self._closed) and text.startswith(">", match.end()):
            return None  # "Press <Tab>", or List<Card>
        attributes: dict[str, str] = {}
        expressions: dict[str, str] = {}
        position, name = match.end(), ""
        while (part := _TAG_PART.search(text, position, start + _MAX_TAG)) and part[0] != "<":
            position = part.end()
            if part[0] == ">":
                has_children = text[position - 2] != "/"
                return Tag(match[2], attributes, expressions, position, has_children, bool(match[1]))
            if part[1]:
                name = part[1]
                attributes[name] = (part[2] or part[3] or "") if "=" in part[0] else "true"
            elif end := _expression_end(text, position, start + _MAX_TAG):
                source = expressions[name] = text[position : end - 1].strip()
                is_plain = re.fullmatch(r"-?[\d.]+|true|false|null", source) or name.startswith("default")
                attributes[name], position = self.value(source) or (source if is_plain else ""), end
            else:
                self._unfinished += 1
                break
        return None

    def code_of(self, tag: Tag, children: str) -> str:
        """The code block that a component shows, if it shows one."""
        is_expression = children.startswith("{") and children.endswith("}")
        expression = children[1:-1].strip() if is_expression else tag.expressions.get("code", "")
        language = captions.code_language(tag.attributes)
        if path := self.imported_text(expression):
            if (file := includes.Include(path).read(self.conversion)) is None:
                return not_included(path)
            with self.conversion.including(file):
                return writing.fence(file.text, language or excerpts.language_of(file.path))
        if tag.name == "CodeBlock" and children and "```" not in children:
            return writing.fence(self.value(expression) or children, language)
        if is_expression and (language or expression.startswith("`")):
            return writing.fence(self.value(expression) or "", language)
        return "" if children else writing.fence(tag.attributes.get("code", ""), language)

    def name_tabs(self, tag: Tag) -> None:
        """Nextra and Fumadocs list the names on the group."""
        if tag.name == "Tabs":
            self.tab_names = [*map(_unquoted, reversed(_STRING.findall(tag.expressions.get("items", ""))))]
        elif tag.name.rpartition(".")[2] == "Tab" and self.tab_names:
            tag.attributes.setdefault("label", tag.attributes.get("value", self.tab_names.pop()))


def _expression_end(text: str, start: int, limit: int) -> int:
    depth = 1
    for part in _EXPRESSION_PART.finditer(text, start, limit):
        if not (depth := depth + (part[0] == "{") - (part[0] == "}")):
            return part.end()
    return 0


def _unquoted(string: str) -> str:
    return re.sub(r"\\([^ux])", lambda escape: _ESCAPES.get(escape[1], escape[1]), string[1:-1])
