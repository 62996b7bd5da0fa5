"""Sphinx directives, as reStructuredText and MyST both use them."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from textwrap import dedent

from docshelf.ingest.formats import autodoc, excerpts, writing
from docshelf.ingest.formats.conversion import Conversion, Included, Render, not_included
from docshelf.ingest.formats.cross_links import cross_link
from docshelf.ingest.formats.members import Members
from docshelf.ingest.formats.sphinx import listings, roles

ADMONITIONS = {"attention", "caution", "danger", "error", "hint", "important", "note", "tip", "warning"}
_OPTION = re.compile(r":([\w-]+):(?:\s+(.*))?")
_CODE_LINE = re.compile(
    r"^(?:import \w|from [\w.]+ import |(?:async )?def \w+\(|class \w+[(:]|@\w|\$ )", re.M
)
_CODE_START = re.compile(r"[\w.]+(?:\(| = )")
_SIGNATURE_NAME = re.compile(r"([\w.:$]++)\s*+(?:[(\[]|$)")
_LANGUAGE_OF = dict.fromkeys(("testcode", "ipython", "jupyter-execute", "plot", "python"), "python") | {
    name: name for name in ("mermaid", "math", "r", "julia", "bash", "sql", "graphviz")
}
_LANGUAGE_OF |= {"doctest": "pycon", "testoutput": ""}
_VERSION_NOTES = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_UNSEEN = {"contents", "index", "testsetup", "testcleanup", "tabularcolumns", "default-role", "role"}
_UNSEEN |= {"sectionauthor", "moduleauthor", "codeauthor", "sectnum", "default-domain", "title", "program"}
_UNSEEN |= {"changelog_imports"}  # older changelogs, which it only searches for entries marked for this one
_WRAPPERS = {"container", "div", "only", "ifconfig", "grid", "grid-item", "tab-set", "tabs", "rst-class"}
_WRAPPERS |= {"cssclass", "hlist", "glossary", "card-carousel", "tab-set-code", "compound"}
_PYTHON_OBJECTS = {"function", "class", "exception", "method", "classmethod", "staticmethod", "attribute"}
_PYTHON_OBJECTS |= {"property", "data", "decorator", "decoratormethod", "type", "member", "macro", "struct"}
_PYTHON_OBJECTS |= {"var"}
# With no description, these only mark the section that follows, which has the name as its title.
_SECTION_MARKS = {"setting", "templatetag", "templatefilter", "fieldlookup"}
_NAMED_OBJECTS = _SECTION_MARKS | {"option", "cmdoption", "envvar", "confval", "describe", "object", "opcode"}
_NAMED_OBJECTS |= {"django-admin", "django-admin-option", "event", "pdbcommand"}


@dataclass(frozen=True, slots=True)
class Directive:
    name: str
    argument: str
    options: Mapping[str, str]
    body: str
    conversion: Conversion
    render: Render

    def content(self) -> str:
        return self.render(self.body)

    def title(self) -> str:
        return writing.label(self.render(self.argument))


def split_options(lines: list[str]) -> tuple[dict[str, str], str]:
    """The leading ":name: value" lines, and the text after them."""
    values: dict[str, list[str]] = {}
    value: list[str] | None = None
    count = 0
    for line in lines:
        if match := _OPTION.fullmatch(line.rstrip()):
            value = values[match[1]] = [match[2] or ""]
        elif value and line.startswith(" ") and line.strip():
            value.append(line.strip())
        else:
            break
        count += 1
    options = {name: " ".join(parts).strip() for name, parts in values.items()}
    return options, "\n".join(lines[count:]).strip("\n")


def is_option(line: str) -> bool:
    return bool(_OPTION.fullmatch(line))


def write(directive: Directive) -> str:
    domain, _, name = directive.name.lower().rpartition(":")
    if name in _UNSEEN or "hide" in directive.options:
        return ""
    if name in _PYTHON_OBJECTS or domain == "http":
        return _definition(directive, domain or "py", name)
    handler = _HANDLERS.get(directive.name) or _HANDLERS.get(name, _unknown)
    return handler(replace(directive, name=name))


def _unknown(directive: Directive) -> str:
    """Keeps the text. Many extensions take code, which must not be read as markup."""
    is_code = _CODE_START.match(directive.body) or _CODE_LINE.search(directive.body)
    body = writing.fence(directive.body) if is_code and "```" not in directive.body else directive.content()
    argument = directive.render(directive.argument)
    name = re.sub(r"[-_]", " ", directive.name).strip().capitalize()
    if name and argument and not body:  # "Unix" alone says nothing without "Availability"
        return f"{name}: {argument}"
    return writing.join([argument, body])


def _release(directive: Directive) -> str:
    """Of the extension `changelog`, which has the number only as an option."""
    return writing.join([writing.heading(2, directive.options.get("version", "")), directive.content()])


def _change(directive: Directive) -> str:
    return writing.bullets([directive.content()])


def _titled(directive: Directive) -> str:
    return writing.join([directive.title(), directive.content()])


def _card(directive: Directive) -> str:
    """Its header, body and footer are divided by lines of three marks."""
    return _titled(replace(directive, body=re.sub(r"^(?:\^{3}|\+{3}|-{3})$", "", directive.body, flags=re.M)))


def _admonition(directive: Directive) -> str:
    kind = "See also" if directive.name == "seealso" else directive.name.capitalize()
    return writing.join([writing.label(kind), directive.render(f"{directive.argument}\n\n{directive.body}")])


def _version_note(directive: Directive) -> str:
    version, *rest = directive.argument.split(maxsplit=1) or [""]
    text = directive.render(writing.join([*rest, directive.body]))
    note = f"{_VERSION_NOTES[directive.name]} {version}"
    if text[:1].isalpha() or text.startswith("["):
        return f"{note}: {text}"
    return writing.join([note + (":" if text else "."), text])


def _captioned(directive: Directive, code: str, language: str) -> str:
    return writing.join(
        [directive.render(directive.options.get("caption", "")), writing.fence(code, language)]
    )


def _code(directive: Directive) -> str:
    first, _, rest = directive.argument.partition("\n")
    language = _LANGUAGE_OF.get(directive.name, first or directive.conversion.language)
    if directive.name == "math":
        rest = directive.argument
    code = dedent(writing.join([rest, directive.body]))
    if "no-trim-doctest-flags" not in directive.options:
        code = listings.without_doctest_marks(code)
    return _captioned(directive, code, language)


def _code_tab(directive: Directive) -> str:
    language, _, title = directive.argument.partition(" ")
    return writing.join([writing.label(title), writing.fence(directive.body, language)])


def _include(directive: Directive) -> str:
    conversion, options, target = directive.conversion, directive.options, directive.argument
    if target.startswith("<"):  # docutils' own files of character names
        return ""
    is_literal = directive.name == "literalinclude"
    select = excerpts.by_literalinclude_options if is_literal else excerpts.by_include_options
    file = conversion.find(target)
    if file is None or (text := select(file.text, options)) is None:
        return not_included(target)
    with conversion.including(Included(file.path, text)):
        if is_literal or "literal" in options or "code" in options:
            language = options.get("language") or options.get("code") or excerpts.language_of(file.path)
            return _captioned(directive, text, language)
        if file.path.lower().endswith(".md") and (directive.name == "mdinclude" or "parser" in options):
            return conversion.render("markdown", text)
        return directive.render(text)


def _figure(directive: Directive) -> str:
    return writing.join(
        [writing.image(directive.options.get("alt", ""), directive.argument), directive.content()]
    )


def _raw(directive: Directive) -> str:
    if "html" not in directive.argument.split():
        return ""
    if target := directive.options.get("file") or directive.options.get("url"):
        if (file := directive.conversion.find(target)) is None:
            return not_included(target)
        with directive.conversion.including(file):
            return directive.conversion.render("html", file.text)
    return directive.conversion.render("html", directive.body)


def _toctree(directive: Directive) -> str:
    if "hidden" in directive.options:
        return ""
    conversion, entries = directive.conversion, dict[str, str]()
    for line in filter(None, map(str.strip, directive.body.split("\n"))):
        title, target = roles.split_title(line)
        for name in _matching_pages(target, conversion) if "*" in target else [target]:
            entries.setdefault(name, title)
    pages = writing.bullets(roles.page_link(title, target, conversion) for target, title in entries.items())
    return writing.join([writing.label(directive.options.get("caption", "")), pages])


def _matching_pages(glob: str, conversion: Conversion) -> list[str]:
    folder, pattern = posixpath.split(glob)
    path = posixpath.normpath(posixpath.join("/", posixpath.dirname(conversion.path), folder))
    conversion.grow(len(listed := conversion.titles(f"{path[1:]}/")))
    names = [name for name in listed.splitlines() if posixpath.join(path, name) != f"/{conversion.path}"]
    stems = fnmatch.filter((posixpath.splitext(name)[0] for name in names), pattern)
    return [posixpath.join(folder, stem) for stem in stems] or [glob]


def _meta(directive: Directive) -> str:
    if description := directive.options.get("description"):
        directive.conversion.fields = {
            **directive.conversion.fields,
            "description": writing.escape(description),
        }
    return ""


def _button(directive: Directive) -> str:
    conversion, target = directive.conversion, directive.argument
    title, path, anchor = roles.labelled(target.lower(), conversion)
    if not path:
        title, path = roles.linked_page(target, conversion)
    return cross_link(directive.content() or title or target, conversion.path, path, anchor)


def _list_table(directive: Directive) -> str:
    # Rendered, it is a list of lists in a known layout, whatever the markup was.
    rendered = directive.content()
    if not rendered.startswith(("- ", "* ")):
        return writing.join([directive.title(), rendered])
    return _table(directive, [excerpts.list_items(row) for row in excerpts.list_items(rendered)])


def _csv_table(directive: Directive) -> str:
    import csv

    text = directive.body
    if target := directive.options.get("file"):
        if (file := directive.conversion.find(target)) is None:
            return not_included(target)
        directive.conversion.grow(len(text := file.text))
    delimiter = directive.options.get("delim", ",").replace("tab", "\t").replace("space", " ")[:1]
    try:
        rows = list(csv.reader([directive.options.get("header", "")], skipinitialspace=True))
        rows += csv.reader(text.splitlines(keepends=True), delimiter=delimiter, skipinitialspace=True)
    except (csv.Error, TypeError, ValueError):
        return writing.fence(text)
    return _table(directive, [[directive.render(cell) for cell in row] for row in rows])


def _table(directive: Directive, rows: list[list[str]]) -> str:
    has_header = "header" in directive.options or directive.options.get("header-rows", "0") != "0"
    return writing.join([directive.title(), writing.table(rows, has_header)])


def _module(directive: Directive) -> str:
    directive.conversion.module = "" if directive.argument == "None" else directive.argument
    return directive.content()


def _highlight(directive: Directive) -> str:
    directive.conversion.language = directive.argument
    return ""


def _definition(directive: Directive, domain: str, kind: str) -> str:
    """An API object written out by hand: its qualified name as a heading, its signature, its description."""
    conversion = directive.conversion
    if not directive.argument:
        return directive.content()
    signatures = directive.argument.replace("\\\n", "")
    first = signatures.partition("\n")[0]
    if domain == "http":
        name = f"{kind.upper()} {first}"
    else:
        name = match[1] if (match := _SIGNATURE_NAME.search(first[:500].replace("(", "( ", 1))) else first
    if domain == "py":
        name = autodoc.qualify(name, conversion, directive.options.get("module"))
        if kind in ("class", "exception"):
            signatures = writing.indent(signatures, "class ")
        for option, sign in (("type", ": "), ("value", " = ")):
            if directive.options.get(option):
                signatures += sign + directive.options[option]
    anchor = name if domain in ("py", "js") else f"{domain}.{name}"
    heading = conversion.subheading(name, "" if {"noindex", "no-index"} & set(directive.options) else anchor)
    signature = writing.fence(signatures, "python" if domain == "py" else domain)
    with conversion.describing(name if kind in ("class", "exception") else conversion.owner):
        is_bare = name.endswith(signatures) or domain == "http"
        return writing.join([heading, "" if is_bare else signature, directive.content()])


def _named_object(directive: Directive) -> str:
    """An option, setting or the like."""
    if not directive.body and directive.name in _SECTION_MARKS:
        return ""
    names = directive.argument.replace("\n", ", ")
    first = re.split(r"[\s,=]", names)[0]
    if directive.name in ("option", "cmdoption"):
        anchor = f"cmdoption-{first.lstrip('-')}"
    else:
        anchor = f"{'std-' if directive.name in _SECTION_MARKS else ''}{directive.name}-{first}"
    facts = [
        f"{name.capitalize()}: {directive.options[name]}"
        for name in ("type", "default")
        if name in directive.options
    ]
    heading = directive.conversion.subheading(writing.code_span(names), anchor)
    with directive.conversion.describing(directive.conversion.owner):
        return writing.join([heading, *map(directive.render, facts), directive.content()])


def _autodoc(directive: Directive) -> str:
    name = re.split(r"[\s(]", directive.argument)[0]
    members = Members.from_sphinx(directive.options)
    if directive.name == "automodule":
        directive.conversion.module = name
        return writing.join(
            [autodoc.describe_module(name, members, directive.conversion), directive.content()]
        )
    return autodoc.describe(name, members, directive.conversion, directive.content)


def _autosummary(directive: Directive) -> str:
    names = re.findall(r"^ *~?([A-Za-z_][\w.]*)", f"{directive.argument}\n{directive.body}", re.M)
    return autodoc.summarise(names, directive.conversion, in_full="toctree" in directive.options)


_HANDLERS: dict[str, Callable[[Directive], str]] = {
    **dict.fromkeys((*ADMONITIONS, "seealso", "todo"), _admonition),
    **dict.fromkeys(_VERSION_NOTES, _version_note),
    **dict.fromkeys(_WRAPPERS, Directive.content),
    **dict.fromkeys(_NAMED_OBJECTS, _named_object),
    **dict.fromkeys((*_LANGUAGE_OF, "code", "code-block", "sourcecode", "code-cell", "console"), _code),
    **dict.fromkeys(("admonition", "topic", "sidebar", "rubric", "dropdown", "table", "margin"), _titled),
    **dict.fromkeys(("tab", "tab-item", "group-tab", "tabbed"), _titled),
    **dict.fromkeys(("card", "grid-item-card", "panels"), _card),
    **dict.fromkeys(("include", "literalinclude", "mdinclude"), _include),
    **dict.fromkeys(("image", "figure"), _figure),
    "changelog": _release,
    "change": _change,
    **dict.fromkeys(("module", "currentmodule"), _module),
    **dict.fromkeys((f"auto{kind}" for kind in (*_PYTHON_OBJECTS, "module")), _autodoc),
    "autosummary": _autosummary,
    "button-ref": _button,
    "button-link": lambda directive: (
        writing.link(directive.content(), directive.argument) or directive.argument
    ),
    **dict.fromkeys(
        ("click:example", "click:run"), lambda directive: writing.fence(directive.body, "python")
    ),
    "code-tab": _code_tab,
    "csv-table": _csv_table,
    "highlight": _highlight,
    "list-table": _list_table,
    "meta": _meta,
    "parsed-literal": lambda directive: writing.fence(listings.parsed_literal(directive.body)),
    "productionlist": lambda directive: writing.fence(
        listings.grammar(f"{directive.argument}\n{directive.body}")
    ),
    "raw": _raw,
    "toctree": _toctree,
}
