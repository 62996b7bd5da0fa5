"""The commands that change the shelf or describe it."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator

from docshelf.cli.output import emit, emit_json, table, warn
from docshelf.cli.progress import display
from docshelf.errors import DocshelfError
from docshelf.shelf import Shelf
from docshelf.text import counted
from docshelf.types import Update, Updates

_NAMED = 10  # pages or problems of one kind; --json has them all


def add(shelf: Shelf, args: Namespace) -> int:
    update = shelf.add(
        args.source,
        args.name,
        not args.no_embed,
        follow=args.follow,
        include=args.include,
        exclude=args.exclude,
        embedder=args.embedder,
        force=args.force,
    )
    return _report(update, args)


def embed(shelf: Shelf, args: Namespace) -> int:
    return _report(shelf.embed(args.library), args, _embedding_summary)


def refresh(shelf: Shelf, args: Namespace) -> int:
    return _report(shelf.refresh(args.library, force=args.force), args)


def remove(shelf: Shelf, args: Namespace) -> int:
    library = shelf.remove(args.library)
    emit_json(library) if args.json else emit(f"Removed {library.name} {library.version}".strip() + ".")
    return 0


def copy(shelf: Shelf, args: Namespace) -> int:
    if "" in (args.source, args.target):  # as from a variable that is not set
        raise DocshelfError(
            "--from or --to is empty. Give a shelf, or leave the option out to mean your own."
        )
    with Shelf(args.source, progress=display.step, read_only=True) as source:
        return _report(source.copy(args.libraries, args.target), args, _copy_summary)


def list_libraries(shelf: Shelf, args: Namespace) -> int:
    libraries = shelf.libraries()
    if args.json:
        emit_json(libraries)
    elif not libraries:
        warn("The shelf is empty. Add a library with `docshelf add SOURCE`.")
    else:
        rows = [
            (
                each.label,
                each.version or "-",
                f"{each.pages:,}",
                f"{each.tokens:,}",
                _age(each.refreshed),
                "yes" if each.embedded else "no",
                each.source,
            )
            for each in libraries
        ]
        emit(
            table(
                [("LIBRARY", "VERSION", "PAGES", "TOKENS", "AGE", "EMBEDDED", "SOURCE"), *rows], right=(2, 3)
            )
        )
    return 0


def sync(shelf: Shelf, args: Namespace) -> int:
    from docshelf.project.manifest import MANIFEST, find_manifest

    if not find_manifest() and (offered := shelf.dependencies()):
        if not args.json:
            sources = "".join(f"\n  {each.source}" for each in offered)
            emit(f"There is no {MANIFEST}. This project depends on:{sources}")
        elif not args.yes:
            emit_json({"offered": offered})
        if not args.yes and (args.json or not _confirm(f"Write them to {MANIFEST} and add them? [y/N] ")):
            warn(f"Nothing was added. `docshelf sync --yes` writes {MANIFEST} and adds these.")
            return 0
    result = shelf.sync(
        embed=not args.no_embed, prune=args.prune, create=True, force=args.force, update=args.update
    )
    status = _report(result, args)
    for line in _drift_lines(result, MANIFEST):
        warn(line)
    return status


def _drift_lines(result: Updates, manifest: str) -> Iterator[str]:
    if result.relisted:
        yield f"{manifest} now lists {', '.join(each.wanted for each in result.relisted)}."
    for each in result.drift:
        if each.kind == "version":
            yield f"{manifest} lists {each.listed}, but this project uses {each.wanted}."
    if unlisted := [each.wanted for each in result.drift if each.kind == "unlisted"]:
        yield f"This project also depends on {', '.join(unlisted)}, which {manifest} does not list."
    if any(each.wanted for each in result.drift):
        yield f"`docshelf sync --update` writes that into {manifest}, and gets the docs."
    if unused := [each.library for each in result.drift if each.kind == "unused"]:
        yield (
            f"This project does not depend on {', '.join(unused)}. "
            f"Delete from {manifest} what you no longer need."
        )


def check(shelf: Shelf, args: Namespace) -> int:
    mended = shelf.check()
    emit_json(mended) if args.json else emit("\n".join([*mended, "The shelf is sound."]))
    return 0


def completion(shelf: Shelf, args: Namespace) -> int:
    import shtab

    from docshelf.cli.parser import build_parser

    print(shtab.complete(build_parser(), args.shell))
    return 0


def _confirm(prompt: str) -> bool:
    try:
        return sys.stdin.isatty() and input(prompt).strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _report(result: Update | Updates, args: Namespace, summary: Callable[[Update], str] | None = None) -> int:
    results = result if isinstance(result, Updates) else Updates((result,))
    for update in results.updates:
        _warn_about(update)
        if not args.json:
            emit((summary or _summary)(update))
    for failure in results.failures:
        warn(f"docshelf: {failure.path}: {failure.reason}")
    if args.json:
        emit_json(result)
    elif results.removed:
        emit(f"Removed {', '.join(results.removed)}.")
    elif not (results.updates or results.failures or results.drift):
        warn("There is no library to update. Add one with `docshelf add SOURCE`.")
    return int(bool(results.failures))


def _warn_about(update: Update) -> None:
    for note in update.notes:
        warn(note)
    for kind in ("skipped", "failed"):
        problems = [each for each in update.problems if each.kind == kind]
        for line in _some([f"{kind.capitalize()} {each.path}: {each.reason}" for each in problems], kind):
            warn(line)


def _summary(update: Update) -> str:
    library = update.library
    name = f"{library.name} {library.version}".strip()
    size = f"{counted(library.pages, 'page')}, {counted(library.tokens, 'token')}"
    left_out = "".join(
        f", {count:,} {kind}"
        for kind in ("skipped", "failed")
        if (count := sum(p.kind == kind for p in update.problems))
    )
    if not (update.changed or update.removed or update.unchanged):
        return f"Added {name}: {size}{left_out}."
    changes = {"added": update.added, "changed": update.changed, "removed": update.removed}
    counts = ", ".join(f"{len(paths):,} {kind}" for kind, paths in changes.items())
    embedded = counted(update.embedded, "passage")
    lines = [f"Refreshed {name}: {counts}, {update.unchanged:,} unchanged{left_out}; {embedded} embedded."]
    for kind, paths in changes.items():
        lines += _some([f"{kind} {path}" for path in paths], kind)
    return "\n  ".join(lines)


def _copy_summary(update: Update) -> str:
    library = update.library
    name = f"{library.name} {library.version}".strip()
    if update.unchanged:
        return f"{name} is there already."
    state = "" if library.embedded else ", not embedded yet"
    return f"Copied {name}: {counted(library.pages, 'page')}, {counted(library.tokens, 'token')}{state}."


def _embedding_summary(update: Update) -> str:
    if not update.embedded:
        return f"{update.library.label} is fully embedded."
    return f"Embedded {counted(update.embedded, 'passage')} of {update.library.label}."


def _some(lines: list[str], kind: str) -> list[str]:
    rest = [f"... and {len(lines) - _NAMED:,} more {kind}."] * (len(lines) > _NAMED)
    return lines[:_NAMED] + rest


def _age(then: float) -> str:
    seconds = time.time() - then
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return counted(int(seconds // size), unit)
    return "just now"
