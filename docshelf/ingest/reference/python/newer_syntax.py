"""Code for a newer Python than this one, rewritten so that its names, signatures and docstrings parse."""

import ast
import re

_BRACKETS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\])*+\]"
_DOCSTRING = re.compile(r'(""".*?""")', re.S)
_GENERIC = re.compile(rf"^([ \t]*+(?:(?:async )?def|class) +\w++) *{_BRACKETS}", re.M)
_ALIAS = re.compile(rf"^([ \t]*+)type +(\w++) *(?:{_BRACKETS})? *=", re.M)
_LAZY_IMPORT = re.compile(r"^lazy +(?=import |from )", re.M)
_BARE_EXCEPTIONS = re.compile(r"^([ \t]*+except\*? )([\w.]++(?:, *[\w.]++)++):", re.M)
_STRING_START = re.compile(r"""(?<!\w)(?:[ft]r?|r[ft])(\"\"\"|'''|"|')""", re.I)
_STRING_PART = re.compile(r"""\\[^{}]|\{\{|\}\}|[{}]|\"\"\"|'''|["']""", re.S)
_MAX_REPAIRS = 50


def for_this_python(code: str) -> str:
    """Type parameters are dropped, and strings with fields that do not parse are emptied."""
    parts = enumerate(_DOCSTRING.split(code))
    code = "".join(part if number % 2 else _older_statements(part) for number, part in parts)
    for _ in range(_MAX_REPAIRS):
        try:
            ast.parse(code)
        except SyntaxError as error:
            if (repaired := _without_string(code, error.end_lineno or error.lineno or 1)) != code:
                code = repaired
                continue
        break
    return code


def _older_statements(code: str) -> str:
    code = _ALIAS.sub(r"\1\2: TypeAlias =", _GENERIC.sub(r"\1", code))
    return _BARE_EXCEPTIONS.sub(r"\1(\2):", _LAZY_IMPORT.sub("", code))


def _without_string(code: str, line: int) -> str:
    """Empty the last f-string or t-string that starts by the end of a line."""
    limit = sum(len(each) + 1 for each in code.split("\n")[:line])
    span = None
    while start := _STRING_START.search(code, span[1] if span else 0, limit):
        span = start.start(), _string_end(code, start.end(), start[1])
    return f'{code[: span[0]]}"..."{code[span[1] :]}' if span else code


def _string_end(code: str, position: int, quote: str) -> int:
    """Since Python 3.12, a field may hold the string's own quotation marks."""
    depth = 0
    for part in _STRING_PART.finditer(code, position):
        if depth or len(part[0]) == 1:
            depth += part[0].count("{") - part[0].count("}")
        if depth <= 0 and part[0].startswith(quote):
            return part.start() + len(quote)
    return position
