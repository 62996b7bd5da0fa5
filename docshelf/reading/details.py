"""What is worth knowing of a library, but costs too much for every listing."""

from docshelf.reading.missing_guides import holds_only
from docshelf.refs import Ref
from docshelf.retrieval.index.recipes import model_of
from docshelf.settings import DEFAULT_EMBEDDER
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.types import LibraryDetails


def details_of(catalog: Catalog, library: LibraryRow) -> LibraryDetails:
    model = model_of(library.embedder)
    embedder = "" if model == DEFAULT_EMBEDDER else model
    holds = catalog.store.remembered(("holds only", library), lambda: holds_only(catalog.store, library))
    return LibraryDetails(library.source_options, embedder, holds)


def page_titles(catalog: Catalog, label: str) -> dict[str, str]:
    """The title that a page's source gave it, or else its first heading."""
    label = catalog.label(library := catalog.library(label))
    given, titles = catalog.store.titles(library), dict[str, str]()
    for row in catalog.store.sections(library):
        if not titles.get(row.path):
            titles[row.path] = given[row.path] or "".join(row.node.headings[:1])
    return {str(Ref(label, path)): title for path, title in titles.items()}
