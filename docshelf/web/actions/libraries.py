"""Adding, refreshing and removing libraries, and telling what changed between two versions."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from docshelf.serving import Access
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.types import Library, Progress
from docshelf.web.actions.fields import Budget
from docshelf.web.changes_html import changes_html
from docshelf.web.replies import Json, Report, StreamedAction


class LibraryActions:
    def __init__(self, shelf: Shelf, access: Access) -> None:
        self._shelf, self._access = shelf, access

    def libraries(self) -> list[Json]:
        return [{"library": each, "details": details} for each, details in self._shelf.inventory()]

    def add(
        self,
        source: str,
        name: str | None = None,
        embed: bool = True,
        follow: bool | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        embedder: str | None = None,
        force: bool = False,
    ) -> StreamedAction:
        options: dict[str, Any] = {
            "follow": follow,
            "include": include,
            "exclude": exclude,
            "embedder": embedder,
            "force": force,
        }
        self._access.check_add(source, name, embed, **options)
        return lambda report: self._shelf.add(source, name, embed, progress=_steps_to(report), **options)

    def refresh(self, library: str, force: bool = False) -> StreamedAction:
        self._access.check_write()
        self._access.check_refresh(found := self._shelf.library(library), force)
        return lambda report: self._shelf.refresh(found.label, force=force, progress=_steps_to(report))

    def embed(self, library: str) -> StreamedAction:
        self._access.check_write()
        return lambda report: self._shelf.embed(library, progress=_steps_to(report))

    def remove(self, library: str) -> Library:
        self._access.check_remove()
        return self._shelf.remove(library)

    def changes(
        self,
        library: str,
        since: str,
        until: str | None = None,
        used: bool = False,
        budget: Budget = DEFAULT_BUDGET,
    ) -> StreamedAction:
        if used:
            self._access.check_project()
        # The owner's page adds nothing on first use, but the versions to compare have to be fetched.
        is_owner = not (self._access.is_remote or self._access.is_read_only)

        def job(report: Report) -> Json:
            with (
                Shelf(self._shelf.location, progress=_steps_to(report))
                if is_owner
                else nullcontext(self._shelf)
            ) as shelf:
                changes = shelf.changes(library, since, until, used, budget)
            return {"changes": changes, "html": changes_html(changes)}

        return job


def _steps_to(report: Report) -> Progress:
    return lambda step: report(lambda: step)
