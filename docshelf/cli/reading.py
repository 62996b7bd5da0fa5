"""The commands that print the docs themselves."""

import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from docshelf.cli.notices import notify, tell_once
from docshelf.cli.output import emit, emit_json, styled, warn
from docshelf.cli.progress import display
from docshelf.refs import Ref
from docshelf.shelf import Shelf
from docshelf.text import counted, printable
from docshelf.types import Hit, Library, OutlineEntry, Passage

_TITLE_WIDTH = 48


def toc(shelf: Shelf, args: Namespace) -> int:
    if args.json:
        sections = shelf.toc(args.library, depth=args.depth)
        _tell_versions(shelf.library(Ref.parse(each.ref).label) for each in sections[:1])
        emit_json(sections)
        return 0
    outline = shelf.outline(args.library, depth=args.depth)
    _tell_versions(outline.libraries)
    emit("\n".join(_toc_lines(outline.entries)))
    if outline.is_overview:
        largest = max(outline.entries, key=lambda each: (each.level, each.tokens)).ref
        example = shlex.quote(largest.partition("#")[0] if outline.pages > 1 else largest)
        emit(
            f"\nThis is an overview of {counted(outline.pages, 'page')}. "
            f"To go deeper, give any ref: `docshelf toc {example}`.\n"
            "--depth N lists the headings to that level, and --depth 0 the pages."
        )
    return 0


def _tell_versions(libraries: Iterable[Library]) -> None:
    for library in libraries:
        if library.version:
            warn(f"{library.label}: version {library.version}.")


def _toc_lines(entries: Sequence[OutlineEntry]) -> Iterator[str]:
    page = None
    for entry in entries:
        if entry.pages:
            title = counted(entry.pages, "page") if entry.pages > 1 else entry.title
        else:
            title = "  " * entry.level + entry.title if entry.level else "  (whole page)"
            if (path := Ref.parse(entry.ref).path) != page:
                yield (page := path)
        yield f"{title:<{_TITLE_WIDTH}} {entry.tokens:>7,}  {entry.ref}"


def show(shelf: Shelf, args: Namespace) -> int:
    passages = shelf.show(args.refs, args.library)
    # On stderr, so that what is printed stays the page's own text.
    for label, remarks in dict.fromkeys(
        (Ref.parse(each.ref).label, ", ".join(_remarks(each))) for each in passages
    ):
        if remarks:
            warn(f"{label}: {remarks}.")
    emit_json(passages) if args.json else emit("\n\n".join(each.text.rstrip("\n") for each in passages))
    return 0


def search(shelf: Shelf, args: Namespace) -> int:
    hits = shelf.search(args.question, args.library, args.limit, args.mode, also=args.also)
    if not hits:
        warn("Nothing matches. Try other words.")
    if args.json:
        emit_json(hits)
        return 0
    display.stop()
    for number, hit in enumerate(hits, 1):
        title = f"{number}. {' > '.join(hit.headings) or hit.page}"
        print(
            styled(title, "bold"), styled(f"({', '.join([f'score {hit.score:.2f}', *_remarks(hit)])})", "dim")
        )
        print(styled(f"{hit.ref}\n{hit.url}", "dim"))
        _show_rendered(hit) if sys.stdout.isatty() else print(f"\n{printable(hit.text)}\n")
    return 0


def _show_rendered(hit: Hit) -> None:
    from rich.console import Console

    from docshelf.cli.markdown import TerminalMarkdown

    first, _, rest = hit.text.partition("\n")
    repeats_title = (
        hit.headings and rest.strip() and re.match(r"#{1,6} ", first) and hit.headings[-1] in first
    )
    print()
    Console().print(TerminalMarkdown(rest if repeats_title else hit.text))
    print()


def _remarks(passage: Passage) -> list[str]:
    return [f"version {passage.version}"] * bool(passage.version) + ["stale"] * passage.stale


def context(shelf: Shelf, args: Namespace) -> int:
    if not args.question and (args.suggest or not args.pick):
        args.usage_error("give a QUESTION" + ("" if args.suggest else ", a --pick, or both"))
    tell_once()
    given = (args.question, args.library, args.pick, args.budget)
    result = shelf.context(
        *given, also=args.also, format=args.format, suggest=args.suggest, model=args.model, on_step=warn
    )
    for note in result.notes:
        notify(note)
    emit_json(result) if args.json else emit(result.text)
    return 0
