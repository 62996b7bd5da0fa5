"""Reading a traceback or a compiler's error: what to search for, and which packages it is about."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from docshelf.retrieval.search.error_messages import MissingName, WrongCall

# Every report has one of these, so other questions are spared the import of the readers.
_SIGN = re.compile(r'\w(?:\]|\x1b\[[\d;]*m)*: |\.py", line \d|:\d+:\d|ts\(\d|\.py:\d')
_MOST_ERRORS = 3
_MOST_CALLS = 2
_MOST_MISSING = 5


class ErrorReport(NamedTuple):
    errors: tuple[str, ...]  # each one's type and message, the one that matters most first
    packages: tuple[str, ...]  # as they are imported, likeliest first
    calls: tuple[
        tuple[str, str], ...
    ] = ()  # each package that the user's code entered, and by which function
    remarks: str = ""  # the words of whoever pasted it
    missing: "tuple[MissingName, ...]" = ()  # a compiler may report several
    wrong_call: "WrongCall | None" = None
    is_python: bool = False
    is_list: bool = False  # of a compiler's errors, each of which may be about another package

    def question(self, packages: Collection[str]) -> str:
        """What to search the docs of these packages for."""
        searched = {_spelling(package) for package in packages}
        functions = [function for package, function in self.calls if _spelling(package) in searched]
        said = " ".join(self.errors)
        new = [function for function in dict.fromkeys(functions) if function not in said]
        return " ".join(filter(None, [self.remarks, said, *new[:_MOST_CALLS]])) or "error"


@lru_cache(maxsize=1)  # one read asks several times
def read_error(text: str) -> ErrorReport | None:
    if not _SIGN.search(text):
        return None
    from docshelf.retrieval.search.error_frames import entries_of, is_of_python, packages_of, wrong_call_in
    from docshelf.retrieval.search.error_messages import missing_name, telling_message, telling_words
    from docshelf.retrieval.search.tracebacks import read_paste

    errors, remarks = read_paste(text)
    if not errors or (errors[0].kind == "Error" and not errors[0].frames and "\n" not in text.strip()):
        return None
    told = [
        each for each in errors if not (each.is_warning or each.kind.endswith("ExceptionGroup"))
    ] or errors
    wordings: dict[str, str] = {}  # by message, which an error that wraps another often repeats
    for error in told:
        kind, message = (
            error.kind.rpartition(".")[2],
            telling_message(error.lines, error.kind.startswith("TS")),
        )
        wordings.setdefault(message or kind, ": ".join(filter(None, (kind, message))))
    listed = [each for each in errors if each.kind.startswith("TS")]
    missing = (missing_name(" ".join(each.lines[:2])) for each in listed or errors[:1])
    return ErrorReport(
        tuple(filter(None, wordings.values()))[:_MOST_ERRORS],
        tuple(dict.fromkeys(package for error in errors for package in packages_of(error) if package)),
        tuple(next(filter(None, map(entries_of, told)), {}).items()),
        " ".join(filter(None, map(telling_words, remarks))),
        tuple(dict.fromkeys(filter(None, missing)))[:_MOST_MISSING],
        wrong_call_in(errors[0]),
        is_of_python(errors[0]),
        len(listed) > 1 and len(wordings) > 1,
    )


def _spelling(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
