"""The command that tells what changed between two versions."""

from argparse import Namespace

from docshelf.cli.notices import notify
from docshelf.cli.output import emit, emit_json
from docshelf.shelf import Shelf


def run(shelf: Shelf, args: Namespace) -> int:
    changes = shelf.changes(args.library, args.since, args.until, args.used, args.budget)
    for note in changes.notes:
        notify(note)
    emit_json(changes) if args.json else emit(changes.text)
    return 0
