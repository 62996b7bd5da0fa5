"""Which packages an error is about, and through which of their functions it came."""

import re
from collections.abc import Iterator
from itertools import takewhile

from docshelf.retrieval.search.error_messages import (
    WrongCall,
    linked_names,
    named_packages,
    package_at,
    package_of,
    wrong_call,
)
from docshelf.retrieval.search.tracebacks import Raised

_OF_THE_LANGUAGE = re.compile(r"^(?:node:|<(?:frozen|anonymous|string)|native|index )|/lib/python3|\\Lib\\")
_OF_PYTHON = ("AttributeError", "ImportError", "ModuleNotFoundError")
_ABOUT_ARGUMENTS = ("TS2554", "TS2555", "TS2769")
_WRAPPERS = ("wrapper", "inner", "wrapped")


def is_of_python(error: Raised) -> bool:
    return error.is_python or error.kind in _OF_PYTHON


def packages_of(error: Raised) -> Iterator[str]:
    """Likeliest first, with repeats and blanks."""
    message, is_python = " ".join(error.lines), is_of_python(error)
    installed = [package_at(path) for path in (*(frame.path for frame in error.frames), *message.split())]
    own_paths = (frame.path for frame in error.frames if is_python and not package_at(frame.path))
    own = {part for path in own_paths for part in re.split(r"[/\\]", path.removesuffix(".py"))[-3:]}
    own.difference_update(installed)
    named = [package_of(error.kind, True)] if "." in error.kind else []
    # An error of pydantic_core links to pydantic's docs, and pytest may show no frame of either.
    named += linked_names(message).intersection(name.partition("_")[0] for name in named)
    named += named_packages(message, is_python)
    yield from (package for package in named if package not in own)
    # The package that the user's code called says more than those that it called in turn.
    yield from (package for package, _ in _from_the_users_code(error))
    yield from installed


def entries_of(error: Raised) -> dict[str, str]:
    """For each package between the user's code and the error, the first of its public functions."""
    found: dict[str, str] = {}
    for package, function in _from_the_users_code(error):
        name = function.rpartition(".")[2]
        if name[:1].isalpha() and name not in _WRAPPERS:
            found.setdefault(package, name)
    return found


def wrong_call_in(error: Raised) -> WrongCall | None:
    if error.kind in _ABOUT_ARGUMENTS:
        declared = (frame.function for frame in error.frames if package_at(frame.path))
        return next(map(WrongCall, filter(None, declared)), None)
    if error.kind == "TypeError" and error.lines and (call := wrong_call(error.lines[0])):
        return call
    # The very function that the user's code called has refused its arguments.
    entered = _from_the_users_code(error)
    is_refusal = error.is_python and error.kind in ("TypeError", "ValueError") and len(entered) == 1
    return WrongCall(entered[0][1]) if is_refusal and entered[0][1][:1].isalpha() else None


def _from_the_users_code(error: Raised) -> list[tuple[str, str]]:
    """The package and function of each frame after the user's last one."""
    frames = (
        each for each in error.frames if package_at(each.path) or not _OF_THE_LANGUAGE.search(each.path)
    )
    calls = ((package_at(frame.path), frame.function) for frame in frames)
    return list(takewhile(lambda call: call[0], calls))[::-1]
