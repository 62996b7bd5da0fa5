"""`shelf.picks`: saving, listing and removing sets of picks."""

import re
from collections.abc import Sequence

from docshelf.advice import Advice, Do
from docshelf.errors import DocshelfError
from docshelf.picks.relocation import SectionFinder
from docshelf.picks.saved_sets import SavedPicks, SavedSets, expand
from docshelf.project.environment import project_root
from docshelf.project.manifest import MANIFEST, edit_manifest, find_manifest
from docshelf.reading.snapshots import Snapshots
from docshelf.refs import Ref
from docshelf.settings import QUESTION_LENGTH
from docshelf.store.storage import Storage
from docshelf.text import encodable, several
from docshelf.types import Libraries, PickSet

_NAME = re.compile(r"\w(?:[\w. -]{0,98}\w)?")


class Picks:
    def __init__(self, storage: Storage, snapshots: Snapshots) -> None:
        self._storage = storage
        self._snapshots = snapshots

    def save(
        self,
        name: str,
        refs: str | Sequence[str],
        question: str | None = None,
        library: Libraries = None,
        project: bool = False,
    ) -> SavedPicks:
        """Make or replace a set. With no question given, it keeps the one that it has."""
        name, refs = name.removeprefix("@"), several(refs)
        if not _NAME.fullmatch(name):
            raise DocshelfError(
                f"{name[:100]!r} cannot name picks. "
                "Use up to 100 letters and digits, with . _ - or spaces between."
            )
        if not refs:
            raise DocshelfError("There is nothing to save. Give at least one ref.")
        QUESTION_LENGTH.check(len(question or ""), "The question")
        with self._snapshots.reader(library, refs) as reader:
            old = SavedSets(reader.catalog).by_name.get(name.casefold())
            if old and old.project and not project:
                raise DocshelfError(
                    f"@{old.name} is kept in docshelf.toml.",
                    Advice(Do.RENAME_PICKS, "Pass --project to change it, or choose another name."),
                )
            found = [Ref.parse(reader.section(ref).ref) for ref in expand(reader.catalog, refs, mending=name)]
            sections = {
                str(ref): str(SectionFinder(reader.catalog, reader.catalog.library(ref.label)).sign(ref))
                for ref in found
            }
        question = old.question if old and question is None else encodable(question or "").strip()
        self._write(PickSet(old.name if old else name, question, sections, project))
        return SavedPicks(old.name if old else name, tuple(sections), question or None, project)

    def get(self, name: str) -> SavedPicks:
        with self._snapshots.reader() as reader:
            return SavedSets(reader.catalog).get(name)

    def list(self) -> list[SavedPicks]:
        """The project's sets and the shelf's, by name."""
        with self._snapshots.reader() as reader:
            return SavedSets(reader.catalog).all()

    def remove(self, name: str) -> SavedPicks:
        with self._storage.catalog() as catalog:
            old = SavedSets(catalog).stored(name)
        if old.project and (manifest := find_manifest()):
            edit_manifest(manifest, "picks", {old.name: None})
        else:
            with self._storage.writing() as store:
                store.picks.remove(old.name)
        return SavedPicks(old.name, tuple(old.sections), old.question or None, old.project)

    def _write(self, picks: PickSet) -> None:
        if picks.project:
            from docshelf.project.manifest_entries import share_picks

            share_picks(find_manifest() or project_root() / MANIFEST, picks)
        else:
            with self._storage.writing() as store:
                store.picks.save(picks)
