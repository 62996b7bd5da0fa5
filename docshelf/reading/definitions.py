"""Answering a question that is one name with its definition."""

from collections.abc import Callable, Mapping

from docshelf.retrieval.context.lookup import Lookup
from docshelf.retrieval.search.matches import Matches
from docshelf.retrieval.search.query import Searchable
from docshelf.store.catalog import Catalog


def look_up_name(
    question: str, catalog: Catalog, indexes: Mapping[str, Searchable], search: Callable[[str], Matches]
) -> Lookup | None:
    return None
