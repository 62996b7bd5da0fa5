"""The blocks that MkDocs, MyST, VitePress, Docusaurus and MDX add to Markdown."""

import re
from collections.abc import Callable
from textwrap import dedent

from docshelf import fences
from docshelf.ingest.formats import autodoc, excerpts, writing
from docshelf.ingest.formats.conversion import Conversion, not_included
from docshelf.ingest.formats.front_matter import split_front_matter
from docshelf.ingest.formats.markdown import includes, jsx, templates
from docshelf.ingest.formats.markdown.references import References
from docshelf.ingest.formats.markdown.spans import flatten_spans
from docshelf.ingest.formats.members import Members
from docshelf.ingest.formats.sphinx import directives

_KINDS = {"info", "success", "question", "failure", "bug", "example", "abstract", "check"}
_KINDS |= directives.ADMONITIONS
_ADMONITION = re.compile(r"""(?:!!!|\?\?\?\+?) ++([\w-]++)(?: [\w -]*+)?(?:(["'])(.*)\2)?""")
_TAB = re.compile(r'===[!+]{0,2} +"(.*)"')
_CONTAINER = re.compile(r"(:{3,}+|/{3,}+) *+([\w-]++)(.*)")
_DIRECTIVE = re.compile(r"(:{3,}+|`{3,}+|~{3,}+) ?\{([\w:-]+)\}(.*)")
_API = re.compile(r"::: +([A-Za-z_][\w.:]*)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_LANGUAGE_LINE = re.compile(  # Python-Markdown's, at the top of indented code
    r':::(?!note|tip|info|warning|danger|caution)[a-z][\w+-]*(?: hl_lines="[\d ]+")?'
)
_LETTERED_ITEM = re.compile(r"( *+)((?:[A-Za-z#]|[ivx]{2,4})[.)])( {1,4})(?=\S)")
_HEADING_ID = re.compile(r"\{/\* *#?([\w.-]+) *\*/\} *$")
_ATTRIBUTE_LINE = re.compile(r"\{:(?!:)(?:[^{}#]*+#([\w.:-]++))?[^{}]*+\}")
_UNSEEN = re.compile(
    r"\([\w.:/ -]+\)=|\{\.[\w. -]+\}|\[\[toc\]\]|\{\{ *#title .*\}\}|.{0,20}-8<-+ \[(?:start|end):.*"
)
_VUE_BLOCK = re.compile(r"<(script|style)\b.*\b(?:setup|scoped)[ >]")
_VERBATIM = re.compile(r"<!--|<(pre|script|style|textarea)(?=[\s>]|$)", re.I)
_MAX_TAG_LINES = 200


def flatten(text: str, conversion: Conversion, is_mdx: bool = False) -> str:
    return _Scanner(text, conversion, jsx.Components(conversion, is_mdx), References(text, conversion)).run()


