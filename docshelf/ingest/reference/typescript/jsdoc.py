"""JSDoc and TSDoc comments as Markdown."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from textwrap import dedent
from typing import NamedTuple

from docshelf import fences
from docshelf.errors import FormatError
from docshelf.ingest.formats import load_format, writing
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.markdown import dialects

_MARGIN = re.compile(r"^[ \t]*+\*(?!\*\S) ?", re.M)
_TAG = re.compile(r" *@([a-zA-Z][\w-]*+)(?![\w/.(]):? ?")
_HIDING = re.compile(r"(?:^[\s*/]*+| )@(?:internal|private|hidden|ignore)\b(?![/`-])", re.M)
_TAG_IN_LINE = re.compile(
    r" (?=@(?:param|returns?|deprecated|default|defaultValue|see|since|example|throws) )"
)
_LINK = re.compile(r"(?:\[([^\[\]]{1,200})\])?\{@link(?:code|plain)?\s++([^\s|{}]++)[\s|]*+([^{}]*+)\}")
_INLINE_TAG = re.compile(r"\{@(\w++)\s*+([^{}]*+)\}")
_TYPE = re.compile(r"\{(?!@)(?:[^{}]|\{[^{}]*+\})*+\}\s*")
_PARAMETER = re.compile(r"(?:\[([^\n]+?)\](?=\s|$)|([^\s:]++)):?\s*+(?:[-–—]\s+)?(.*)", re.S)
_CAPTION = re.compile(r"\s*<caption>(.*?)</caption>", re.S)
_PICTURE = re.compile(r"!\[[^\]]*+\]\(data:[^)]*+\)")
_UNDERLINE = re.compile(r" {0,3}(?:-+|=+) *")
_VERBATIM = re.compile(r"^( {0,3})<(?=script|pre|style|textarea|[!?])", re.I)
_PROSE = {"", "description", "desc", "remarks", "summary", "classdesc", "fileoverview", "file"}
_LISTS = {"param": "Parameters", "arg": "Parameters", "argument": "Parameters", "prop": "Properties"}
_LISTS |= {"property": "Properties", "template": "Type parameters", "typeparam": "Type parameters"}
_LABELS = {"return": "Returns", "defaultvalue": "Default", "exception": "Throws", "link": "See"}
# What tools need, and what the signature says already.
_UNREAD = re.compile(
    "name|category|group|memberof|static|public|protected|function|func|method|class|constructor|module|kind|"
    "interface|type|typedef|readonly|override|export|author|license|copyright|packagedocumentation|component|"
    "inheritdoc|privateremarks|sealed|virtual|instance|const|constant|async|deprecated|jsx|ts-.*|eslint.*"
)

LinkTo = Callable[[str], str]  # from a name to the address of its section, if it has one


class DocTag(NamedTuple):
    name: str  # in lower case; none for the description
    text: str


def is_internal(comment: str) -> bool:
    return "@" in comment and bool(_HIDING.search(comment))


def is_about_the_file(comment: str) -> bool:
    return any(
        tag.name in ("module", "packagedocumentation", "fileoverview", "file") for tag in tags_of(comment)
    )


@lru_cache(256)
def tags_of(comment: str) -> tuple[DocTag, ...]:
    body = comment.removeprefix("/**").removesuffix("*/").rstrip("*").replace("*\\/", "*/")
    first, _, rest = body.partition("\n")
    first = first.strip(" *") if not first.strip(" *") else first.strip()
    text = f"{first}\n{_MARGIN.sub('', rest) if rest.lstrip().startswith('*') else dedent(rest)}"
    lines = (text if rest else _TAG_IN_LINE.sub("\n", text)).split("\n")
    parts: list[tuple[str, list[str]]] = [("", [])]
    in_fence = False
    for line in lines:
        tag = _TAG.match(line)
        # In an example, a capital or an indent tells a decorator from a tag.
        if tag and not in_fence and not (parts[-1][0] == "example" and tag[1][0].isupper()):
            parts.append((tag[1].lower(), []))
            line = line[tag.end() :]
        parts[-1][1].append(line.rstrip())
        in_fence ^= line.count("```") == 1
    return tuple(DocTag(name, "\n".join(lines).rstrip()) for name, lines in parts)


def deprecation_of(comment: str, link_to: LinkTo) -> str | None:
    """The reason, which may be empty, if it is deprecated."""
    reasons = [tag.text for tag in tags_of(comment) if tag.name == "deprecated"] if "@dep" in comment else []
    return _prose(reasons[0].strip().removeprefix("- "), link_to) if reasons else None


def render(comment: str, link_to: LinkTo) -> str:
    return render_all([("", comment)], link_to, set())


def render_all(comments: Iterable[tuple[str, str]], link_to: LinkTo, explained: set[str]) -> str:
    """The docs of one name, in which nothing is said twice. A comment has a label if it is an overload's.

    Libraries paste the words on a type parameter wherever it occurs, so the `explained` are left out.
    """
    said: set[str] = set()
    parts = [(label, _blocks(comment, link_to, said, explained)) for label, comment in comments if comment]
    parts = [(label, blocks) for label, blocks in parts if blocks]
    is_told_apart = sum(bool(label) for label, _ in parts) > 1
    return writing.join(
        each for label, blocks in parts for each in (writing.label(label * is_told_apart), *blocks)
    )


def _blocks(comment: str, link_to: LinkTo, said: set[str], explained: set[str]) -> list[str]:
    """Those that are not `said` yet."""
    prose: list[str] = []
    lists: dict[str, list[str]] = defaultdict(list)
    remarks: list[str] = []
    examples: list[str] = []
    tags = tags_of(comment)
    for name, text in tags:
        if name in _PROSE:
            if name != "summary" or not any(text.strip(" .") in tag.text for tag in tags if tag.name != name):
                prose += (block.strip("\n") for block in fences.markdown_blocks(_prose(text, link_to)))
        elif name in _LISTS:
            lists[_LISTS[name]].append(_entry(text, link_to))
        elif name == "example":
            examples.append(_example(text, link_to))
        elif not _UNREAD.fullmatch(name):
            remarks.append(_remark(name, text, link_to))
    listed = [
        f"**{title}**\n\n{items}"
        for title, entries in sorted(lists.items())
        if (
            items := writing.bullets(
                entry for entry in entries if entry not in said and entry not in explained
            )
        )
    ]
    blocks = [block for block in (*prose, *listed, *remarks, *examples) if block and block not in said]
    said.update(blocks, *lists.values())
    explained.update(lists["Type parameters"])
    return blocks


def _entry(text: str, link_to: LinkTo) -> str:
    if not (match := _PARAMETER.match(_untyped(text))):
        return ""
    name, _, default = (match[1] or match[2]).partition("=")
    term = writing.code_span(name) + (f" (default {writing.code_span(default)})" if default.strip() else "")
    description = _prose(match[3], link_to)
    return described(term, description) if description else term * bool(default)


def described(term: str, description: str) -> str:
    return (
        f"{term}:\n{description}" if description.startswith(("```", "- ", "|")) else f"{term}: {description}"
    )


def _untyped(text: str) -> str:
    text = text.lstrip()
    return text[match.end() :] if (match := _TYPE.match(text)) else text


def _remark(name: str, text: str, link_to: LinkTo) -> str:
    label = _LABELS.get(name, name.capitalize())
    if label == "Returns":
        text = _untyped(text).removeprefix("- ")
    if label == "Throws" and (kind := _TYPE.match(text)):
        text = f"{writing.code_span(kind[0].strip()[1:-1])} {text[kind.end() :]}"
    if label == "Default" and text.strip() and "`" not in text:
        return f"**Default**: {writing.code_span(text)}"
    if text := _prose(text, link_to):
        return writing.definition(label, text)
    return writing.label(label) if name in ("experimental", "beta", "alpha", "unstable") else ""


def _example(text: str, link_to: LinkTo) -> str:
    caption = _CAPTION.match(text)
    label = writing.titled("example", _prose(caption[1], link_to) if caption else "")
    text = text[caption.end() :] if caption else text
    is_markdown = "```" in text or text.lstrip().startswith(("`", "~~~"))
    code = _prose(text, link_to) if is_markdown else writing.fence(dedent(text), "ts")
    return code and f"{label}\n\n{code}"


def _prose(text: str, link_to: LinkTo) -> str:
    first, _, rest = text.partition("\n")
    # Lines that go on from a tag are indented for looks. An indented block after a gap is code.
    is_code = rest.startswith("\n") and "```" not in rest
    text = f"{first.strip()}\n{rest if is_code else dedent(rest)}".strip()
    if "{@" in text:
        text = _LINK.sub(lambda match: _link(match[2], match[1] or match[3], link_to), text)
        text = _INLINE_TAG.sub(lambda match: writing.code_span(match[2]), text)
    try:
        conversion = Conversion("", load_format, in_docstring=True)
        return fences.close_last(dialects.flatten(_contained(_PICTURE.sub("", text)), conversion))
    except (FormatError, RecursionError):
        return writing.fence(text)


def _contained(text: str) -> str:
    """Without what would start a section, or hide those that follow as HTML that is never closed."""
    lines = text.split("\n")
    for number, line in list(fences.outside_code(lines, 0)):
        if number and _UNDERLINE.fullmatch(line) and lines[number - 1][:1].isalnum():
            lines[number - 1 : number + 1] = writing.label(lines[number - 1]), ""
        elif _UNDERLINE.fullmatch(line):
            lines[number] = ""
        else:
            lines[number] = _VERBATIM.sub(r"\1\\<", line)
    return "\n".join(lines)


def _link(target: str, text: str, link_to: LinkTo) -> str:
    text = writing.one_line(text)
    if re.match(r"https?://", target):
        return writing.link(text or target, target)
    return writing.link(text or writing.code_span(target), link_to(target))
