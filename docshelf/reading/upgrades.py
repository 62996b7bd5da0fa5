"""Getting the two versions of an upgrade, and telling what changed between them."""

from collections.abc import Sequence

from docshelf.changes.report import Changes
from docshelf.reading.first_use import FirstUse
from docshelf.retrieval.context.lookup import Lookup
from docshelf.store.catalog import Catalog
from docshelf.store.storage import Storage


def changes(
    storage: Storage,
    first_use: FirstUse,
    library: str,
    since: str,
    until: str | None,
    used: bool,
    budget: int,
) -> Changes:
    raise NotImplementedError


def get_versions_asked(storage: Storage, first_use: FirstUse, question: str, labels: Sequence[str]) -> None:
    """Add the versions that a question about an upgrade names."""


def look_up_upgrade(question: str, catalog: Catalog, labels: Sequence[str], budget: int) -> Lookup | None:
    return None
