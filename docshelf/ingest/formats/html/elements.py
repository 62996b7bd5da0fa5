"""HTML: the main content of a page."""

import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import dedent
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.excerpts import whole_number
from docshelf.ingest.formats.html import page as html_page
from docshelf.ingest.formats.html.main_content import main_content
from docshelf.ingest.formats.html.page import attribute

_MAX_DEPTH = 100  # below it, only the text is kept
_BREAK = "\0"  # stands for <br> while white space is collapsed
_BLOCK_ESCAPE = re.compile(r"^\\(?=[#>`~=\[-])")  # which a paragraph needs, but a heading does not
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PLAIN_BLOCKS = {"address", "article", "aside", "blockquote", "body", "center", "dd", "details", "div"}
_PLAIN_BLOCKS |= {"fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li"}
_PLAIN_BLOCKS |= {"main"}
_PLAIN_BLOCKS |= {"p", "section", "td", "th", "tr"}
_TITLE_CLASS = re.compile(
    r"admonition-title|admonitionHeading|rubric|topic-title|sidebar-title|block-title|tab(?:bed)?-label\b"
)
_PERMALINK_CLASS = re.compile(
    r"headerlink|hash-link|header-anchor|anchor-link|anchorjs|fn-backref|footnote-back"
)
_PERMALINK_TEXT = " \n\t¶#§🔗\u200b\uf0c1"
_ICONS = re.compile(r"[\ue000-\uf8ff/ ]*+(?<=[\ue000-\uf8ff])")  # the glyphs of icon fonts
_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]+)")
_SPHINX_DOMAINS = {"py", "c", "cpp", "js", "std", "rst", "http"}
_SPHINX_OBJECTS = {"class", "function", "method", "attribute", "data", "exception", "classmethod"}
_SPHINX_OBJECTS |= {"staticmethod"}
_SPHINX_OBJECTS |= {"option", "cmdoption", "envvar", "describe"}


def convert(text: str, conversion: Conversion) -> Converted:
    page = html_page.parse(text)
    links, canonical, alternate = html_page.links(page)
    writer = _HtmlWriter()
    markdown = writer.content(main_content(page))
    return Converted(
        markdown and markdown + "\n", writer.title or html_page.title(page), links, canonical, alternate
    )


def render(text: str, conversion: Conversion) -> str:
    """A piece of HTML within another document."""
    return _HtmlWriter().content(main_content(html_page.parse(text)))


