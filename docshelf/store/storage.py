"""The parts of a shelf's folder. Nothing is created before the first write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docshelf.store.catalog import Catalog
from docshelf.store.generations import Generations
from docshelf.store.libraries import LibraryRow, LibraryTables
from docshelf.store.schema import shelf_database
from docshelf.store.vectors import VectorCache


class Storage:
    def __init__(self, home: Path, read_only: bool = False) -> None:
        self.database = shelf_database(home)
        self.vectors = VectorCache(home)
        self.database.is_read_only = self.vectors.database.is_read_only = read_only
        self.generations = Generations(home)

    @contextmanager
    def reading(self) -> Iterator[LibraryTables]:
        with self.database.reading() as connection:
            yield LibraryTables(connection)

    @contextmanager
    def writing(self) -> Iterator[LibraryTables]:
        with self.database.writing() as connection:
            yield LibraryTables(connection)

    @contextmanager
    def catalog(self) -> Iterator[Catalog]:
        with self.reading() as store:
            yield Catalog(store, self.generations)

    def libraries(self) -> list[LibraryRow]:
        with self.reading() as store:
            return store.all()

    def close(self) -> None:
        self.database.close()
        self.vectors.database.close()
