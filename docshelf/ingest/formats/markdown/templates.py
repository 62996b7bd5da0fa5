"""Hugo's shortcodes and the tags of Liquid and Markdoc, as Markdown. No template is run."""

import re
from collections.abc import Mapping
from functools import cache
from textwrap import dedent

from docshelf import fences
from docshelf.ingest.formats import excerpts, writing
from docshelf.ingest.formats.conversion import Conversion, Included, not_included
from docshelf.ingest.formats.front_matter import split_front_matter
from docshelf.ingest.formats.markdown import captions, site_values
from docshelf.ingest.formats.markdown.template_syntax import (
    TAG,
    CodeText,
    Piece,
    TemplateTag,
    parse,
    read_tag,
)

_CODE = {"highlight", "code", "codeblock", "code-block", "code-toggle", "prism", "mermaid", "goat", "katex"}
_INCLUDES = {"include", "include_relative", "include_cached", "include_code", "readfile", "partial"}
_INCLUDES |= {"code_sample", "codenew", "code-import", "include-code", "render"}
_FOLDERS = (
    "",
    "_includes/",
    "includes/",
    "partials/",
    "markdoc/partials/",
    "content/",
    "examples/",
    "assets/",
)
_LINKS = {"ref", "relref", "link", "post_url"}
# Of Liquid, and of Jinja and Django, whose docs mention them in prose. The text of every branch is kept.
_LOGIC = {"if", "unless", "elsif", "elif", "else", "for", "case", "when", "assign", "capture", "set", "block"}
_LOGIC |= {"ifversion", "with", "break", "continue", "macro"}
_MARKS = {"raw", "hint", "tabs", "tab", "code", "content-ref", "stepper", "step", "embed", "file"}
_LOOKS = {"class", "style", "color", "width", "height", "size", "options", "id"}
_ROUND_SIZE = 100  # what each piece of a loop counts for, though it may write nothing
_LOOP = re.compile(r"for +(\w+) +in +([\w.-]+)")
_TAG = re.compile(TAG)
_ANNOTATION = re.compile(r"""(?:\s*+(?:#([\w-]++)|\.[\w-]++|[\w-]++=(?:"[^"]*+"|\S++)))++""")
_SHOWS_CODE = re.compile(r"(?i:highlight)[ (]++(?:\w++[ (]++)?[$.]|<pre\b")
_HAS_FENCE = re.compile(r"^\s*(?:```|~~~)", re.M)


class _OwnLines(str):
    """Markdown that needs lines of its own."""


def expand(text: str, conversion: Conversion, is_markdoc: bool = False) -> str:
    if "{{" not in text and "{%" not in text:
        return text
    return _Expansion(conversion, is_markdoc or bool(conversion.fields)).text(text)


