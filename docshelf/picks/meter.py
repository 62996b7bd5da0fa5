"""What some picks cost. One that is gone does not hide the others."""

import sys
from collections.abc import Sequence

from docshelf.advice import Notice
from docshelf.errors import BudgetError, NotFoundError
from docshelf.picks.saved_sets import SavedSets
from docshelf.reading.reader import Reader
from docshelf.types import ContextFormat, Meter


def measure(
    reader: Reader, question: str | None, picks: Sequence[str], budget: int, format: ContextFormat
) -> Meter:
    sets = SavedSets(reader.catalog) if any(ref.startswith("@") for ref in picks) else None
    found: list[str] = []
    notes: list[str] = []
    gone: dict[str, str] = {}
    for ref in picks:
        try:
            if sets and sets.is_meant(ref):
                saved = sets.get(ref)
                found += saved.refs
                if saved.gone:
                    gone[ref] = Notice(*saved.notes)
                else:
                    notes += saved.notes
            else:
                found.append(reader.section(ref).ref)
        except NotFoundError as error:
            gone[ref] = str(error)
    picked = reader.context(None, found, sys.maxsize, format=format)
    try:
        context = reader.context(question, found, budget, format=format)
    except BudgetError:
        context = None
    return Meter(picked.passages, picked.tokens if found else 0, gone, context, tuple(notes))
