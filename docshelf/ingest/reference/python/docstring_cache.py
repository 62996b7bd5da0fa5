"""The docstrings of one reference as Markdown: each made once, and by a worker while modules are parsed."""

from typing import Any

from docshelf.ingest.formats import load_format
from docshelf.ingest.formats.conversion import Conversion, Titles
from docshelf.ingest.reference.python import docstrings
from docshelf.ingest.reference.python.visibility import is_public
from docshelf.ingest.workers import JOB_SECONDS, WorkerJob

_CHARACTERS_A_SECOND = 1.5e6
_Key = tuple[str, str]  # a text, and the name of the class that it describes, if any


class DocstringCache:
    def __init__(self, titles: Titles) -> None:
        self._titles = titles
        self._rendered: dict[_Key, str] = {}
        self._seen: set[Any] = set()
        self._batch: dict[_Key, None] = {}
        self._seconds = 0.0
        self._jobs: dict[_Key, WorkerJob[dict[_Key, str]]] = {}

    def expect(self, obj: Any, name: str = "") -> None:
        """Those of a griffe object and its public members will probably be asked for.

        A class's own depends on the name that it is listed under, so it waits until that is known.
        """
        if obj.is_alias:
            return
        if obj.docstring and (name or not obj.is_class):
            self._offer((obj.docstring.value, name if obj.is_class else ""))
        if obj not in self._seen:
            self._seen.add(obj)
            for key in filter(is_public, obj.members):
                self.expect(obj.members[key])

    def render(self, text: str, conversion: Conversion) -> str:
        if (key := (text, conversion.owner)) not in self._rendered:
            found = self._jobs[key].taken() if key in self._jobs else None
            self._rendered[key] = found[key] if found else _render(self._titles, *key)
        return self._rendered[key]

    def _offer(self, key: _Key) -> None:
        if key not in self._jobs and key not in self._batch and docstrings.is_slow(key[0]):
            self._batch[key] = None
            self._seconds += len(key[0]) / _CHARACTERS_A_SECOND
        if self._seconds >= JOB_SECONDS:
            job = WorkerJob(_render_all, self._titles, list(self._batch), self._seconds)
            self._jobs |= dict.fromkeys(self._batch, job)
            self._batch, self._seconds = {}, 0.0


def _render_all(titles: Titles, keys: list[_Key]) -> dict[_Key, str]:
    return {key: _render(titles, *key) for key in keys}


def _render(titles: Titles, text: str, owner: str) -> str:
    """All pages of a reference lie in one folder, so their links are alike."""
    return docstrings.render(text, Conversion("api/-.md", load_format, titles=titles, level=2, owner=owner))
