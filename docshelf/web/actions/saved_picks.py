"""Saving, loading and removing sets of picks."""

from docshelf.picks.saved_sets import SavedPicks
from docshelf.serving import Access
from docshelf.shelf import Shelf
from docshelf.web.actions.contexts import measured
from docshelf.web.actions.fields import Refs
from docshelf.web.replies import Json


class PickActions:
    def __init__(self, shelf: Shelf, access: Access) -> None:
        self._shelf, self._access = shelf, access

    def save_picks(self, name: str, picks: Refs, question: str | None = None) -> SavedPicks:
        self._access.check_write()
        return self._shelf.picks.save(name, picks, question)

    def load_picks(self, name: str) -> Json:
        saved = self._shelf.picks.get(name)
        picks = self._shelf.meter(picks=saved.refs).picks if saved.refs else ()
        return {"picks": list(map(measured, picks)), "notes": saved.notes}

    def remove_picks(self, name: str) -> SavedPicks:
        self._access.check_write()
        return self._shelf.picks.remove(name)