class _HtmlWriter:
    def __init__(self) -> None:
        self.blocks: list[str] = []
        self.inline: list[str] = []  # the paragraph being read
        self.depth = 0
        self.level = 0
        self.title = ""
        self.last_heading = ""
        self.marks = ""  # the emphasis that is open

    def content(self, parent: LexborNode | None) -> str:
        return "" if parent is None else self.apart(parent.iter(include_text=True))

    def apart(self, nodes: Iterable[LexborNode]) -> str:
        """The Markdown of some nodes, apart from what is being written."""
        outer = self.blocks, self.inline
        self.blocks, self.inline = [], []
        self.write(nodes)
        self.end_paragraph()
        markdown = writing.join(self.blocks)
        self.blocks, self.inline = outer
        return markdown

    def walk(self, parent: LexborNode) -> None:
        self.write(parent.iter(include_text=True))

    def write(self, nodes: Iterable[LexborNode]) -> None:
        self.depth += 1
        for node in nodes:
            tag = node.tag
            if tag == "-text":
                self.inline.append(writing.escape(node.text_content or ""))
            elif self.depth > _MAX_DEPTH:
                self.inline.append(writing.escape(node.text(separator=" ")))
            else:
                _ELEMENTS.get(tag or "", _HtmlWriter.walk)(self, node)
        self.depth -= 1

    def end_paragraph(self) -> None:
        if self.inline:
            text = writing.one_line("".join(self.inline))
            self.inline = []
            if _BREAK in text:
                text = "\n".join(filter(None, map(str.strip, text.split(_BREAK))))
            if text and not _ICONS.fullmatch(text):
                self.blocks.append(writing.paragraph(text))

    def add(self, block: str) -> None:
        self.end_paragraph()
        self.blocks.append(block)

    def wrap(self, node: LexborNode, mark: Callable[[str], str]) -> None:
        """Mark up an inline element, unless it turns out to hold blocks."""
        inline, start = self.inline, len(self.inline)
        self.walk(node)
        if self.inline is inline and (bare := (text := "".join(inline[start:])).strip(" \n\t\xa0" + _BREAK)):
            before, _, after = text.partition(bare)
            inline[start:] = [before, mark(bare), after]

    def block(self, node: LexborNode) -> None:
        attributes = node.attributes
        if "data-tab-name" in attributes:
            self.add(writing.label(writing.escape(attributes["data-tab-name"] or "")))
        if (classes := attributes.get("class")) and _TITLE_CLASS.search(classes):
            self.label(node)
            return
        self.end_paragraph()
        self.walk(node)
        self.end_paragraph()

    def label(self, node: LexborNode) -> None:
        text = self.content(node)
        self.add(text if text.startswith("#") or "\n\n" in text else writing.label(text))

    def emphasis(self, node: LexborNode) -> None:
        mark = "**" if node.tag in ("b", "strong") else "~~" if node.tag in ("s", "del") else "*"
        outer, self.marks = self.marks, mark
        self.wrap(node, lambda text: text if mark == outer else mark + text + mark)
        self.marks = outer

    def code(self, node: LexborNode) -> None:
        if node.css_first("pre") is not None:
            self.walk(node)
            return
        text = node.text()
        self.inline.append(" " * text[:1].isspace() + writing.code_span(text) + " " * text[-1:].isspace())

    def link(self, node: LexborNode) -> None:
        attributes = node.attributes
        target = attributes.get("href") or ""
        if _PERMALINK_CLASS.search(attributes.get("class") or "") or target.startswith("#"):
            if not node.text().strip(_PERMALINK_TEXT + "↩\ufe0e"):
                return
            target = ""
        self.wrap(node, lambda text: writing.link(text, target))

    def image(self, node: LexborNode) -> None:
        self.inline += " ", writing.image(attribute(node, "alt"), attribute(node, "src")), " "

    def heading(self, node: LexborNode) -> None:
        anchor = _anchor(node)
        node.unwrap_tags(["strong", "b"])
        for link in node.css("a"):
            if link.attributes.get("href"):
                link.attrs["href"] = "#"  # a heading's text is its name, without addresses
        text = _BLOCK_ESCAPE.sub("", writing.one_line(self.content(node)))
        if text:
            self.level, self.last_heading = _HEADINGS[node.tag or ""], text.strip("`")
            if self.level == 1 and not self.title:
                self.title = re.sub(r"`|\\(\W|_)", r"\1", text)
            self.add(writing.heading(self.level, text, anchor))

    def preformatted(self, node: LexborNode) -> None:
        self.add(writing.fence(_code_text(node), _language(node)))

    def items(self, node: LexborNode) -> None:
        start = whole_number(attribute(node, "start"))
        number = None if node.tag != "ol" else start if start is not None and start >= 0 else 1
        children = (child for child in node.iter(include_text=True) if not child.is_empty_text_node)
        self.add(writing.bullets((self.apart([child]) for child in children), number))

    def definitions(self, node: LexborNode) -> None:
        classes = attribute(node, "class").split()
        is_api = bool(classes) and (classes[0] in _SPHINX_DOMAINS or classes[0] in _SPHINX_OBJECTS)
        terms: list[LexborNode] = []
        for child in node.iter():
            if child.tag == "dt":
                terms.append(child)
            elif child.tag == "dd" or terms:
                self.definition(terms, child, classes[0] if is_api else "")
                terms = []
            else:
                self.write([child])
        self.definition(terms, None, classes[0] if is_api else "")

    def definition(self, terms: list[LexborNode], description: LexborNode | None, domain: str) -> None:
        if not domain or not terms:
            self.add(writing.definition(", ".join(map(self.content, terms)), self.content(description)))
            return
        signatures = [writing.one_line(term.text()).rstrip(_PERMALINK_TEXT) for term in terms]
        anchor = next(filter(None, (term.id for term in terms)), "")
        outer = self.level
        if anchor:
            is_qualified = domain in ("py", "js") or (domain in _SPHINX_OBJECTS and "-" not in anchor)
            own_name = terms[0].css_first(".descname") if domain in ("c", "cpp") else None
            name = anchor if is_qualified else own_name.text() if own_name is not None else signatures[0]
            if name != self.last_heading:  # a page for one object already has its name as the title
                self.level = outer + 1
                self.add(
                    writing.heading(self.level, name if is_qualified else writing.code_span(name), anchor)
                )
            signatures = [signature for signature in signatures if not name.endswith(signature)]
        self.add(writing.fence("\n".join(signatures), "python" if domain == "py" else ""))
        self.add(self.content(description))
        self.level = outer

    def table(self, node: LexborNode) -> None:
        rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in _rows(node)]
        for caption in node.iter():
            if caption.tag == "caption":
                self.label(caption)
        first = rows[0] if rows else []
        has_header = all(cell.tag == "th" for cell in first) or any(
            part.tag == "thead" for part in node.iter()
        )
        cells = (
            [(self.content(cell), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in row]
            for row in rows
        )
        self.add(writing.table(writing.table_rows(cells), has_header))


def _rows(table: LexborNode) -> Iterator[LexborNode]:
    return (row for part in table.iter() for row in part.iter() if row.tag == "tr")


def _span(cell: LexborNode, name: str) -> int:
    return whole_number(attribute(cell, name)) or 1


def _anchor(heading: LexborNode) -> str:
    """The id that the site links to: the heading's, its permalink's, an inner one's, or its section's."""
    if heading.id:
        return heading.id
    for link in heading.css("a[href*='#']"):
        if _PERMALINK_CLASS.search(attribute(link, "class")) or not link.text().strip(_PERMALINK_TEXT):
            return unquote(attribute(link, "href").partition("#")[2])
    if (inner := heading.css_first("[id], a[name]")) is not None:
        return inner.id or attribute(inner, "name")
    section, before = heading.parent, heading.prev
    while before is not None and before.tag in ("-text", "span", "a"):
        before = before.prev
    is_section = section is not None and (
        section.tag == "section" or "section" in attribute(section, "class")
    )
    return attribute(section, "id") if is_section and before is None else ""


def _code_text(pre: LexborNode) -> str:
    """The code, also from highlighters that end a line with <br> or give each line an element."""
    for line_break in pre.css("br"):
        line_break.replace_with("\n")
    text = pre.text()
    if "\n" not in text.strip():
        lines = pre.css(".line, .ec-line, .code-line, [data-line]") or pre.css("pre > div, code > div")
        if len(lines) > 1 and lines[0].parent == lines[-1].parent:
            text = "\n".join(line.text() for line in lines if line.parent == lines[0].parent)
    return dedent(text.replace("\xa0", " "))


def _language(pre: LexborNode) -> str:
    parent = pre.parent
    for node in (pre.css_first("code"), pre, parent, parent.parent if parent is not None else None):
        if match := _LANGUAGE.search(attribute(node, "class")):
            return match[1]
        if language := attribute(node, "data-language") or attribute(node, "data-lang"):
            return language
    return ""


_ELEMENTS: dict[str, Callable[[_HtmlWriter, LexborNode], None]] = {
    **dict.fromkeys((*_PLAIN_BLOCKS, "label"), _HtmlWriter.block),
    **dict.fromkeys(_HEADINGS, _HtmlWriter.heading),
    **dict.fromkeys(("b", "strong", "em", "i", "s", "del"), _HtmlWriter.emphasis),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), _HtmlWriter.code),
    **dict.fromkeys(("ul", "ol", "menu"), _HtmlWriter.items),
    **dict.fromkeys(("dt", "summary"), _HtmlWriter.label),
    "a": _HtmlWriter.link,
    "br": lambda writer, node: writer.inline.append(_BREAK),
    "dl": _HtmlWriter.definitions,
    "img": _HtmlWriter.image,
    "pre": _HtmlWriter.preformatted,
    "sup": lambda writer, node: writer.wrap(node, lambda text: "^" + text if text.isalnum() else text),
    "table": _HtmlWriter.table,
}
