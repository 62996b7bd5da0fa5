"""An index for a library on a read-only shelf whose own is damaged, or from another release of docshelf."""

from copy import copy
from pathlib import Path
from shutil import rmtree
from tempfile import gettempdir, mkdtemp
from weakref import finalize

from docshelf.store.disk import disk_errors
from docshelf.store.generations import Generations
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import no_progress
from docshelf.update.indexing import embed_passages, write_keywords


def build_stand_in(storage: Storage, library: LibraryRow) -> Generations:
    """In a temporary folder, from the stored pages and vectors. It is deleted once nothing uses it."""
    with disk_errors(Path(gettempdir())):
        files = Generations(Path(mkdtemp(prefix="docshelf-")))
        finalize(files, rmtree, files.folder.parent, ignore_errors=True)
        files.folder.mkdir()
    elsewhere = copy(storage)
    elsewhere.generations = files
    with storage.reading() as store:
        paths = store.paths(library)
    write_keywords(elsewhere, library, library, paths, {})
    if library.embed:
        embed_passages(elsewhere, library, no_progress, at_most=0)
    return files
