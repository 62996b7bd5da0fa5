"""The parts of a shelf, in a folder or in a team's database. Nothing is created before the first write."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from docshelf.advice import Advice, Do
from docshelf.store import schema
from docshelf.store.catalog import Catalog
from docshelf.store.chats import SavedChats
from docshelf.store.database import DamagedDatabaseError, Database
from docshelf.store.generations import Generations
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow
from docshelf.store.locations import Location
from docshelf.store.sqlite import SqliteDatabase
from docshelf.store.vectors import VectorCache

# A vector takes just over half of SQLite's usual page, and the rest would stay empty. It fills small ones.
_VECTOR_PAGE_SIZE = 1024


class _Reuse(threading.local):
    is_on = False
    spare: tuple[Catalog, ExitStack] | None = None  # still open, and in nobody's hands


class Storage:
    def __init__(self, location: Location, read_only: bool = False) -> None:
        self.location = location
        self.is_shared = not isinstance(location, Path)  # among machines
        self.folder = location if isinstance(location, Path) else location.own_folder
        remedy = "Restore it from a backup, or move it aside and add your libraries again."
        file = SqliteDatabase(self.folder / "shelf.db", schema.SHELF_FILE, remedy, self.folder, read_only)
        self.chats = SavedChats(file)
        self._reuse = _Reuse()
        self._vectors_file: SqliteDatabase | None = None
        self.database: Database = file
        if isinstance(location, Path):
            self.generations = Generations(location)
            self._vectors_file = SqliteDatabase(
                location / "vectors.db",
                schema.VECTORS_FILE,
                Advice(Do.REPAIR, "Replace it with `docshelf check`."),
                self.generations.folder,
                read_only,
                _VECTOR_PAGE_SIZE,
            )
            self.vectors = VectorCache(self._vectors_file)
        else:
            from docshelf.store.postgres.database import PostgresDatabase
            from docshelf.store.postgres.index_files import SharedGenerations
            from docshelf.store.postgres.vectors import SharedVectors

            self.database = database = PostgresDatabase(location, schema.TEAM_DATABASE, read_only)
            self.generations = SharedGenerations(database)
            self.vectors = SharedVectors(database)
        self._databases = {file, self.database, self._vectors_file or file}

    @contextmanager
    def reading(self) -> Iterator[LibraryTables]:
        self._end_reuse()
        with self.database.reading() as transaction:
            yield LibraryTables(transaction)

    @contextmanager
    def writing(self) -> Iterator[LibraryTables]:
        self._end_reuse()
        with self.database.writing() as transaction:
            yield LibraryTables(transaction)

    @contextmanager
    def catalog(self) -> Iterator[Catalog]:
        reuse = self._reuse
        spare, reuse.spare = reuse.spare, None
        with spare[1] if spare else ExitStack() as stack:
            if spare:
                catalog = spare[0]
            else:
                transaction = stack.enter_context(self.database.reading())
                catalog = Catalog(LibraryTables(transaction), self.generations)
            yield catalog
            if reuse.is_on and not reuse.spare:
                reuse.spare = catalog, stack.pop_all()

    @contextmanager
    def reusing_catalog(self) -> Iterator[None]:
        """This thread's catalogs are one and the same, until it reads or writes in any other way.

        The checks before a read usually find nothing to do, and then cost no snapshot of their own.
        """
        self._reuse.is_on = True
        try:
            yield
        finally:
            self._end_reuse()

    def libraries(self) -> list[LibraryRow]:
        with self.reading() as store:
            return list(store.holdings().rows)

    def discard_damaged_vectors(self) -> bool:
        """Says whether there were any. A team's database looks after its own files."""
        if self._vectors_file:
            try:
                self._vectors_file.verify()
            except DamagedDatabaseError:
                self.database.require_writable()
                self._vectors_file.discard()
                return True
        return False

    def close(self) -> None:
        for database in self._databases:
            database.close()

    def _end_reuse(self) -> None:
        reuse = self._reuse
        spare, reuse.spare, reuse.is_on = reuse.spare, None, False
        if spare:
            spare[1].close()
