"""The lines of a paste, without what a terminal, a log or a chat put around them."""

import re

_COLOUR = re.compile(r"(?:\x1b|␛|\\x1b|\\u001b|\^\[)\[[\d;?]{0,30}[A-Za-z]|\[\d{1,2}(?:;\d{1,3}){0,5}m")
# What stands before one of these is a prefix, and the other lines have it too.
_LANDMARK = re.compile(r'(?<!\S)File "[^"]{1,400}", line \d|(?<!\S)at \S.{0,400}:\d+:\d+\)?(?: \{)?$')
_LONGEST_PREFIX = 160
_LONGEST_LINE = 2000
_ZEROS = str.maketrans("123456789", "000000000")
_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d[.,\d]*+(?:Z|[+-]\d\d:?\d\d)?"
_LEVEL = r"(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|FATAL)"
_LOGGED = re.compile(
    rf"(?:\[?{_TIME}(?:[^\]\[]{{0,40}}\])?[ :|-]*+|\[?{_LEVEL}\b\]?(?::[\w.]++:)?[ :|-]*+"
    r"|[\w.-]{1,60}+ {1,20}+\| |\[\d{1,7}\] |(?:\S{1,60} )?[\w.-]{1,60}+\[[\w.]{1,20}\]: )++"
)
_WRAPPED_PATH = re.compile(r"(?m)^(│ \S{40,200}+) │\r?\n│ ")  # in the box that rich draws
_GUTTER = re.compile(r"(?:> )++(?=\S|  ?[A-Z])|(?: *+[|│] ?)++| *+\+ (?=Exception Group)")


class PastedLine(str):
    is_logged = False  # a program wrote it, so it is not the words of whoever pasted it


def pasted_lines(text: str) -> list[PastedLine]:
    text = _COLOUR.sub("", text).replace("\xa0", " ")
    if "\n" not in text.strip() and re.search(r'\\n +(?:File \\?"|at )', text):  # a field of a JSON log
        text = text.replace("\\n", "\n").replace('\\"', '"')
    text = _WRAPPED_PATH.sub(r"\1", text)
    lines = [
        line[:_LONGEST_LINE].rstrip().rstrip("│").rstrip()
        for line in text.splitlines()
        if not line.lstrip().startswith("```")
    ]
    prefix = _prefix(lines)
    return [_bare(line, prefix) for line in lines]


def _prefix(lines: list[str]) -> str:
    """The prefix that the frames have, with zeros for its digits."""
    found = [line[: mark.start()].rstrip() for line in lines if (mark := _LANDMARK.search(line))]
    prefix = found[-1].rstrip(" |│+") if found else ""
    if not prefix or len(prefix) > _LONGEST_PREFIX:
        return ""
    prefix = prefix.translate(_ZEROS)
    return prefix if sum(line[: len(prefix)].translate(_ZEROS) == prefix for line in lines) > 1 else ""


def _bare(line: str, prefix: str) -> PastedLine:
    rest = line
    if prefix and line[: len(prefix)].translate(_ZEROS) == prefix:
        rest = line[len(prefix) :].removeprefix(" ")
    elif logged := _LOGGED.match(line):
        rest = line[logged.end() :]
    is_logged = rest != line
    if gutter := _GUTTER.match(rest):
        rest = rest[gutter.end() :]
    bare = PastedLine(rest)
    bare.is_logged = is_logged
    return bare
