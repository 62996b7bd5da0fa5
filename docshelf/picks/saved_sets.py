"""Named sets of picks, on the shelf or in docshelf.toml, as they stand in one state of the shelf."""

import logging
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import NotFoundError, SourceError
from docshelf.picks.relocation import SectionFinder
from docshelf.picks.signature import Signature
from docshelf.project.manifest import find_manifest
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.text import listing
from docshelf.types import PickSet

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


def _remedy(saved: SavedPicks) -> Advice | str:
    if saved.needs:
        return Advice(Do.ADD_MISSING, "Add it with `docshelf sync` or `docshelf add`.")
    if not saved.refs:
        return "Pick again."
    command = ["docshelf", "picks", "save", saved.name, f"@{saved.name}", *["--project"] * saved.project]
    text = f"`{shlex.join(command)}` keeps {'the rest' if saved.gone else 'the new places'}."
    return Advice(Do.SAVE_PICKS_AGAIN, text, name=saved.name)


class SavedSets:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        shared: list[PickSet] = []
        if manifest := find_manifest():
            from docshelf.project.manifest_entries import shared_picks

            shared = shared_picks(manifest)
        # The project's set hides one of the same name on the shelf.
        self.by_name = {each.name.casefold(): each for each in (*catalog.store.picks.all(), *shared)}

    def stored(self, name: str) -> PickSet:
        if found := self.by_name.get(name.removeprefix("@").casefold()):
            return found
        known = (
            f"There are: {listing([each.name for each in self.by_name.values()])}." if self.by_name else ""
        )
        raise NotFoundError(
            f"No saved picks are called {name[:100]!r}.",
            known,
            Advice(Do.SAVE_PICKS, "Save some with `docshelf picks save NAME REF...`."),
        )

    def all(self) -> list[SavedPicks]:
        return [self.get(f"@{name}") for name in sorted(self.by_name)]

    def get(self, name: str) -> SavedPicks:
        """A set with its sections where they are today."""
        catalog, stored = self._catalog, self.stored(name)
        refs, gone, needs, notes = [], [], [], []
        for text, signature in stored.sections.items():
            ref = Ref.parse(text)
            # A label loses its version once that is the current one, which is no move.
            library = catalog.find(ref.label) or catalog.find(ref.label.partition("@")[0])
            try:
                if library and signature:
                    now = self._relocate(library, ref, signature)
                    refs.append(str(now))
                    if now._replace(label=ref.label) != ref or not catalog.find(ref.label):
                        notes.append(f"{ref} is now {now}.")
                else:
                    refs.append(catalog.section(text).ref)
            except NotFoundError as error:
                gone.append(text)
                if ref.path and not library:
                    needs.append(ref.label)
                    notes.append(f"{text} needs the library {ref.label}, which is not on the shelf.")
                else:
                    notes.append(str(error))
        return SavedPicks(
            stored.name,
            tuple(dict.fromkeys(refs)),
            stored.question or None,
            stored.project,
            tuple(gone),
            tuple(dict.fromkeys(needs)),
            tuple(Notice(f"In @{stored.name}:", note) for note in notes),
        )

    def is_meant(self, ref: str) -> bool:
        """Whether the text means a set, and not a heading such as a decorator's, "@property"."""
        if ref.startswith("@") and ref[1:].casefold() not in self.by_name:
            with suppress(NotFoundError):
                return not self._catalog.section(ref)
        return ref.startswith("@")

    def _relocate(self, library: LibraryRow, ref: Ref, signature: str) -> Ref:
        if not (saved := Signature.parse(signature)):
            raise SourceError(f"The signature of {ref} in docshelf.toml is damaged. Delete that line.")
        if not (now := SectionFinder(self._catalog, library).find(ref, saved)):
            raise NotFoundError(f"{ref} is gone from the docs.")
        return now


def expand(catalog: Catalog, refs: Sequence[str], mending: str = "") -> list[str]:
    """The refs, with each @NAME replaced. A gone section is an error, except in the set being mended."""
    sets = SavedSets(catalog) if any(ref.startswith("@") for ref in refs) else None
    expanded = []
    for ref in refs:
        if not sets or not sets.is_meant(ref):
            expanded.append(ref)
            continue
        saved = sets.get(ref)
        mended = saved.name.casefold() == mending.casefold()
        # A section is not given up only because its library has yet to be added.
        if saved.gone and (saved.needs or not saved.refs or not mended):
            raise NotFoundError(*saved.notes, _remedy(saved))
        if saved.notes:
            _log.warning(Notice(*saved.notes, "" if mended else _remedy(saved)))
        expanded += saved.refs
    return expanded
