"""`docshelf picks`: save, list and remove named sets of sections."""

from argparse import Namespace

from docshelf.cli.output import emit, emit_json, warn
from docshelf.picks.saved_sets import SavedPicks
from docshelf.shelf import Shelf
from docshelf.text import counted


def save(shelf: Shelf, args: Namespace) -> int:
    saved = shelf.picks.save(args.name, args.refs, args.question, args.library, args.project)
    emit_json(saved) if args.json else emit(f"Saved {_describe(saved)}")
    return 0


def list_picks(shelf: Shelf, args: Namespace) -> int:
    sets = shelf.picks.list()
    if args.json:
        emit_json(sets)
    elif sets:
        emit("\n\n".join(map(_describe, sets)))
    else:
        warn("No picks are saved. Save some with `docshelf picks save NAME REF...`.")
    return 0


def remove(shelf: Shelf, args: Namespace) -> int:
    removed = shelf.picks.remove(args.name)
    emit_json(removed) if args.json else emit(f"Removed {_describe(removed)}")
    return 0


def _describe(saved: SavedPicks) -> str:
    title = f"@{saved.name}: {counted(len(saved.refs), 'section')}{', in docshelf.toml' * saved.project}"
    question = [f"Question: {' '.join(saved.question.split())}"] if saved.question else []
    return "\n  ".join([title, *question, *saved.refs, *saved.notes])