class _Scanner:
    """Copies lines, and replaces each block of a dialect with plain Markdown.

    A rule takes the current line, stripped. If the line starts its kind of block, it moves past the block and
    returns the Markdown for it; otherwise it returns None.
    """

    def __init__(
        self, text: str, conversion: Conversion, components: jsx.Components, references: References
    ) -> None:
        self.references = references
        self.lines = text.split("\n")
        self.conversion = conversion
        self.components = components
        components.note_closing_tags(text)
        self.at = 0
        self.written: list[str] = []
        self.prose: list[str] = []
        self.items = [0]  # the indentation of the content of each open list item
        self.unclosed: set[str] = set()  # so that a missing end is searched for only once

    def run(self) -> str:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if not (bare := line.strip(" \t")):
                self.copy(self.at + 1)
                continue
            depth = fences.indentation(line)
            while depth < self.items[-1]:
                self.items.pop()
            if depth >= self.items[-1] + 4 and not self.prose and not self.components.is_mdx:
                if _LANGUAGE_LINE.fullmatch(bare) and not self.lines[self.at - 1].strip():
                    self.at += 1
                else:
                    self.copy(self.at + 1, with_includes=True)
            elif not self.replace_block(bare, min(depth, self.items[-1])):
                self.plain_line(line, bare)
        self.flush()
        return "\n".join(self.written)

    def replace_block(self, bare: str, margin: int) -> bool:
        for rule in _RULES.get(bare[0], ()):
            if (markdown := rule(self, bare)) is not None:
                self.flush()
                if self.written and self.written[-1].strip() and markdown:
                    self.written.append("")
                if markdown:
                    self.written.append(writing.indent(markdown, " " * margin))
                while self.at < len(self.lines) and not self.lines[self.at].strip():
                    self.at += 1
                if self.written and self.written[-1].strip():
                    self.written.append("")
                return True
        return False

    def plain_line(self, line: str, bare: str) -> None:
        if bare.startswith(":   "):  # a definition holds what is indented under it, as a list item does
            line = self.lines[self.at] = line.replace(":", "-", 1)
        if (lettered := _LETTERED_ITEM.match(line)) and self.holds_fence(lettered.end()):
            marker = "-".ljust(len(lettered[2] + lettered[3]))
            line = self.lines[self.at] = f"{lettered[1]}{marker}{lettered[2]} {line[lettered.end() :]}"
        if item := fences.LIST_MARKER.match(line):
            self.items.append(len(item[0].expandtabs(4)))
        if opening := fences.OPENING.match(line):
            self.code_block(opening)
        elif verbatim := _VERBATIM.match(bare):
            end = f"</{verbatim[1].lower()}>" if verbatim[1] else "-->"
            last = next((n for n in range(self.at, len(self.lines)) if end in self.lines[n].lower()), None)
            self.copy(len(self.lines) if last is None else last + 1)
        else:
            if heading := _HEADING.match(line):
                if self.conversion.in_docstring:
                    line = writing.label(heading[2])
                else:
                    self.conversion.level = len(heading[1])
                    line = self.with_id(line)
            self.prose.append(line)
            self.at += 1
            if heading:
                self.flush()

    def holds_fence(self, margin: int) -> bool:
        """CommonMark knows no lettered lists, and would take a fence in one for indented code."""
        below = next(filter(str.strip, self.lines[self.at + 1 : self.at + 3]), "")
        is_in_item = fences.indentation(below) == margin >= self.items[-1] + 4
        return is_in_item and below.lstrip().startswith(("```", "~~~"))

    def with_id(self, heading: str) -> str:
        """MDX gives it in a comment, and kramdown on the next line."""
        below = _ATTRIBUTE_LINE.fullmatch("".join(self.lines[self.at + 1 : self.at + 2]).strip())
        if below and below[1]:
            return f"{heading.rstrip()} {{#{below[1]}}}"
        return _HEADING_ID.sub(r"{#\1}", heading) if "{/*" in heading else heading

    def copy(self, stop: int, with_includes: bool = False) -> None:
        self.flush()
        lines = self.lines[self.at : stop]
        self.written += includes.expand_in_code(lines, self.conversion) if with_includes else lines
        self.at = stop

    def code_block(self, opening: re.Match[str]) -> None:
        end, is_closed = fences.fence_end(self.lines, self.at, opening, self.items[-1])
        code = self.lines[self.at + 1 : end]
        if is_closed and opening["info"].strip() == "mdx-code-block":  # Docusaurus hides MDX from tools in it
            self.flush()
            self.lines[self.at] = self.lines[end] = ""
            self.components.is_mdx = True
            return
        if not any(code) and (include := includes.named_by_fence(opening["info"])):
            self.flush()
            self.written.append(writing.indent(self.included(include), opening["margin"]))
            self.at = end + is_closed
            return
        expanded = includes.expand_in_code(code, self.conversion)
        if expanded == code:
            self.copy(end + is_closed)
            return
        marker = opening["marker"]
        for inner in re.findall(f"{marker}+", "\n".join(expanded)):
            marker = max(marker, inner + marker[0])
        self.flush()
        self.written += [opening["margin"] + marker + opening["info"], *expanded]
        self.written.append(" " * len(opening["margin"].expandtabs(4)) + marker)
        self.at = end + is_closed

    def flush(self) -> None:
        if self.prose:
            if (text := self.inline("\n".join(self.prose))).strip(" \t\n"):
                self.written.append(text)
            elif self.written and not self.written[-1]:
                self.written.pop()
            self.prose = []

    def inline(self, text: str) -> str:
        return flatten_spans(text, self.components, self.references)

    def render(self, text: str) -> str:
        with self.conversion.nested():
            return _Scanner(text, self.conversion, self.components, self.references).run().strip("\n")

    def take_indented(self) -> str:
        """The lines that are indented under the current one."""
        depth, start = fences.indentation(self.lines[self.at]), self.at + 1
        self.at = start
        while self.at < len(self.lines):
            if self.lines[self.at].strip() and fences.indentation(self.lines[self.at]) <= depth:
                break
            self.at += 1
        return dedent("\n".join(self.lines[start : self.at]))

    def take_until(
        self, key: str, nesting: Callable[[str], int], start: int, depth: int = 0, in_code_too: bool = False
    ) -> list[str]:
        """The lines from `start` to the one, outside code, at which `nesting` takes the depth below zero."""
        if key not in self.unclosed:
            every = ((number, self.lines[number]) for number in range(start, len(self.lines)))
            for number, line in every if in_code_too else fences.outside_code(self.lines, start):
                if (depth := depth + nesting(line.strip())) < 0:
                    self.at = number + 1
                    return self.lines[start : number + 1]
            self.unclosed.add(key)
            self.conversion.grow(sum(map(len, self.lines)))
        return []

    def take_container(self, marker: str) -> str | None:
        def nesting(line: str) -> int:
            if not line.startswith(marker) or line.startswith(marker + marker[0]):
                return 0
            return -1 if line == marker else 0 if _API.fullmatch(line) and "." in line else 1

        lines = self.take_until(marker, nesting, self.at + 1)
        return dedent("\n".join(lines[:-1])) if lines else None

    def admonition(self, line: str) -> str | None:
        if tab := _TAB.fullmatch(line):
            return writing.join([writing.label(tab[1]), self.render(self.take_indented())])
        if not (match := _ADMONITION.fullmatch(line)):
            return None
        start, body = self.at, self.take_indented()
        if not body.strip() and not match[2] and match[1].lower() not in _KINDS:  # "??? who knows"
            self.at = start
            return None
        title = match[3] if match[2] else line[match.end(1) :].replace("inline end", "").replace("inline", "")
        return writing.join([writing.titled(match[1], self.inline(title.strip())), self.render(body)])

    def container(self, line: str) -> str | None:
        if not (match := _CONTAINER.fullmatch(line)):
            return None
        kind, title = match[2].lower(), match[3].strip().removeprefix("|").strip()
        if (body := self.take_container(match[1])) is None:
            if kind not in _KINDS or line.startswith("/"):
                return None
            self.at, body = self.at + 1, ""  # it runs to the end of the page
        if title.endswith("}") and "{" in title:
            title = title[: title.rindex("{")].strip()
        if title.startswith("[") and title.endswith("]"):
            title = title[1:-1]
        if kind == "html" and title == "pre" and not re.match(r" *markdown:", body):
            return writing.fence(body.strip("\n"))
        if line.startswith("/"):
            body = re.sub(r"\A(?: {4}[\w-]+:.*\n)+", "", body)  # the block's options
        label = writing.titled(kind if kind in _KINDS else "", "" if kind == "html" else self.inline(title))
        return writing.join([label, self.render(body)])

    def api_reference(self, line: str) -> str | None:
        if not (match := _API.fullmatch(line)) or match[1].lower() in _KINDS:
            return None
        name = match[1].replace(":", ".")
        if "." not in name and (markdown := self.container(line)) is not None:
            return markdown
        return autodoc.describe(name, Members.from_mkdocs(self.take_indented()), self.conversion)

    def directive(self, line: str) -> str | None:
        if not (match := _DIRECTIVE.fullmatch(line)):
            return None
        if match[1][0] == ":":
            body = self.take_container(match[1])
        else:
            # Unlike a code block's info, a directive's argument may hold backticks.
            opening = fences.OPENING.match(self.lines[self.at].partition("{")[0])
            assert opening is not None
            end, is_closed = fences.fence_end(self.lines, self.at, opening, self.items[-1])
            body, self.at = dedent("\n".join(self.lines[self.at + 1 : end])), end + is_closed
        if body is None:
            return None
        if match[2] == "eval-rst":
            return self.conversion.render("rst", body)
        if body.startswith("---\n"):  # options as YAML
            fields, _, rest = body[4:].partition("\n---")
            body = re.sub(r"^(?=\S)", ":", fields, flags=re.M) + "\n" + rest
        options, body = directives.split_options(body.split("\n"))
        options = {
            name: value[1:-1] if re.fullmatch(r"""(["']).*\1""", value) else value
            for name, value in options.items()
        }
        return directives.write(
            directives.Directive(match[2], match[3].strip(), options, body, self.conversion, self.render)
        )

    def include(self, line: str) -> str | None:
        start = self.at
        if re.fullmatch(r"-+8<-+", line):
            listed = self.take_until("8<", lambda row: -(row == line), start + 1)
            names = [name for row in listed[:-1] if (name := row.strip()) and not name.startswith(";")]
            return self.render("\n".join(f'--8<-- "{name}"' for name in names)) if listed else None
        rows = 1
        if line.startswith("{%"):  # may go over several lines
            rows = next((n + 1 for n, row in enumerate(self.lines[start : start + 10]) if "%}" in row), 1)
        if include := includes.parse_include("\n".join(self.lines[start : start + rows]).strip()):
            self.at += rows
            return self.included(include)
        return None

    def included(self, include: includes.Include) -> str:
        if (file := include.read(self.conversion)) is None:
            return not_included(include.target)
        language = excerpts.language_of(file.path)
        with self.conversion.including(file):
            if include.is_code or language not in excerpts.PROSE_LANGUAGES:
                return writing.fence(file.text, language)
            text = split_front_matter(file.text)[1]
            return self.render(text if self.components.is_mdx else templates.expand(text, self.conversion))

    def marker(self, line: str) -> str | None:
        """A line that only instructs the site builder."""
        if script := _VUE_BLOCK.match(line):
            end = f"</{script[1]}>"
            return "" if self.take_until(end, lambda row: -(end in row), self.at) else None
        if _UNSEEN.fullmatch(line) or _ATTRIBUTE_LINE.fullmatch(line):
            self.at += 1
            return ""
        if line.startswith("{/*") and "*/}" not in line and self.components.is_mdx:
            # A fence within it is no code, and may well have the comment's end on its last line.
            rows = () if "{/*" in self.unclosed else range(self.at, len(self.lines))
            if (last := next((n for n in rows if "*/}" in self.lines[n]), None)) is not None:
                self.at = last + 1
                return ""
            self.unclosed.add("{/*")
        return None

    def statement(self, line: str) -> str | None:
        if self.prose or not self.components.statement(self.lines[self.at]):
            return None
        start, brackets = self.at, _brackets(line)
        if _backticks(line) % 2:
            lines = self.take_until("`", lambda row: -(_backticks(row) % 2), start + 1, in_code_too=True)
        else:
            lines = (
                self.take_until("export", _brackets, start + 1, depth=brackets - 1) if brackets > 0 else []
            )
        self.at = start + 1 + len(lines)
        self.components.note_constant("\n".join([line, *lines]))
        return ""

    def component(self, line: str) -> str | None:
        if not self.components.starts_tag(line):
            return None
        source = "\n".join([line, *self.lines[self.at + 1 : self.at + _MAX_TAG_LINES]])
        if not (tag := self.components.tag(source)):
            return None
        last = self.at + source.count("\n", 0, tag.end)
        rest = source[tag.end :].partition("\n")[0].strip()
        closing = f"</{tag.name}>"
        if tag.is_closing or not tag.has_children:
            if rest:
                return None
            self.at = last + 1
            if not tag.is_closing and (partial := self.components.imported_page(tag.name)):
                return self.included(includes.Include(partial))
            return writing.join([tag.caption(), self.components.code_of(tag, "") or tag.data()])
        if closing in rest:
            if not rest.endswith(closing) or rest.count(closing) > 1:
                return None
            self.at, children = last + 1, rest.removesuffix(closing)
        else:
            opening = re.compile(rf"<{re.escape(tag.name)}(?![\w.])(?![^<>]*+(?<=/)>)")
            lines = self.take_until(
                closing, lambda row: len(opening.findall(row)) - row.count(closing), last + 1
            )
            if not lines:
                return None
            before, _, after = lines[-1].rpartition(closing)
            children = "\n".join([rest, dedent("\n".join([*lines[:-1], before])), after.strip()])
        self.components.name_tabs(tag)
        content = self.components.code_of(tag, children.strip()) or self.render(children)
        if tag.name == "summary":
            return writing.label(content)
        return writing.join([tag.caption(), tag.data(), content])


def _backticks(code: str) -> int:
    return code.count("`") - code.count("\\`")


def _brackets(code: str) -> int:
    """How many more brackets a line opens than it closes."""
    return sum(map(code.count, "{[(")) - sum(map(code.count, "}])"))


# The rules to try on a line, by its first character.
_RULES: dict[str, tuple[Callable[[_Scanner, str], str | None], ...]] = {
    **dict.fromkeys("!?=", (_Scanner.admonition,)),
    **dict.fromkeys("`~", (_Scanner.directive,)),
    **dict.fromkeys("([", (_Scanner.marker,)),
    **dict.fromkeys("ie", (_Scanner.statement,)),
    ":": (_Scanner.directive, _Scanner.api_reference, _Scanner.container),
    "/": (_Scanner.container,),
    "-": (_Scanner.include,),
    "{": (_Scanner.include, _Scanner.marker),
    "<": (_Scanner.include, _Scanner.marker, _Scanner.component),
}
