"""What the page can ask for. Each action's parameters are the fields of its request."""

from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict, validate_call

from docshelf.assistant.providers import provider_for
from docshelf.serving import Access
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.web.actions.asking import AskingActions
from docshelf.web.actions.chats import ChatActions
from docshelf.web.actions.contexts import ContextActions
from docshelf.web.actions.libraries import LibraryActions
from docshelf.web.actions.reading import ReadingActions
from docshelf.web.actions.saved_picks import PickActions
from docshelf.web.actions.shelf_state import shelf_state
from docshelf.web.replies import Json

_OWNERS_ACCESS = Access()


class Actions:
    def __init__(self, shelf: Shelf, model: str | None, access: Access = _OWNERS_ACCESS) -> None:
        provider_for(model)  # a spec that names no model is refused now, not at the first question
        self._shelf, self._model, self._access = shelf, model, access
        self._chats = ChatActions(shelf, model, access)

    def by_name(self) -> dict[str, Callable[..., Any]]:
        """One that returns a StreamedAction is streamed."""
        reading, contexts = ReadingActions(self._shelf), ContextActions(self._shelf)
        asking, chats = AskingActions(self._shelf, self._model), self._chats
        libraries, picks = LibraryActions(self._shelf, self._access), PickActions(self._shelf, self._access)
        actions: list[Callable[..., Any]] = [
            self.overview,
            *(reading.pages, reading.find_pages, reading.sections, reading.read),
            *(contexts.search, contexts.context, contexts.meter),
            *(asking.compare, asking.ask),
            *(chats.chat, chats.chats, chats.open_chat),
            *(libraries.libraries, libraries.add, libraries.refresh, libraries.embed, libraries.remove),
            libraries.changes,
            *(picks.save_picks, picks.load_picks, picks.remove_picks),
        ]
        checked = validate_call(config=ConfigDict(strict=True))
        return {action.__name__: checked(action) for action in actions}

    def overview(self) -> Json:
        saved = self._shelf.picks.list()  # first, since it refreshes the libraries whose files were edited
        libraries = self._shelf.libraries()
        return {
            "libraries": libraries,
            "shelf_state": shelf_state(libraries),
            "saved": saved,
            "budget": DEFAULT_BUDGET,
            "has_model": not provider_for(self._model).obstacle(),
            "access": self._access,
            "keeps_chats": self._chats.are_kept,
        }
