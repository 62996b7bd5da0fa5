"""The commands that print the docs themselves."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from docshelf.cli.notices import notify, tell_once
from docshelf.cli.output import emit, emit_json, styled, warn
from docshelf.cli.progress import display
from docshelf.refs import Ref
from docshelf.shelf import Shelf
from docshelf.text import printable
from docshelf.types import Passage, Section

_TITLE_WIDTH = 48


def toc(shelf: Shelf, args: Namespace) -> int:
    sections = shelf.toc(args.library)
    if sections and (library := shelf.library(Ref.parse(sections[0].ref).label)).version:
        warn(f"{library.label}: version {library.version}.")
    emit_json(sections) if args.json else emit("\n".join(toc_lines(sections)))
    return 0


def toc_lines(sections: Sequence[Section]) -> Iterator[str]:
    page = None
    for section in sections:
        if section.page != page:
            page = section.page
            yield page
        title = "  " * len(section.headings) + section.headings[-1] if section.headings else "  (whole page)"
        yield f"{title:<{_TITLE_WIDTH}} {section.tokens:>7,}  {section.ref}"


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
    hits = shelf.search(args.question, args.library, args.limit, args.mode)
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
        print(f"\n{printable(hit.text)}\n")
    return 0


def _remarks(passage: Passage) -> list[str]:
    return [f"version {passage.version}"] * bool(passage.version) + ["stale"] * passage.stale


def context(shelf: Shelf, args: Namespace) -> int:
    if not args.question and (args.suggest or not args.pick):
        args.usage_error("give a QUESTION" + ("" if args.suggest else ", a --pick, or both"))
    tell_once()
    given = (args.question, args.library, args.pick, args.budget)
    result = shelf.context(*given, format=args.format, suggest=args.suggest, model=args.model, on_step=warn)
    for note in result.notes:
        notify(note)
    emit_json(result) if args.json else emit(result.text)
    return 0
