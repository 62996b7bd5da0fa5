"""Named sets of picks, on the shelf or in docshelf.toml, that follow their sections as the docs change."""

import builtins
import logging
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol, TypeVar

from docshelf.errors import DocshelfError, NotFoundError, SourceError
from docshelf.retrieval.catalog import Catalog, listing
from docshelf.retrieval.following import Follower
from docshelf.retrieval.project_picks import ProjectPicks
from docshelf.retrieval.signature import Signature
from docshelf.settings import QUESTION_LENGTH
from docshelf.store.database import Database
from docshelf.store.libraries import LibraryRow
from docshelf.store.picks import PicksRow, PicksTable
from docshelf.text import encodable
from docshelf.types import Libraries, Passage

T = TypeVar("T")
_NAME = re.compile(r"\w(?:[\w. -]{0,98}\w)?")
_log = logging.getLogger("docshelf")


@dataclass(frozen=True, slots=True)
class SavedPicks:
    name: str
    refs: tuple[str, ...]  # where its sections are today
    question: str | None
    project: bool  # kept in docshelf.toml
    gone: tuple[str, ...] = ()  # the saved refs whose sections cannot be found
    needs: tuple[str, ...] = ()  # the libraries of those, where they are not on the shelf
    notes: tuple[str, ...] = ()  # a sentence for each section that has moved or gone


class Views(Protocol):
    def labels(self, library: Libraries) -> list[str]: ...

    def view(self, job: Callable[[Catalog], T]) -> T: ...

    def fresh(self, job: Callable[[Catalog, Callable[[Passage], Passage]], T]) -> T: ...


class Picks:
    def __init__(self, database: Database, views: Views) -> None:
        self._table = PicksTable(database)
        self._project = ProjectPicks()
        self._views = views

    def save(
        self,
        name: str,
        refs: str | Sequence[str],
        question: str | None = None,
        library: Libraries = None,
        project: bool = False,
    ) -> SavedPicks:
        """Make or replace a set. With no question given, it keeps the one that it has."""
        name, refs = name.removeprefix("@"), [refs] if isinstance(refs, str) else refs
        if not _NAME.fullmatch(name):
            raise DocshelfError(
                f"{name[:100]!r} cannot name picks. "
                "Use up to 100 letters and digits, with . _ - or spaces between."
            )
        if not refs:
            raise DocshelfError("There is nothing to save. Give at least one ref.")
        QUESTION_LENGTH.check(len(question or ""), "The question")
        labels, old = self._views.labels(library), self._rows().get(name.casefold())
        if old and old.project and not project:
            raise DocshelfError(
                f"@{old.name} is kept in docshelf.toml. Pass --project to change it, or choose another name."
            )
        wanted = self.expand(refs, mending=name)
        sections = self._views.view(lambda catalog: dict(self._sign(catalog, ref, labels) for ref in wanted))
        question = old.question if old and question is None else encodable(question or "").strip()
        row = PicksRow(old.name if old else name, question, sections, project)
        (self._project if project else self._table).save(row)
        return SavedPicks(row.name, tuple(sections), question or None, project)

    def get(self, name: str) -> SavedPicks:
        """A set as it is today. Local files that hold its sections are read again if they were edited."""
        row = self._row(name)

        def job(catalog: Catalog, watch: Callable[[Passage], Passage]) -> SavedPicks:
            saved = self._follow(catalog, row)
            for ref in saved.refs:
                watch(catalog.passage(ref))
            return saved

        return self._views.fresh(job)

    def list(self) -> list[SavedPicks]:
        """The project's sets and the shelf's, by name. The project's hides one of the same name."""
        rows = [row for _, row in sorted(self._rows().items())]
        return self._views.view(lambda catalog: [self._follow(catalog, row) for row in rows])

    def remove(self, name: str) -> SavedPicks:
        row = self._row(name)
        (self._project if row.project else self._table).remove(row.name)
        return SavedPicks(row.name, tuple(row.sections), row.question or None, row.project)

    def expand(self, refs: Sequence[str], mending: str = "") -> builtins.list[str]:
        """The refs, with each @NAME replaced. A gone section is an error, except in the set being mended."""
        expanded = []
        for ref in refs:
            if not ref.startswith("@") or self._is_heading(ref):
                expanded.append(ref)
                continue
            saved = self.get(ref)
            mended = saved.name.casefold() == mending.casefold()
            # A section is not given up only because its library has yet to be added.
            if saved.gone and (saved.needs or not saved.refs or not mended):
                raise NotFoundError(" ".join([*saved.notes, _remedy(saved)]))
            if saved.notes:
                _log.warning(" ".join(saved.notes if mended else [*saved.notes, _remedy(saved)]))
            expanded += saved.refs
        return expanded

    def _is_heading(self, text: str) -> bool:
        """Such as a decorator's, "@property"."""
        if text[1:].casefold() not in self._rows():
            with suppress(NotFoundError):
                return bool(self._views.view(lambda catalog: catalog.section(text)))
        return False

    def _rows(self) -> dict[str, PicksRow]:
        return {row.name.casefold(): row for row in (*self._table.all(), *self._project.all())}

    def _row(self, name: str) -> PicksRow:
        rows = self._rows()
        if row := rows.get(name.removeprefix("@").casefold()):
            return row
        known = f"There are: {listing([each.name for each in rows.values()])}. " if rows else ""
        raise NotFoundError(
            f"No saved picks are called {name[:100]!r}. {known}"
            "Save some with `docshelf picks save NAME REF...`."
        )

    def _sign(self, catalog: Catalog, ref: str, labels: Sequence[str]) -> tuple[str, str]:
        ref = catalog.section(ref, labels).ref
        return ref, str(Follower(catalog, self._table, catalog.library(ref.partition("/")[0])).sign(ref))

    def _follow(self, catalog: Catalog, row: PicksRow) -> SavedPicks:
        refs, gone, needs, notes = [], [], [], []
        for ref, signature in row.sections.items():
            label, _, place = ref.partition("/")
            library = catalog.find(label) or catalog.find(label.partition("@")[0])
            try:
                if library and signature:
                    now = self._locate(catalog, library, ref, signature)
                    # A label loses its version once that is the current one, which is no move.
                    if now.partition("/")[2] != place or not catalog.find(label):
                        notes.append(f"{ref} is now {now}.")
                else:
                    now = catalog.section(ref).ref
                refs.append(now)
            except NotFoundError as error:
                gone.append(ref)
                if place and not library:
                    needs.append(label)
                    notes.append(f"{ref} needs the library {label}, which is not on the shelf.")
                else:
                    notes.append(str(error))
        return SavedPicks(
            row.name,
            tuple(dict.fromkeys(refs)),
            row.question or None,
            row.project,
            tuple(gone),
            tuple(dict.fromkeys(needs)),
            tuple(f"In @{row.name}: {note}" for note in notes),
        )

    def _locate(self, catalog: Catalog, library: LibraryRow, ref: str, signature: str) -> str:
        if not (saved := Signature.parse(signature)):
            raise SourceError(f"The signature of {ref} in docshelf.toml is damaged. Delete that line.")
        if not (now := Follower(catalog, self._table, library).follow(ref, saved)):
            raise NotFoundError(f"{ref} is gone from the docs.")
        return now


def _remedy(saved: SavedPicks) -> str:
    if saved.needs:
        return "Add it with `docshelf sync` or `docshelf add`."
    if not saved.refs:
        return "Pick again."
    command = ["docshelf", "picks", "save", saved.name, f"@{saved.name}", *["--project"] * saved.project]
    return f"`{shlex.join(command)}` keeps {'the rest' if saved.gone else 'the new places'}."
