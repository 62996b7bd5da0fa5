"""The lines of one .gitignore, matched as git does.

pathspec is not used here: it lets `!dir` bring back what `dir/*` ignores below it, knows no `[[:digit:]]`,
and takes exponential time over `*a*a*a*b`.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from docshelf.ingest.files.names import composed

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\*+|.", re.S)
_MEMBER = re.compile(r"\[:(\w+):\]|\\?+(.)(?:-\\?+(.))?", re.S)
_CLASSES = {"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "blank": r" \t", "cntrl": r"\0-\x1f\x7f", "digit": "0-9"}
_CLASSES |= {"graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~", "space": r" \t\n\r"}
_CLASSES |= {"upper": "A-Z", "xdigit": "0-9a-fA-F"}
_NEVER = "(?!)"


@dataclass(frozen=True)
class Rule:
    tokens: list[str]
    is_negated: bool
    is_for_folders: bool
    is_anchored: bool
    folds_case: bool

    def matches(self, path: str, name: str, is_folder: bool) -> bool:
        subject = path if self.is_anchored else name
        return (
            self._literal in subject
            and (is_folder or not self.is_for_folders)
            and bool(self._regex.fullmatch(f"{subject}/"))
        )

    @cached_property
    def _literal(self) -> str:
        """Text that any match holds, which spares compiling most rules."""
        plain = (token if len(token) == 1 and token not in "*?" else "/" for token in self.tokens)
        longest = max("".join(plain).split("/"), key=len)
        return _lower(longest) if self.folds_case else longest

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        names: list[list[str]] = [[]]
        for token in self.tokens:
            if token in ("/", "\\/"):
                names.append([])
            else:
                names[-1].append(token)
        runs = [""]  # between one ** and the next
        for number, name in enumerate(names, 1):
            if len(name) == 1 and name[0].startswith("**"):
                runs.append("[^/]+/" if number == len(names) else "")
            else:
                runs[-1] += _name_regex(name) + "/"
        return re.compile(_with_gaps(runs, "(?:[^/]+/)*"), re.A | (re.I if self.folds_case else 0))


class IgnoreRules:
    def __init__(self, data: bytes, folds_case: bool) -> None:
        if data.startswith(
            (b"\xff\xfe", b"\xfe\xff")
        ):  # git cannot read what PowerShell writes, but it is meant
            data = data.decode("utf-16", "replace").encode()
        text = _bytewise(data.decode("utf-8-sig", "surrogateescape"))
        lines = (line.removesuffix("\r") for line in text.split("\n") if not line.startswith("#"))
        self._rules = [rule for line in lines if (rule := _parse(line, folds_case))]
        self._folds_case = folds_case

    def verdict(self, path: str) -> bool | None:
        """Whether the last rule for a path ignores it. The folders above it are not looked at."""
        number = self._last_match(path)
        return None if number is None else not self._rules[number].is_negated

    def makes_exceptions(self, path: str) -> bool:
        """Whether that rule is followed at once by one that brings back something that is not hidden."""
        number = self._last_match(path)
        for rule in [] if number is None else self._rules[number + 1 :]:
            if not rule.is_negated or not "".join(rule.tokens).rpartition("/")[2].startswith("."):
                return rule.is_negated
        return False

    def _last_match(self, path: str) -> int | None:
        is_folder, path = path.endswith("/"), _bytewise(path.rstrip("/"))
        path = _lower(path) if self._folds_case else path
        name = path.rpartition("/")[2]
        for number in reversed(range(len(self._rules))):
            if self._rules[number].matches(path, name, is_folder):
                return number
        return None


def _bytewise(text: str) -> str:
    """One character for each byte, which is what `?` stands for."""
    return text if text.isascii() else composed(text).encode(errors="surrogateescape").decode("latin-1")


def _lower(text: str) -> str:
    return text.encode("latin-1").lower().decode("latin-1")


def _parse(line: str, folds_case: bool) -> Rule | None:
    if len(line) > 4096:  # longer than any path
        return None
    tokens = _TOKEN.findall(line.removeprefix("!"))
    while tokens[-1:] == [" "]:
        tokens.pop()
    if is_for_folders := tokens[-1:] == ["/"]:
        tokens.pop()
    if not tokens or "[" in tokens or "\\" in tokens:
        return None
    is_anchored = "/" in "".join(tokens)
    return Rule(tokens[tokens[0] == "/" :], line.startswith("!"), is_for_folders, is_anchored, folds_case)


def _name_regex(tokens: list[str]) -> str:
    runs = [""]
    for token in tokens:
        if token[0] == "*":
            runs.append("")
        else:
            runs[-1] += "[^/]" if token == "?" else _set(token) if token[0] == "[" else re.escape(token[-1])
    return _with_gaps(runs, "[^/]*")


def _with_gaps(runs: list[str], gap: str) -> str:
    """Each run but the last is taken at its first place and never tried again, so nothing blows up."""
    first, *rest = runs
    return first + "".join([*(f"(?>{gap}?{run})" for run in rest[:-1]), *(gap + run for run in rest[-1:])])


def _set(token: str) -> str:
    is_negated = token[1] in "!^"
    members = ""
    for name, first, last in _MEMBER.findall(token[1 + is_negated : -1]):
        if name and name not in _CLASSES:
            return _NEVER
        members += _CLASSES[name] if name else f"{re.escape(first)}-{re.escape(max(first, last))}"
    return f"(?!/)[{'^' * is_negated}{members}]"
