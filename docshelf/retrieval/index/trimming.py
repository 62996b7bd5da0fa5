"""Markdown without the markup that costs tokens and tells a reader nothing."""

import html
import re
from collections.abc import Container
from html.entities import html5

from docshelf.ingest.placeholders import CODE_SPAN, Placeholders

_LABEL = r"(?:[^\[\]\n]|\n(?!\n)|\[[^\[\]\n]{0,200}\]){0,500}+"
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,500}\)){0,4000}+\)|\[[^\[\]\n]{0,200}\])"
_TAGS = (
    "a|abbr|b|big|blockquote|br|center|code|dd|details|dfn|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|iframe"
    "|img|kbd|li|ol|p|picture|pre|section|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|u|ul"
)
_HTML = (
    r"(?P<entity>&#?\w{2,8};)|(?P<gap><br ?/?>|</t[dh]>|</(?:p|li|dt|dd)>)"
    rf"|(?P<tag></?(?:{_TAGS})(?:\s[^<>]{{0,2000}}+)?/?>)"
)
_INLINE = re.compile(
    r"(?=[`\\!\[<&*{])(?:"
    rf"(?P<code>{CODE_SPAN})"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    rf"|(?:!|(?<![\w\]]))\[(?P<label>{_LABEL})\](?P<target>{_TARGET})(?:\{{[.:][^{{}}\n]{{0,200}}\}})?"
    rf"|\[(?P<joined_label>{_LABEL})\](?=\([^()\s]{{0,500}}[/#]){_TARGET}"
    r"|(?<![\w*])\*\*(?P<bold>[^\s*][^*\n]{0,300}+)(?<!\s)\*\*"
    rf"|{_HTML})"
)
_TAG_OR_ENTITY = re.compile(_HTML)
_PREFORMATTED = re.compile(r"(<pre\b.*?(?:</pre>|\Z))", re.DOTALL)
_ASIDE = re.compile(
    r"""\((?!.*\.\w{2,4}\))[^\s/#{<"']++(?: ++[^\s/#{<"']++)++(?<=\))"""
)  # words, and no path
_DOTTED_NAME = re.compile(r"\w++(?:\.\w++)++")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL)
_SPACES = re.compile(r"(?<=\S)[ \t]{2,}+|(?<=\S)[ \t](?=\n)")
_RULE = re.compile(r"-{4,}")
_SYMBOLS = re.compile(r'[`*|"(){}\[\]=<>#$\\~^;+]+|-{2,}')
_PICTURE_FILE = re.compile(r"\S+\.(?:gif|jpe?g|png|svg|webp)")
_BLANK_LINES = re.compile(r"\n\s*\n")


def trim_prose(text: str, link_labels: Container[str] | None = None) -> str:
    """Keep the words and code spans; drop link targets, tags, escapes and bold marks.

    `link_labels` are those that the page defines, if they are known.
    """
    return _trim(text, _INLINE, link_labels).rstrip()


def trim_table(text: str, link_labels: Container[str]) -> str:
    rows = _SPACES.sub(" ", trim_prose(text.replace("\\|", "\\\\|"), link_labels)).split("\n")
    return "\n".join([rows[0], *(_RULE.sub("---", row) for row in rows[1:2]), *rows[2:]])


def trim_html(text: str, link_labels: Container[str]) -> str:
    text = _HIDDEN.sub("", text)
    if "<pre" not in text:
        return _BLANK_LINES.sub("\n", trim_prose(text, link_labels)).strip()
    parts = enumerate(_PREFORMATTED.split(text))
    words = "".join(_trim(part, _TAG_OR_ENTITY if n % 2 else _INLINE, link_labels) for n, part in parts)
    return words.rstrip().strip("\n")


def for_embedding(text: str) -> str:
    """Without brackets, quotes and operators: a sixth of a model's work, which adds nothing to recall."""
    return _SYMBOLS.sub(" ", text)


def _trim(text: str, marks: re.Pattern[str], link_labels: Container[str] | None) -> str:
    placeholders = Placeholders(text)

    def keep_words(match: re.Match[str]) -> str:
        match match.lastgroup:
            case "code" | "escaped" as kept:
                return match[kept]
            case "target" if not _is_link(match["label"], match["target"], link_labels):
                return match[0][0] + _trim(match[0][1:], marks, link_labels)
            case "target" if match[0][0] == "!" and _PICTURE_FILE.fullmatch(match["label"]):
                return ""
            case "target":
                return _trim(match["label"], marks, link_labels)
            case "joined_label" | "bold" as wrapped:
                return _trim(match[wrapped], marks, link_labels)
            case "entity":
                return html.unescape(match[0]) if match[0][1] == "#" else html5.get(match[0][1:], match[0])
        return match[0] if placeholders.has_one_at(match.start()) else " " * (match.lastgroup == "gap")

    return marks.sub(keep_words, text)


def _is_link(label: str, target: str, link_labels: Container[str] | None) -> bool:
    """Not so `[a-z][0-9]` or `[1](the first one)`. mkdocstrings links code and dotted names undefined."""
    if target.startswith("("):
        return not _ASIDE.fullmatch(target)
    name = " ".join(target[1:-1].split())
    if not name or link_labels is None:
        return bool(label)
    return name.lower().upper() in link_labels or label.startswith("`") or bool(_DOTTED_NAME.fullmatch(name))
