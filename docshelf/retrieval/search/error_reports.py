"""Reading a traceback or a compiler's error: what to search for, and which packages it is about."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from docshelf.retrieval.search.error_messages import MissingName, WrongCall
    from docshelf.retrieval.search.tracebacks import Raised

# Every report has one of these, so other questions are spared the import of the readers.
_SIGN = re.compile(r'\w(?:\]|\x1b\[[\d;]*m)*: |\.py", line \d|:\d+:\d|ts\(\d|\.py:\d')
_MOST_ERRORS = 3
_MESSAGE_WORDS = 60
_MOST_CALLS = 2
_ABOUT_ARGUMENTS = ("TS2554", "TS2555", "TS2769")


class Call(NamedTuple):
    package: str
    function: str


class ErrorReport(NamedTuple):
    errors: tuple[str, ...]  # each one's type and message, the one that matters most first
    packages: tuple[str, ...]  # as they are imported, likeliest first
    calls: tuple[Call, ...] = ()  # the public functions through which the user's code entered each package
    remarks: str = ""  # the words of whoever pasted it
    missing: "MissingName | None" = None
    wrong_call: "WrongCall | None" = None

    def question(self, packages: Collection[str]) -> str:
        """What to search the docs of these packages for."""
        searched = {_spelling(package) for package in packages}
        functions = [call.function for call in self.calls if _spelling(call.package) in searched]
        said = " ".join(self.errors)
        new = [function for function in dict.fromkeys(functions) if function not in said]
        return " ".join(filter(None, [self.remarks, said, *new[:_MOST_CALLS]])) or "error"


@lru_cache(maxsize=1)  # one read asks several times
def read_error(text: str) -> ErrorReport | None:
    if not _SIGN.search(text):
        return None
    from docshelf.retrieval.search.error_messages import missing_name, telling_words
    from docshelf.retrieval.search.tracebacks import read_paste

    errors, remarks = read_paste(text)
    if not errors or (errors[0].kind == "Error" and not errors[0].frames and "\n" not in text.strip()):
        return None
    told = [error for error in errors if not error.kind.endswith("ExceptionGroup")] or errors
    # An error that wraps another often repeats its message.
    by_message = {_message(error) or error.kind: error for error in reversed(told)}
    distinct = [error for error in told if by_message[_message(error) or error.kind] is error][:_MOST_ERRORS]
    return ErrorReport(
        tuple(filter(None, map(_wording, distinct))),
        tuple(dict.fromkeys(package for error in errors for package in _packages(error) if package)),
        tuple(next(filter(None, (list(_calls(error)) for error in distinct)), ())),
        " ".join(filter(None, map(telling_words, remarks))),
        missing_name(" ".join(errors[0].lines[:2])),
        _wrong_call(errors[0]),
    )


def _wrong_call(error: "Raised") -> "WrongCall | None":
    from docshelf.retrieval.search.error_messages import WrongCall, package_at, wrong_call

    if error.kind in _ABOUT_ARGUMENTS:
        declared = (frame.function for frame in error.frames if package_at(frame.path))
        return next(map(WrongCall, filter(None, declared)), None)
    return wrong_call(error.lines[0]) if error.kind == "TypeError" and error.lines else None


def _message(error: "Raised") -> str:
    from docshelf.retrieval.search.error_messages import telling_words

    lines = dict.fromkeys(telling_words(line, error.kind.startswith("TS")) for line in error.lines)
    return " ".join(" ".join(lines).split()[:_MESSAGE_WORDS])


def _wording(error: "Raised") -> str:
    return ": ".join(filter(None, [error.kind.rpartition(".")[2], _message(error)]))


def _packages(error: "Raised") -> Iterator[str]:
    from docshelf.retrieval.search.error_messages import linked_names, named_packages, package_at, package_of

    packages = [package_at(frame.path) for frame in error.frames]
    own = {
        part
        for frame, package in zip(error.frames, packages, strict=True)
        if not package
        for part in re.split(r"[/\\]", frame.path.removesuffix(".py"))[-3:]
    }
    is_python = error.is_python or error.kind in ("AttributeError", "ImportError", "ModuleNotFoundError")
    named = [package_of(error.kind, True)] if "." in error.kind else []
    message = " ".join(error.lines)
    # An error of pydantic_core links to pydantic's docs, and pytest may show no frame of either.
    named += linked_names(message).intersection(name.partition("_")[0] for name in named)
    named += named_packages(message, is_python)
    yield from (package for package in named if package in packages or package not in own)
    # The package that the user's code called says more than those that it called in turn.
    yield from (package for package, _ in reversed(_innermost_run(error)))
    yield from packages


def _innermost_run(error: "Raised") -> Sequence[Call]:
    """The frames between the error and the user's code, innermost first."""
    from docshelf.retrieval.search.error_messages import package_at

    frames = [each for each in error.frames if package_at(each.path) or not _is_the_languages(each.path)]
    calls = (Call(package_at(frame.path), frame.function) for frame in frames)
    return list(takewhile(lambda call: call.package, calls))


def _is_the_languages(path: str) -> bool:
    return bool(re.search(r"^(?:node:|<(?:frozen|anonymous|string)|native|index )|[/\\][Ll]ib[/\\]", path))


def _calls(error: "Raised") -> Iterator[Call]:
    entered = set()
    for package, function in reversed(_innermost_run(error)):
        name = function.rpartition(".")[2]
        if package not in entered and name[:1].isalpha() and name not in ("wrapper", "inner", "wrapped"):
            entered.add(package)
            yield Call(package, name)


def _spelling(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
