"""Finding and downloading the packages that are next in turn, while another is parsed or embedded.

Nothing here writes to the shelf or takes a lock. An add does for itself whatever was not done for it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.ingest.origin import Lookup
from docshelf.ingest.source import Source
from docshelf.ingest.sources import open_source
from docshelf.types import Progress, SourceOptions, Step


class SourceRequest(NamedTuple):
    spec: str
    options: SourceOptions
    lookup: Lookup


class EarlySource:
    def __init__(
        self, request: SourceRequest, is_needed: Callable[[Source], bool], progress: Progress
    ) -> None:
        """Starts at once. `is_needed` says whether the source's files will be read."""
        self.request = request
        self._progress = progress
        self._thread = threading.Thread(target=self._fetch, args=(is_needed,), daemon=True)
        self._source: Future[Source] = Future()
        self._latest: Step | None = None
        self._is_abandoned = False
        self._thread.start()

    def source(self) -> Source:
        """Raises what opening it raised. Progress is reported by the thread that waits here."""
        while not self._source.done():
            if step := self._latest:
                self._progress(step)
            self._thread.join(0.1)
        return self._source.result()

    def abandon(self) -> None:
        self._is_abandoned = True

    def _fetch(self, is_needed: Callable[[Source], bool]) -> None:
        spec, options, lookup = self.request
        try:
            source = open_source(spec, options, self._report, lookup)
            with suppress(DocshelfError):  # reading its pages tries again, and knows how to explain
                if not self._is_abandoned and is_needed(source):
                    source.download()
            self._source.set_result(source)
        except BaseException as error:
            self._source.set_exception(error)

    def _report(self, step: Step) -> None:
        if threading.current_thread() is not self._thread:
            self._progress(step)
        elif self._is_abandoned:
            raise DocshelfError("It is no longer wanted.")
        self._latest = step