class _Expansion:
    def __init__(self, conversion: Conversion, is_template: bool) -> None:
        self.conversion = conversion
        self.is_template = is_template  # elsewhere, a tag among words is more likely what they are about
        self.arguments: Mapping[str, str] = {}  # of the include or loop that is open
        self.layout = cache(self._layout)

    def text(self, text: str) -> str:
        return self.pieces(parse(text, self.is_verbatim))

    def is_verbatim(self, tag: TemplateTag) -> bool:
        return tag.name in ("raw", "comment") or self.is_code(tag)

    def is_code(self, tag: TemplateTag) -> bool:
        if tag.name in ("tab", "card"):
            is_said = captions.code_language(tag.attributes) or tag.attributes.get("code") == "true"
            return bool(is_said) and tag.attributes.get("text") != "true" and tag.source.startswith("{{<")
        if tag.name in _CODE:
            return True
        return tag.kind == "shortcode" and bool(
            (file := self.layout(tag.name)) and _SHOWS_CODE.search(file.text)
        )

    def _layout(self, name: str) -> Included | None:
        """The site's own template for a shortcode."""
        folders = ("layouts/shortcodes", "layouts/_shortcodes")
        return self.conversion.site_file(
            *(f"{each}/{name}.{kind}" for each in folders for kind in ("html", "md"))
        )

    def pieces(self, pieces: list[Piece]) -> str:
        written: list[str] = []
        margin: str | None = None  # of the block just written, while nothing follows it
        for piece in pieces:
            if isinstance(piece, TemplateTag) and isinstance(text := self.tag(piece), _OwnLines):
                margin = self.place(text, piece, written)
                continue
            if not isinstance(piece, TemplateTag):
                text = piece if isinstance(piece, str) else self.in_code(piece.text)
            if margin is not None:
                if not text.strip():
                    margin = text.rpartition("\n")[2] if "\n" in text else margin
                    continue
                gap = text[: len(text) - len(text.lstrip())]
                text = "\n\n" + (gap.rpartition("\n")[2] if "\n" in gap else margin) + text.lstrip()
            margin = None
            written.append(text)
        return "".join(written) + "\n" * (margin is not None)

    def place(self, block: str, tag: TemplateTag, written: list[str]) -> str:
        """Write a block within the list item that its tag is in, and give that margin."""
        item = fences.LIST_MARKER.match(tag.before)
        width = len(item[0].expandtabs(4)) if item else fences.indentation(tag.before)
        first = tag.children[0] if tag.children else ""
        if not item and isinstance(first, str) and (line := re.match(r"\s*\n([ \t]*+)", first)):
            width = min(width, len(line[1].expandtabs(4)))
        margin = " " * width
        if item and item[0] == tag.before:
            written.append(writing.indent(block, margin).lstrip(" "))
            return margin
        while written and not written[-1].strip():
            written.pop()
        if written:
            written[-1] = written[-1].rstrip()
        written.append("\n\n" * bool(written) + writing.indent(block, margin))
        return margin

    def in_code(self, code: str) -> str:
        """A site builder reads code too, but much code shows templates, so little is sure to be a tag."""

        def replaced(match: re.Match[str]) -> str:
            tag = read_tag(match)
            is_raw_mark = (
                tag.name == "raw" and self.conversion.fields and self.conversion.site_file("_config.yml")
            )
            if (
                tag.kind == "escaped"
                or (tag.kind, tag.name) == ("shortcode", "param")
                or tag.inside[:10] == "site.data."
            ):
                return self.value(tag) or tag.source
            if tag.kind == "shortcode" and tag.name in _INCLUDES and (file := self.file(tag)):
                with self.conversion.including(file):
                    return file.text.strip("\n")
            return "" if is_raw_mark else tag.source

        return _TAG.sub(replaced, code) if "{" in code else code

    def tag(self, tag: TemplateTag) -> str:
        if (value := self.value(tag)) is not None:
            return value
        with self.conversion.nested():
            if not self.is_meant(tag):
                inner = (each.text if isinstance(each, CodeText) else each for each in tag.children or ())
                return tag.source + self.pieces(list(inner)) + tag.closing
            text = self.single(tag) if tag.children is None else self.paired(tag, tag.children)
        is_block = "\n" in text or (tag.is_alone and text)
        return _OwnLines(text) if is_block and tag.name not in _LOGIC else text

    def is_meant(self, tag: TemplateTag) -> bool:
        if not tag.name or (tag.kind == "statement" and tag.name == "include" and tag.inside[8:9] in "\"'"):
            return False  # the latter is one of Markdown's own includes
        if tag.kind == "shortcode" or tag.is_self_closing:
            return True
        if tag.children is not None:
            is_block = tag.is_alone and tag.name not in _LOGIC
            return self.is_template or is_block or "/" in tag.closing or tag.name in ("raw", "highlight")
        if tag.name in _LOGIC:
            return self.is_template
        return tag.name in _MARKS | _INCLUDES and (tag.is_alone or self.is_template)

    def value(self, tag: TemplateTag) -> str | None:
        """For a tag that stands for a few words."""
        first, value = tag.attributes.get("0"), None
        if tag.kind == "escaped":
            value = tag.source[:3] + tag.source[5:-5] + tag.source[-3:]
        elif tag.kind == "variable" or tag.inside.startswith("$"):
            value = self.variable(tag.inside)
        elif tag.kind == "shortcode" and tag.name == "param" and first:
            value = site_values.hugo_parameter(first, self.conversion)
        elif tag.name in _LINKS and tag.children is None and (target := first or tag.attributes.get("path")):
            if tag.kind == "shortcode":
                value = target.replace(" ", "%20")
            elif self.is_template:
                value = f"/{'_posts/' * (tag.name == 'post_url')}{target.lstrip('/')}"
        elif self.is_template and not tag.name and (annotation := _ANNOTATION.fullmatch(tag.inside)):
            value = f"{{#{annotation[1]}}}" if annotation[1] and tag.before.startswith("#") else ""
        self.conversion.grow(len(value or ""))
        return value

    def variable(self, expression: str) -> str | None:
        name = expression.partition("|")[0].strip()
        if (meant := self.meaning(name)) == name:
            return site_values.variable(expression, self.conversion)
        value = site_values.variable(meant, self.conversion)
        return (
            self.arguments.get(name, "") * (not meant.startswith(("site.", "page.")))
            if value is None
            else value
        )

    def meaning(self, name: str) -> str:
        """With the loop's variable or the include's argument that it starts with spelt out."""
        parts = name.split(".")
        heads = (head for count in (1, 2) if (head := ".".join(parts[:count])) in self.arguments)
        return self.arguments[head] + name[len(head) :] if (head := next(heads, "")) else name

    def loop(self, name: str, listed: str, children: list[Piece]) -> str | None:
        """Once for each entry of a list in the front matter or a data file, as many tables are made."""
        outer, listed = self.arguments, self.meaning(listed)
        rounds: list[str] = []
        while site_values.variable(entry := f"{listed}.{len(rounds)}", self.conversion) is not None:
            self.arguments = {**outer, name: entry}
            rounds.append(re.sub(r"\n\s+(?=<)", "\n", self.pieces(children).strip()))
            self.conversion.grow(len(rounds[-1]) + _ROUND_SIZE * len(children))
        self.arguments = outer
        return "\n".join(rounds) if rounds else None

    def single(self, tag: TemplateTag) -> str:
        attributes = tag.attributes
        if tag.is_closing or tag.name in _LOGIC or tag.name in ("raw", "tabs", "stepper", "step"):
            return ""
        if tag.name in _INCLUDES or (tag.name in _CODE and "code" not in attributes and self.file(tag)):
            return self.included(tag)
        if code := attributes.get("code"):
            return self.code(tag, code)
        if tag.kind == "shortcode" and (file := self.layout(tag.name)) and "{{" not in file.text:
            with self.conversion.including(file):
                return self.content_of(file)
        if tag.name in ("figure", "img", "image") and "src" in attributes:
            below = (attributes.get(key) for key in ("title", "caption", "attr"))
            picture = writing.image(attributes.get("alt", ""), attributes["src"])
            return " ".join(filter(None, (picture, *below)))
        if "text" in attributes and not tag.is_alone:
            return attributes["text"]
        if caption := captions.caption(tag.name, attributes):
            return caption
        # What it draws is unknown, but its name and arguments tell most of it: "(new in 1.4)".
        words = {key: value for key, value in attributes.items() if key not in _LOOKS}
        name = re.sub(r"[-_/]", " ", tag.name)
        return writing.escape(writing.one_line(f"({name} {' '.join(words.values())})")) if words else ""

    def paired(self, tag: TemplateTag, children: list[Piece]) -> str:
        if tag.name == "comment":
            return ""
        loop = _LOOP.match(tag.inside)
        if loop and (rounds := self.loop(loop[1], loop[2], children)) is not None:
            return rounds
        if len(children) == 1 and isinstance(code := children[0], CodeText):
            if tag.name == "raw":
                return dedent(code.text).strip("\n") if "\n" in code.text else code.text
            if not _HAS_FENCE.search(code.text) or tag.name == "highlight":
                return self.code(tag, self.in_code(code.text))
            children = parse(code.text, self.is_verbatim)
        content = self.pieces(children)
        if tag.name in _LOGIC:
            return content.strip() if tag.is_alone else content
        if "\n" not in content and not tag.is_alone:
            label = captions.caption(tag.name, tag.attributes)
            target = tag.attributes.get("href", "")
            return f"{label} {content.strip()}" if label else writing.link(content, target)
        first, _, rest = content.partition("\n")
        content = dedent(content) if first[:2].isspace() and rest else f"{first.strip()}\n{dedent(rest)}"
        content = content.strip("\n").rstrip()
        if tag.name == "table" and content.startswith(("* ", "- ", "---")):
            rows = re.split(r"^---+ *$", content, flags=re.M)
            cells = [[cell.strip() for cell in excerpts.list_items(row.strip("\n"))] for row in rows]
            return writing.table(cells, has_header=not content.startswith("---"))
        label = "" if tag.name == "tabs" else captions.caption(tag.name, tag.attributes)
        return writing.join([label, content])

    def code(self, tag: TemplateTag, code: str) -> str:
        attributes = tag.attributes
        if "\n" not in code.strip() and (attributes.get("1") == "hl_inline=true" or tag.before.strip()):
            return writing.code_span(code)
        language = captions.code_language(attributes) or (tag.name == "highlight" and attributes.get("0"))
        language = language or excerpts.language_of(attributes.get("file", ""))
        label = captions.caption(tag.name, attributes) or writing.label(attributes.get("file", ""))
        return writing.join(
            [label, writing.fence(dedent(code), language or "mermaid" * (tag.name == "mermaid"))]
        )

    def file(self, tag: TemplateTag) -> Included | None:
        if not (target := _target(tag)):
            return None
        names = (
            [target] if "." in target.rpartition("/")[2] else [f"{target}.md", f"{target}/index.md", target]
        )
        places = (folder + (name.lstrip("/") if folder else name) for folder in _FOLDERS for name in names)
        return self.conversion.site_file(*places)

    def included(self, tag: TemplateTag) -> str:
        if not (file := self.file(tag)):
            return not_included(_target(tag) or tag.name)
        language = captions.code_language(tag.attributes) or excerpts.language_of(file.path)
        is_code = tag.attributes.get("code") == "true" or "code" in tag.name or tag.name in _CODE
        with self.conversion.including(file):
            if is_code or language not in excerpts.PROSE_LANGUAGES:
                return writing.fence(file.text, language)
            outer = self.arguments
            self.arguments = {
                prefix + name: value for name, value in tag.attributes.items() for prefix in ("include.", "$")
            }
            content = self.content_of(file)
            self.arguments = outer
            return content

    def content_of(self, file: Included) -> str:
        text = self.text(split_front_matter(file.text)[1])
        if file.path.endswith(".html"):  # what is left of its logic shows nothing
            text = self.conversion.render("html", _TAG.sub("", text))
        return text.strip("\n")


def _target(tag: TemplateTag) -> str:
    return next((tag.attributes[key] for key in ("file", "path", "src", "0") if key in tag.attributes), "")
