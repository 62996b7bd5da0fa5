"""Telling the user which files were left out, and the options that take them."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable

from docshelf.advice import Advice, Aside, Do, Notice
from docshelf.ingest.files.names import text_name
from docshelf.ingest.formats.suffixes import format_of
from docshelf.types import SourceOptions

HIDDEN = "hidden"
IGNORED = "ignored by git"
EXCLUDED = "excluded"
PAPERWORK = "project paperwork"
LINKED = "hard links to hidden, ignored or excluded files"
_NOT_MISSED = (HIDDEN, EXCLUDED, PAPERWORK)

_Reasons = defaultdict[str, dict[str, None]]  # the paths for each, in order


class LeftOut:
    def __init__(self, options: SourceOptions, excluded: Callable[[str], bool]) -> None:
        self._options, self._excluded = options, excluded
        self._pages: _Reasons = defaultdict(dict)
        self._parts: _Reasons = defaultdict(dict)
        self._examples: dict[str, str] = {}

    def page(self, path: str, reason: str, example: str = "") -> None:
        """A document, or a folder with an `example` of the documents in it if one is known."""
        if reason not in _NOT_MISSED and not self._excluded(path):
            self._pages[reason][text_name(path)] = None
            self._examples.setdefault(reason, example or path)

    def part(self, path: str, reason: str) -> None:
        """A private file that a page includes, takes a title from or is a link to."""
        self._parts[reason][text_name(path)] = None

    def notes(self) -> list[str]:
        notes: list[str] = []
        if self._pages:
            # A document is sure to be added. A private one makes the worst example.
            _, example = min(
                self._examples.items(), key=lambda each: (each[1].endswith("/"), each[0] == IGNORED)
            )
            notes.append(
                Aside(f"Left out: {_listed(self._pages)}.", self._including("To add one, name it", example))
            )
        if private := {reason: paths for reason, paths in self._parts.items() if reason != EXCLUDED}:
            first = next(iter(next(iter(private.values()))))
            notes.append(
                Notice(
                    f"Pages use files that were kept out: {_listed(private)}.",
                    self._including("Name any that is not private", first),
                )
            )
        if EXCLUDED in self._parts:
            notes.append(
                Notice(
                    f"Pages use files that were kept out: {_listed({EXCLUDED: self._parts[EXCLUDED]})}.",
                    self._letting_in(),
                )
            )
        return notes

    def _including(self, lead: str, path: str) -> Advice:
        glob = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", text_name(path)) + "**" * path.endswith("/")
        return self._advice(Do.INCLUDE, f"{lead}, as in", [glob])

    def _letting_in(self) -> Advice:
        globs = [each for glob in self._options.exclude for each in _opposite(glob)]
        return self._advice(Do.INCLUDE_PARTS, "To let pages use them, without making them pages, give", globs)

    def _advice(self, do: Do, lead: str, more: list[str]) -> Advice:
        """--include takes only what it matches, so what was taken before is given again."""
        globs = [*(self._options.include or "*"), *more]
        options = ["--exclude="] * (do is Do.INCLUDE_PARTS) + [
            f"--include {shlex.quote(each)}" for each in globs
        ]
        return Advice(do, f"{lead} `{' '.join(options)}`.", globs=", ".join(globs))


def _opposite(glob: str) -> list[str]:
    """For --include, where `!folder` alone would not take back the files that `*` has matched."""
    if glob.startswith("!"):
        return [glob[1:]]
    if glob.endswith("**") or format_of(glob):
        return [f"!{glob}"]
    folder = glob.removeprefix("./").rstrip("/")
    within = f"!{folder}/**" if "/" in folder else f"!**/{folder}/**"
    return [within] if glob.endswith("/") else [f"!{glob}", within]


def _listed(reasons: dict[str, dict[str, None]]) -> str:
    found = []
    for reason, paths in reasons.items():
        more = f" and {len(paths) - 2:,} more" if len(paths) > 2 else ""
        found.append(f"{reason} ({', '.join(list(paths)[:2])}{more})")
    return "; ".join(found)
