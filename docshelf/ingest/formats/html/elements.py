"""HTML: the main content of a page."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.excerpts import whole_number
from docshelf.ingest.formats.front_matter import read_front_matter, title_in, with_description
from docshelf.ingest.formats.html import code, description, unfolding
from docshelf.ingest.formats.html import page as html_page
from docshelf.ingest.formats.html.formulas import formula
from docshelf.ingest.formats.html.furniture import without_furniture
from docshelf.ingest.formats.html.main_content import main_content
from docshelf.ingest.formats.html.page import attribute

_MAX_DEPTH = 100  # below it, only the text is kept
_BREAK = "\0"  # stands for <br> while white space is collapsed
_SEAM = "\ufdd3"  # follows a text whose end may become markup, by what the next element starts with
_OPEN_SEAM = re.compile(rf"<{_SEAM}(?=[A-Za-z/!?])|(?<=\]){_SEAM}\(")
_ORDINAL_OR_NOTE = re.compile(r"st|nd|rd|th|\W*|\[.*\].*|\(.*\)")
_BLOCK_ESCAPE = re.compile(r"^\\(?=[#>`~=\[-])")  # which a paragraph needs, but a heading does not
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PLAIN_BLOCKS = {"address", "aside", "blockquote", "body", "center", "dd", "details", "div"}
_PLAIN_BLOCKS |= {"fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li"}
_PLAIN_BLOCKS |= {"main"}
_PLAIN_BLOCKS |= {"p", "section", "td", "th", "tr"}
_TITLE_CLASS = re.compile(
    r"admonition-title|aside__title|admonitionHeading|rubric|topic-title|sidebar-title|block-title|tab(?:bed)?-label\b"
)
_PERMALINK_CLASS = re.compile(
    r"headerlink|hash-link|header-anchor|anchor-link|anchorjs|fn-backref|footnote-back"
)
_PERMALINK_TEXT = " \n\t¶#§◆🔗\xa0\u200b\uf0c1"
_ICONS = re.compile(r"[\ue000-\uf8ff/ ]*+(?<=[\ue000-\uf8ff])")  # the glyphs of icon fonts
_SPHINX_DOMAINS = {"py", "c", "cpp", "js", "std", "rst", "http"}
_SPHINX_OBJECTS = {"class", "function", "method", "attribute", "data", "exception", "classmethod"}
_SPHINX_OBJECTS |= {"staticmethod"}
_SPHINX_OBJECTS |= {"option", "cmdoption", "envvar", "describe"}


def convert(text: str, conversion: Conversion) -> Converted:
    fields, text = read_front_matter(text)  # a page in the source of a Hugo or Jekyll site
    page = html_page.parse(text)
    unfolding.place_streamed_parts(page)
    about, writer = html_page.read_page(page), _HtmlWriter()
    markdown = without_furniture(writer.content(main_content(page)))
    markdown = markdown and markdown + "\n"
    # A crawl knows the site's other pages. Here, only files can tell.
    if (
        conversion.files
        and markdown
        and description.is_news(about.description, markdown)
        and not description.is_shared(about, conversion.path, conversion.files)
    ):
        markdown = description.described(markdown, about.description)
    title = title_in(fields) or writer.title or about.title
    return replace(about, text=with_description(markdown, fields), title=title, articles=writer.articles)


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
        self.headings = self.articles = 0  # written so far
        self.marks = ""  # the emphasis that is open

    def content(self, parent: LexborNode | None) -> str:
        return "" if parent is None else self.apart(parent.iter(include_text=True))

    def apart(self, nodes: Iterable[LexborNode]) -> str:
        """The Markdown of some nodes, apart from what is being written."""
        outer = self.blocks, self.inline
        self.blocks, self.inline = [], []
        self.write(nodes)
        self.end_paragraph()
        markdown = self.blocks[0] if len(self.blocks) == 1 else writing.join(self.blocks)
        self.blocks, self.inline = outer
        return markdown

    def walk(self, parent: LexborNode) -> None:
        self.write(parent.iter(include_text=True))

    def write(self, nodes: Iterable[LexborNode]) -> None:
        self.depth += 1
        for node in nodes:
            if node.is_text_node:
                if not node.is_empty_text_node:
                    text = writing.escape(node.text_content or "")
                    self.inline.append(text + _SEAM if text.endswith(("<", "]")) else text)
                elif self.inline:
                    self.inline.append(" ")
            elif self.depth > _MAX_DEPTH:
                self.inline.append(writing.escape(node.text(separator=" ")))
            elif handle := _ELEMENTS.get(node.tag or ""):
                handle(self, node)
            else:
                self.write(node.iter(include_text=True))
        self.depth -= 1

    def end_paragraph(self) -> None:
        if self.inline:
            text = writing.one_line("".join(self.inline))
            self.inline = []
            if _SEAM in text:
                text = _OPEN_SEAM.sub(lambda seam: "\\" + seam[0].strip(_SEAM), text).replace(_SEAM, "")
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
        role = _role(classes) if (classes := attributes.get("class")) else ""
        if role == "label":
            self.label(node)
        elif role == "title":
            self.heading(node)
        elif (role == "code" or "style" in attributes) and code.is_code_block(node):
            self.preformatted(node)
        else:
            self.end_paragraph()
            self.write(node.iter(include_text=True))
            self.end_paragraph()

    def article(self, node: LexborNode) -> None:
        self.articles += 1
        self.block(node)

    def button(self, node: LexborNode) -> None:
        self.inline.append(" ")
        self.walk(node)
        self.inline.append(" ")

    def index(self, node: LexborNode) -> None:
        """A superscript or subscript, kept from running into the number before it."""
        after_digit = bool(self.inline) and self.inline[-1][-1:].isdigit()

        def marked(text: str) -> str:
            if _ORDINAL_OR_NOTE.fullmatch(text) or (node.tag == "sub" and text.isalnum() and not after_digit):
                return text
            return ("^" if node.tag == "sup" else "_") + (text if text.isalnum() else f"({text})")

        if after_digit or (self.inline and self.inline[-1][-1:].strip()):
            self.wrap(node, marked)
        else:  # small print, with nothing before it
            self.walk(node)

    def label(self, node: LexborNode) -> None:
        text = self.content(node)
        self.add(text if text.startswith("#") or "\n\n" in text else writing.label(text))

    def emphasis(self, node: LexborNode) -> None:
        mark = "**" if node.tag in ("b", "strong") else "~~" if node.tag in ("s", "del") else "*"
        outer, self.marks = self.marks, mark
        self.wrap(node, lambda text: text if mark == outer else mark + text + mark)
        self.marks = outer

    def code_span(self, node: LexborNode) -> None:
        if (first := node.child) is not None and (first.next or first.is_element_node):
            if (inner := node.css_first("pre, div")) is not None and inner.tag == "pre":
                self.walk(node)
                return
            if inner is not None and code.is_code_block(node):
                self.preformatted(node)
                return
        text = node.text()
        self.inline.append(" " * text[:1].isspace() + writing.code_span(text) + " " * text[-1:].isspace())
        self.set_apart(node)

    def set_apart(self, node: LexborNode) -> None:
        """Where a word in the next element would touch this one, a style keeps them apart."""
        after = node.next
        if after is not None and after.tag in ("a", "span", "small") and after.text()[:1].isalnum():
            self.inline.append(" ")

    def link(self, node: LexborNode) -> None:
        attributes = node.attributes
        target = attributes.get("href") or ""
        if _PERMALINK_CLASS.search(attributes.get("class") or "") or target.startswith("#"):
            if not node.text().strip(_PERMALINK_TEXT + "↩\ufe0e"):
                return
            target = ""
        self.wrap(node, lambda text: writing.link(text, target))
        self.set_apart(node)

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
            # Doxygen gives a member the level of the heading that it is under.
            self.level = _HEADINGS.get(node.tag or "", 1) + (attribute(node, "class") == "memtitle")
            self.last_heading = text.strip("`")
            self.headings += 1
            if self.level == 1 and not self.title:
                self.title = re.sub(r"`|\\(\W|_)", r"\1", text)
            self.add(writing.heading(self.level, text, anchor))

    def preformatted(self, node: LexborNode) -> None:
        self.add(code.fenced(node))

    def items(self, node: LexborNode) -> None:
        start = whole_number(attribute(node, "start"))
        number = None if node.tag != "ol" else start if start is not None and start >= 0 else 1
        children = (child for child in node.iter(include_text=True) if not child.is_empty_text_node)
        before = self.headings
        items = [self.apart([child]) for child in children]
        # A heading within a list starts no section, so a list that lays out sections is no list.
        is_layout = self.headings > before and (number is None or all(item[:1] in "#" for item in items))
        self.add(writing.join(items) if is_layout else writing.bullets(items, number))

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

    def definition(self, terms: list[LexborNode], meaning: LexborNode | None, domain: str) -> None:
        if not domain or not terms:
            self.add(writing.definition(", ".join(map(self.content, terms)), self.content(meaning)))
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
        self.add(self.content(meaning))
        self.level = outer

    def table(self, node: LexborNode) -> None:
        rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in _rows(node)]
        for caption in node.iter():
            if caption.tag == "caption":
                self.label(caption)
        has_head = any(part.tag == "thead" for part in node.iter())
        run: list[list[LexborNode]] = []
        for row in rows:
            if len(row) == 1 and row[0].css_first("h1, h2, h3, h4") is not None:  # it starts a new table
                self.rows(run, has_head)
                self.add(self.content(row[0]))
                run, has_head = [], False
            else:
                run.append(row)
        self.rows(run, has_head)

    def rows(self, rows: list[list[LexborNode]], has_head: bool) -> None:
        has_header = has_head or all(cell.tag == "th" for row in rows[:1] for cell in row)
        cells = (
            [(self.content(cell), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in row]
            for row in rows
        )
        self.add(writing.table(writing.table_rows(cells), has_header))


@lru_cache(1000)
def _role(classes: str) -> str:
    """What a block's classes suggest that it is."""
    if classes == "headertitle":  # Doxygen's
        return "title"
    return "label" if _TITLE_CLASS.search(classes) else "code" if code.MAY_BE_CODE.search(classes) else ""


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


_ELEMENTS: dict[str, Callable[[_HtmlWriter, LexborNode], None]] = {
    **dict.fromkeys((*_PLAIN_BLOCKS, "label"), _HtmlWriter.block),
    **dict.fromkeys(_HEADINGS, _HtmlWriter.heading),
    **dict.fromkeys(("b", "strong", "em", "i", "s", "del"), _HtmlWriter.emphasis),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), _HtmlWriter.code_span),
    **dict.fromkeys(("ul", "ol", "menu"), _HtmlWriter.items),
    **dict.fromkeys(("dt", "summary"), _HtmlWriter.label),
    "a": _HtmlWriter.link,
    "article": _HtmlWriter.article,
    "button": _HtmlWriter.button,
    "math": lambda writer, node: writer.inline.append(formula(node)),
    "br": lambda writer, node: writer.inline.append(_BREAK),
    "dl": _HtmlWriter.definitions,
    "img": _HtmlWriter.image,
    "pre": _HtmlWriter.preformatted,
    "sub": _HtmlWriter.index,
    "sup": _HtmlWriter.index,
    "table": _HtmlWriter.table,
}
