"""Markdown without the markup that costs tokens and tells a reader nothing."""

import html
import re

_LABEL = r"(?:[^\[\]\n]|\n(?!\n)|\[[^\[\]\n]{0,200}\]){0,500}+"
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,500}\)){0,4000}+\)|\[[^\[\]\n]{0,200}\])"
_TAGS = (
    "a|abbr|b|big|blockquote|br|center|code|dd|details|dfn|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|iframe"
    "|img|kbd|li|ol|p|picture|pre|section|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|u|ul"
)
_INLINE = re.compile(
    r"(?=[`\\!\[<&*{])(?:"
    r"(?P<code>(?<!`)(?P<ticks>`{1,8}+)(?:[^`]++|(?!(?P=ticks)(?!`))`++){1,50}+(?P=ticks))"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    rf"|(?:!|(?<![\w\]]))\[(?P<label>{_LABEL})\]{_TARGET}(?:\{{[.:][^{{}}\n]{{0,200}}\}})?"
    rf"|\[(?P<joined_label>{_LABEL})\](?=\([^()\s]{{0,500}}[/#]){_TARGET}"
    r"|(?<![\w*])\*\*(?P<bold>[^\s*][^*\n]{0,300}+)\*\*"
    r"|(?P<entity>&#?\w{2,8};)"
    r"|(?P<gap><br ?/?>|</t[dh]>|</(?:p|li|dt|dd)>)"
    rf"|</?(?:{_TAGS})(?:\s[^<>]{{0,2000}}+)?/?>"
    r")"
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL)
_SPACES = re.compile(r"(?<=\S)[ \t]{2,}+|(?<=\S)[ \t](?=\n)")
_RULE = re.compile(r"-{4,}")
_SYMBOLS = re.compile(r'[`*|"(){}\[\]=<>#$\\~^;+]+|-{2,}')
_PICTURE_FILE = re.compile(r"\S+\.(?:gif|jpe?g|png|svg|webp)")
_BLANK_LINES = re.compile(r"\n\s*\n")


def trim_prose(text: str) -> str:
    """Keep the words and code spans; drop link targets, tags, escapes and bold marks."""
    return _INLINE.sub(_keep_words, text).rstrip()


def trim_table(text: str) -> str:
    rows = _SPACES.sub(" ", trim_prose(text.replace("\\|", "\\\\|"))).split("\n")
    return "\n".join([rows[0], *(_RULE.sub("---", row) for row in rows[1:2]), *rows[2:]])


def trim_html(text: str) -> str:
    words = trim_prose(_HIDDEN.sub("", text))
    return words.strip("\n") if "<pre" in text else _BLANK_LINES.sub("\n", words).strip()


def for_embedding(text: str) -> str:
    """Without brackets, quotes and operators: a sixth of a model's work, which adds nothing to recall."""
    return _SYMBOLS.sub(" ", text)


def _keep_words(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "code" | "escaped" as kept:
            return match[kept]
        case "label" if match[0][0] == "!" and _PICTURE_FILE.fullmatch(match["label"]):
            return ""
        case "label" | "joined_label" | "bold" as wrapped:
            return _INLINE.sub(_keep_words, match[wrapped])
        case "entity":
            return html.unescape(match[0])
        case "gap":
            return " "
    return ""
