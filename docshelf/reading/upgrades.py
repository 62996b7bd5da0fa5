"""What changed between two versions. Every question passes through here, so little is loaded at first."""

import logging
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from docshelf.advice import Notice
from docshelf.errors import DocshelfError
from docshelf.reading.first_use import FirstUse
from docshelf.store.catalog import Catalog
from docshelf.store.storage import Storage

if TYPE_CHECKING:
    from docshelf.changes.report import Changes
    from docshelf.retrieval.context.direct_answer import DirectAnswer

_TWO_NUMBERS = re.compile(
    r"\d[\w.`*-]{0,20}\s*(?:to|up to|and|vs\.?|-+>|=>|→)\s*(?:\S{1,100}\s+){0,2}\S{0,100}?\d", re.I
)
_ONE_NUMBER = re.compile(r"(?:since|(?:migrat|upgrad).{1,60} to)\s+(?:\S{1,100}\s+){0,2}v?\d", re.I)
_LONGEST_QUESTION = 400  # characters. A longer text is a report or a program, which is better searched.


def changes(
    storage: Storage,
    first_use: FirstUse,
    library: str,
    since: str,
    until: str | None,
    used: bool,
    budget: int,
) -> "Changes":
    from docshelf.changes.telling import as_changes
    from docshelf.changes.upgrade import Upgrade
    from docshelf.reading.two_versions import TwoVersions

    wanted = TwoVersions.given(storage, first_use, library, since, until)
    wanted.fetch(storage, first_use)
    with storage.catalog() as catalog:
        return as_changes(Upgrade(catalog, wanted.on(catalog), used), budget, wanted.notes)


def get_versions_asked(storage: Storage, first_use: FirstUse, question: str, labels: Sequence[str]) -> None:
    """Add the versions that a question about an upgrade names."""
    if not _may_ask(question):
        return
    from docshelf.reading.two_versions import TwoVersions

    try:
        with storage.catalog() as catalog:
            wanted = TwoVersions.asked(catalog, question, labels)
        if wanted and first_use.is_due(wanted.name, pair := f"{wanted.since} {wanted.until}"):
            wanted.fetch(storage, first_use)
            for error in wanted.failures.values():
                first_use.note_try(wanted.name, pair)
                logging.getLogger("docshelf").warning(str(error))
    except DocshelfError as error:
        logging.getLogger("docshelf").warning(Notice("Could not get the versions in the question.", error))


def look_up_upgrade(
    question: str, catalog: Catalog, labels: Sequence[str], budget: int
) -> "DirectAnswer | None":
    if not _may_ask(question):
        return None
    from docshelf.reading.two_versions import TwoVersions

    if not (wanted := TwoVersions.asked(catalog, question, labels)):
        return None
    from docshelf.changes.telling import as_lookup
    from docshelf.changes.upgrade import Upgrade
    from docshelf.changes.uses.project_code import code_words

    try:
        versions = wanted.on(catalog)
    except DocshelfError:
        return None
    return as_lookup(Upgrade(catalog, versions, asked_about=code_words(question)), budget, wanted.notes)


def _may_ask(question: str) -> bool:
    return len(question) <= _LONGEST_QUESTION and bool(
        _TWO_NUMBERS.search(question) or _ONE_NUMBER.search(question)
    )
