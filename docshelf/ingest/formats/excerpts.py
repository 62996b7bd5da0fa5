"""The part of a file that an include asks for: lines, a marked region or a Python object."""

import posixpath
import re
import warnings
from collections.abc import Mapping
from textwrap import dedent

_RANGE = re.compile(r"(\d{0,9})(?:([-:])(\d{0,9}))?")
_MAX_RANGES = 100
# The region markers of MkDocs, VitePress and mdBook, each with the region's name.
_START = re.compile(r"(?:8<-+ \[ ?start ?: ?|# ?region |ANCHOR: ?)([\w-]+)")
_END = re.compile(r"(?:8<-+ \[ ?end ?: ?|# ?endregion\b ?|ANCHOR_END: ?)([\w-]*)")
_HIDDEN_MARKER = re.compile(r"8<-+ \[ ?(?:start|end) ?:|ANCHOR(?:_END)?:")
_LANGUAGES = {"py": "python", "pyi": "python", "yml": "yaml", "md": "markdown", "rs": "rust", "inc": ""}
PROSE_LANGUAGES = ("markdown", "mdx", "mdoc", "html", "txt", "snippet", "")


def language_of(path: str) -> str:
    suffix = posixpath.splitext(path)[1][1:].lower()
    return _LANGUAGES.get(suffix, suffix)


def numbered_lines(text: str, ranges: str) -> str:
    """Lines by number from 1, such as "1,3-5" or "7:"."""
    lines = text.removesuffix("\n").split("\n")
    chosen: dict[int, str] = {}
    for part in ranges.replace(" ", "").split(",")[:_MAX_RANGES]:
        if part and (match := _RANGE.fullmatch(part)):
            first = max(int(match[1] or 1), 1)
            last = int(match[3] or len(lines)) if match[2] else first
            chosen.update(enumerate(lines[first - 1 : last], first))
    return "\n".join(chosen.values())


def region(text: str, name: str) -> str | None:
    lines = text.split("\n")
    for start, line in enumerate(lines):
        if (match := _START.search(line)) and match[1] == name:
            ends = (
                n for n in range(start + 1, len(lines)) if (m := _END.search(lines[n])) and m[1] in (name, "")
            )
            return dedent("\n".join(lines[start + 1 : next(ends, None)]))
    return None


def without_markers(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _HIDDEN_MARKER.search(line))


def between(text: str, start: str, end: str) -> str | None:
    """What follows the first `start` and comes before the next `end`. Either may be empty."""
    if start not in text:
        return None
    text = text[text.index(start) + len(start) :]
    return text.partition(end)[0] if end else text


def by_include_options(text: str, options: Mapping[str, str]) -> str | None:
    """The selection of docutils' `include`, which counts lines from 0 and cuts within lines."""
    first, last = (whole_number(options.get(name, "")) for name in ("start-line", "end-line"))
    text = "\n".join(text.removesuffix("\n").split("\n")[first:last])
    return between(text, options.get("start-after", ""), options.get("end-before", ""))


def by_literalinclude_options(text: str, options: Mapping[str, str]) -> str | None:
    """The selection of Sphinx's `literalinclude`, which keeps or drops whole lines."""
    lines = text.split("\n")
    if "pyobject" in options:
        if (span := _python_object(text, options["pyobject"])) is None:
            return None
        lines = lines[span]
    for option, offset in (("start-after", 1), ("start-at", 0), ("end-before", 0), ("end-at", 1)):
        if marker := options.get(option):
            skipped = int(option == "end-before")  # Sphinx ignores this marker on the first line
            found = next((n for n in range(skipped, len(lines)) if marker in lines[n]), None)
            if found is None:
                return None
            lines = lines[found + offset :] if option.startswith("start") else lines[: found + offset]
    text = "\n".join(lines)
    if "lines" in options:
        text = numbered_lines(text, options["lines"])
    return "\n".join(filter(None, (options.get("prepend"), dedent(text).strip("\n"), options.get("append"))))


def list_items(markdown: str) -> list[str]:
    items = re.split(r"^[-*](?: |$)", markdown, flags=re.M)
    return [dedent("  " + item).strip() for item in (items if items[0].strip() else items[1:])]


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else None


def _python_object(source: str, name: str) -> slice | None:
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    for part in name.split("."):
        node = next((node for node in body if isinstance(node, kinds) and node.name == part), None)
        if node is None:
            return None
        body, span = (
            node.body,
            slice(min(n.lineno for n in (node, *node.decorator_list)) - 1, node.end_lineno),
        )
    return span
