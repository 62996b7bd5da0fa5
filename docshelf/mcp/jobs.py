"""Work on the synchronous shelf, in threads that go on when the call that started them has returned."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from docshelf.errors import DocshelfError
from docshelf.project.working_folder import chosen_folder, working_in
from docshelf.serving import Stopped, collect_notes
from docshelf.types import Progress, Step

T = TypeVar("T")
_STOP_SECONDS = 2
_current: ContextVar["Job[Any]"] = ContextVar("job")


class Job(Generic[T]):
    def __init__(self, title: str, work: Callable[[], T]) -> None:
        self.title = title
        self.project = chosen_folder()  # a thread does not inherit it
        self.ended = math.inf
        self.notes: list[str] = []
        self.step: Step | None = None
        self.watchers: tuple[Progress, ...] = ()
        self.outcome: Future[T] = Future()
        self.outcome.set_running_or_notify_cancel()  # so that a cancelled call cannot cancel it
        # A daemon, so that the server's end does not wait for a slow site. The shelf survives that.
        self.thread = threading.Thread(target=self._run, args=[work], name=title, daemon=True)

    def _run(self, work: Callable[[], T]) -> None:
        _current.set(self)
        self.notes = collect_notes()
        try:
            with working_in(self.project):
                self.outcome.set_result(work())
        except DocshelfError as error:
            self.outcome.set_exception(error)
        except Stopped:
            self.outcome.set_exception(DocshelfError("The server is stopping. Ask again when it is back."))
        except Exception as error:
            logging.getLogger("docshelf").warning("%s failed with %r.", self.title, error)
            self.outcome.set_exception(DocshelfError(f"Failed with {error!r}."))
        self.ended = time.monotonic()

    async def ends_by(self, deadline: float, watcher: Progress) -> bool:
        self.watchers += (watcher,)
        try:
            with suppress(TimeoutError, DocshelfError):
                await asyncio.wait_for(asyncio.wrap_future(self.outcome), deadline - time.monotonic())
        finally:
            self.watchers = tuple(each for each in self.watchers if each is not watcher)
        return self.outcome.done()

    @property
    def failure(self) -> BaseException | None:
        return self.outcome.exception() if self.outcome.done() else None


class Jobs:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._threads: list[threading.Thread] = []

    def start(self, title: str, work: Callable[[], T]) -> Job[T]:
        job = Job(title, work)
        with self._lock:
            job.thread.start()
            self._threads = [each for each in (*self._threads, job.thread) if each.is_alive()]
        return job

    def progress(self, step: Step) -> None:
        """For the shelf to call. It is where a job learns that it must stop."""
        if self.stopping.is_set():
            raise Stopped
        if job := _current.get(None):
            job.step = step
            for watcher in job.watchers:
                watcher(step)

    def stop(self) -> None:
        self.stopping.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
