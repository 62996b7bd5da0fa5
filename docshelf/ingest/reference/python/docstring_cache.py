"""The docstrings of one reference as Markdown: each made once, and by a worker while modules are parsed."""

from collections.abc import Iterator
from typing import Any

from docshelf.ingest.formats import load_format
from docshelf.ingest.formats.conversion import Conversion, Titles
from docshelf.ingest.reference.python import docstrings
from docshelf.ingest.reference.python.visibility import is_public
from docshelf.ingest.workers import JOB_SECONDS, WorkerJob

_CHARACTERS_A_SECOND = 1.5e6


class DocstringCache:
    def __init__(self, titles: Titles) -> None:
        self._titles = titles
        self._rendered: dict[tuple[str, str], str] = {}  # by text, and the class that it describes
        self._seen: set[Any] = set()
        self._batch: dict[str, None] = {}
        self._seconds = 0.0
        self._jobs: dict[str, WorkerJob[dict[str, str]]] = {}

    def expect(self, obj: Any) -> None:
        """Those of a griffe object and its public members will probably be asked for."""
        for text in self._texts(obj):
            if text not in self._jobs and text not in self._batch and docstrings.is_slow(text):
                self._batch[text] = None
                self._seconds += len(text) / _CHARACTERS_A_SECOND
            if self._seconds >= JOB_SECONDS:
                job = WorkerJob(_render_all, self._titles, list(self._batch), self._seconds)
                self._jobs |= dict.fromkeys(self._batch, job)
                self._batch, self._seconds = {}, 0.0

    def render(self, text: str, conversion: Conversion) -> str:
        if (key := (text, conversion.owner)) not in self._rendered:
            job = None if conversion.owner else self._jobs.get(text)
            found = job.taken() if job else None
            self._rendered[key] = found[text] if found else _render(self._titles, *key)
        return self._rendered[key]

    def _texts(self, obj: Any) -> Iterator[str]:
        """Not a class's own, which depends on the name that it will be listed under."""
        if obj.is_alias or obj in self._seen:
            return
        self._seen.add(obj)
        if obj.docstring and not obj.is_class:
            yield obj.docstring.value
        for name, member in obj.members.items():
            if is_public(name):
                yield from self._texts(member)


def _render_all(titles: Titles, texts: list[str]) -> dict[str, str]:
    return {text: _render(titles, text, "") for text in texts}


def _render(titles: Titles, text: str, owner: str) -> str:
    """All pages of a reference lie in one folder, so their links are alike."""
    return docstrings.render(text, Conversion("api/-.md", load_format, titles=titles, level=2, owner=owner))
