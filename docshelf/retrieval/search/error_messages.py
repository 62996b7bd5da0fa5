"""What an error's message and paths tell: its packages, a missing name, and the words to search for."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SITE_PACKAGE = re.compile(r"(?:site|dist)-packages[/\\]++(?:[^/\\]+\.egg[/\\]++)?(\w+)")
_NODE_PACKAGE = re.compile(r"node_modules[/\\]++((?:@[\w.-]++[/\\]++)?\w[\w.-]*+)")
_BUNDLED = re.compile(r"node_modules/\.vite/deps/(?!chunk-)(?:(@[\w.-]+?)_)?([a-z][a-z\d.-]*)\w*\.js")
_NAMED_MODULE = re.compile(
    r"""(?:[Mm]odule(?: named)?|package|name '\w+' from|Namespace) '"?([@\w][\w@./-]*+)"?'"""
    r"""(?! \((?![^)]*-packages))"""  # the path of a user's own module follows its name
    r"""|^'"([@\w][\w@./-]*+)"' has no|import\("([@\w][\w@./-]*+)"[,)]"""
)
_MISSING = [
    re.compile(pattern)
    for pattern in (
        r"module '(?P<module>[\w.]+)' has no attribute '?(?P<name>\w+)",
        r"'(?:[\w.]+\.)?(?P<owner>\w+)' (?:object )?has no attribute '(?P<name>\w+)'",
        r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
        r"""Property '(?P<name>[\w$]+)' does not exist on type 'typeof import\("(?P<module>[^"]+)"[,)]""",
        r"Property '(?P<name>[\w$]+)' does not exist on type '(?:typeof )?(?P<owner>[\w$]+)['<]",
        r"'(?P<name>[\w$]+)' does not exist in type '(?P<owner>[\w$]+)['<]",
        r"""'"(?P<module>[^"]+)"(?:\.[\w$]+)?' has no exported member (?:named )?'(?P<name>[\w$]+)'""",
        r"module '(?P<module>[^']+)' does not provide an export named '(?P<name>[\w$]+)'",
        r"Named export '(?P<name>[\w$]+)' not found. The requested module '(?P<module>[^']+)'",
    )
]
_NO_DEFAULT = re.compile(
    r"""'"([^"]+)"' has no default export"""
    r"""|'typeof import\("([^"]+)"[^']*' has no (?:call|construct) signatures"""
)
_WRONG_CALL = re.compile(
    r"([\w.]+?)(?:\.__init__|\.__new__)?\(\) "
    r"(?:got an unexpected keyword argument '(\w+)'|got multiple values|missing \d+ required|takes \w)"
)
# What differs from one user or run to the next, and the words that lead up to a link.
_PARTICULAR = re.compile(
    r"\[(?:SQL|parameters): .*|input_value=.*?(?=, input_type=|$)|\binput_type=\w+|\bat 0x[\da-fA-F]+"
    r"|For (?:further|more) information,? (?:visit|check|see):?|Background on this error at:"
    r"|\b\d+ validation errors? for \S+|\bimported from \S+|\b(?:line|column|char|position) \d+"
    r"|\b[\da-f]{8}-[\da-f-]{27}\b|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\b\d{5,}\b|(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.]+"
)
_LINK = re.compile(r"\bhttps?://([^\s'\")]+)\)?")
_FILE = re.compile(
    r"""(?<![^\s'"(`])(?:file:|[A-Za-z]:|~|\.{1,2})?[/\\][^\s'"()`]+"""
    r"""|(?<![^\s'"(`])[\w./\\-]+\.(?:py|[cm]?tsx?|[cm]js|jsx)\b[:\d]*"""
)
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)<[^<>]*>|\{[^{}]*\}")
_DEEPEST_TYPE = 6
_MESSAGE_WORDS = 60


class MissingName(NamedTuple):
    name: str
    module: str = ""  # that lacks it, as it is imported
    owner: str = ""  # or the class


class WrongCall(NamedTuple):
    name: str  # of the function or class, as the error has it
    keyword: str = ""  # that it does not take


def package_at(path: str) -> str:
    """The package that a file is part of, or nothing if it is the user's own or the language's."""
    if found := _SITE_PACKAGE.findall(path):
        return str(found[-1])
    if bundled := _BUNDLED.search(path):
        return "/".join(filter(None, bundled.groups()))
    found = _NODE_PACKAGE.findall(path)
    name = re.sub(r"[/\\]+", "/", found[-1]) if found else ""
    if name.startswith("@types/"):
        name = name.removeprefix("@types/")
        name = f"@{name.replace('__', '/')}" if "__" in name else name
    return "" if name in ("node", "typescript") else name


def package_of(module: str, is_python: bool) -> str:
    if is_python:
        top = module.partition(".")[0]
        return "" if top in sys.stdlib_module_names or top == "__main__" else top
    if "node_modules" in module or not re.match(r"@?\w[\w.-]*(?:/|$)", module):
        return package_at(module)
    return "/".join(module.split("/")[: 1 + module.startswith("@")])


def named_packages(message: str, is_python: bool) -> Iterator[str]:
    return (package_of("".join(groups), is_python) for groups in _NAMED_MODULE.findall(message))


def linked_names(message: str) -> set[str]:
    """The parts of the hosts that it links to."""
    return {part for link in _LINK.findall(message) for part in link.split("/")[0].split(".")}


def missing_name(message: str) -> MissingName | None:
    if whole := _NO_DEFAULT.search(message):
        return MissingName("default", whole[1] or whole[2])
    found = next(filter(None, (pattern.search(message) for pattern in _MISSING)), None)
    return MissingName(**found.groupdict()) if found and "partially initialized" not in message else None


def wrong_call(message: str) -> WrongCall | None:
    found = _WRONG_CALL.match(message)
    return WrongCall(*found.groups("")) if found else None


def telling_message(lines: Iterable[str], is_tsc: bool) -> str:
    distinct = dict.fromkeys(telling_words(line, is_tsc) for line in lines)
    return " ".join(" ".join(distinct).split()[:_MESSAGE_WORDS])


def telling_words(line: str, is_tsc: bool = False) -> str:
    """A line of a message without the user's paths and values."""
    line = _LINK.sub(_link_words, _PARTICULAR.sub("", line))
    line = _FILE.sub("", line).replace('typeof import("")', "module")
    for _ in range(_DEEPEST_TYPE * is_tsc):
        line = _TYPE_ARGUMENTS.sub("", line)
    return " ".join(word for word in line.split() if any(map(str.isalnum, word)))


def _link_words(link: re.Match[str]) -> str:
    """A link to the docs ends in the name of the error. Any other is the user's."""
    is_help = re.search(r"err|/e/|docs|link|migrat", link[0])
    return re.split(r"[/#]", link[1].rstrip("/.,"))[-1] if is_help else ""
