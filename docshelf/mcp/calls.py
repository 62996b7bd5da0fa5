"""Answering a call in time: with its result, or with what there is while the work goes on."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mcp.server.mcpserver import Context

from docshelf.advice import Notice
from docshelf.errors import DocshelfError
from docshelf.mcp import texts
from docshelf.mcp.jobs import Job, Jobs
from docshelf.project.working_folder import chosen_folder
from docshelf.serving import Access, note
from docshelf.types import Progress, Step, no_progress

T = TypeVar("T")
# Desktop clients cancel a call after about a minute. These two, and the wait for roots, stay under 20 s.
WAIT_SECONDS = 13.0
_MEANWHILE_SECONDS = 5.0  # a read waits 3 s for another writer before it gives stale text
_REPORT_SECONDS = 0.5
_KEPT_SECONDS = 120  # for a text that came after its call had returned; the docs or the code may change


class Need(NamedTuple):
    """Work that must come before a read. Calls that need the same, by its title, share one job."""

    title: str
    work: Callable[[], object]


class Read(NamedTuple):
    """What gives a call its text. With a `key`, a repeat of the call waits for the same job."""

    work: Callable[[], str]
    title: str = "Reading the shelf"
    key: str = ""


@dataclass(slots=True)
class _ProgressReports:
    context: Context
    loop: asyncio.AbstractEventLoop
    reports: int = 0
    stage: str = ""
    due: float = 0.0

    def __call__(self, step: Step) -> None:
        if step.stage == self.stage and time.monotonic() < self.due:
            return
        self.stage, self.due = step.stage, time.monotonic() + _REPORT_SECONDS
        self.reports += 1  # the protocol's figure must only grow, and each stage counts from 0
        report = self.context.report_progress(self.reports, None, texts.step_text(step))
        asyncio.run_coroutine_threadsafe(report, self.loop)


class Calls:
    def __init__(self, jobs: Jobs, access: Access) -> None:
        self._jobs = jobs
        self._access = access
        self._is_shared = access.is_remote  # then a call hears nothing of the work that others asked for
        # For each project, until a call has had the outcome.
        self._needs: dict[tuple[Path | None, str], Job[object]] = {}
        self._reads: dict[tuple[Path | None, str], Job[str]] = {}
        self._left: deque[Job[Any]] = deque()  # nobody waits for these, so a later call tells if they fail

    async def run(
        self,
        context: Context | None,
        read: Read,
        needs: Sequence[Need] = (),
        meanwhile: Callable[[], str] | None = None,
    ) -> str:
        """The text of `read` under its notes. If that takes too long, of `meanwhile`, which must not wait."""
        deadline = time.monotonic() + WAIT_SECONDS
        watcher = _ProgressReports(context, asyncio.get_running_loop()) if context else no_progress
        earlier: list[str] = []
        for needed in list(map(self._join, needs)):
            if not await self._wait(needed, deadline, watcher):
                return await self._unfinished(needed, meanwhile, earlier)
            self._needs = {key: job for key, job in self._needs.items() if job is not needed}
            needed.outcome.result()
            earlier += needed.notes
        reading = self._join_read(read)
        if not await self._wait(reading, deadline, watcher):
            return await self._unfinished(reading, meanwhile, earlier)
        self._reads = {key: job for key, job in self._reads.items() if job is not reading}
        # What bears on this text comes first, since the last notes may find no room.
        return texts.under_notes(
            reading.outcome.result(), [*reading.notes, *self._failures(), *earlier], self._access
        )

    async def value(self, read: Callable[[], T]) -> T:
        reading = self._jobs.start("Reading the shelf", read)
        if not await reading.ends_by(time.monotonic() + WAIT_SECONDS, no_progress):
            raise DocshelfError("The shelf is busy. Ask again in a moment.")
        return reading.outcome.result()

    def in_background(self, title: str, work: Callable[[], object]) -> None:
        self._leave(self._jobs.start(title, work))

    def under_way(self) -> list[str]:
        """A note on each thing that an earlier call asked for, and that is not there yet."""
        if self._is_shared:
            return []
        own = (job for job in list(self._needs.values()) if job.project == chosen_folder())
        return [_state(job) for job in own if not job.outcome.done() and not job.watchers]

    def _join(self, need: Need) -> Job[object]:
        if self._is_shared:  # a failure that nobody came back for must not be the next client's answer
            oldest = time.monotonic() - _KEPT_SECONDS
            self._needs = {key: job for key, job in self._needs.items() if job.ended > oldest}
        job = self._needs.get(key := (chosen_folder(), need.title))
        if job and (not job.outcome.done() or job.failure):
            return job
        # One that ended well is done again, which is quick, since the project may have changed since.
        untold = job.notes if job else []

        def work() -> None:
            for each in untold:
                note(each)
            need.work()

        job = self._needs[key] = self._jobs.start(need.title, work)
        return job

    def _join_read(self, read: Read) -> Job[str]:
        oldest = time.monotonic() - _KEPT_SECONDS
        self._reads = {key: job for key, job in self._reads.items() if job.ended > oldest}
        key = (chosen_folder(), read.key)
        job = self._reads.get(key) or self._jobs.start(read.title, read.work)
        if read.key:
            self._reads[key] = job
        return job

    async def _wait(self, job: Job[Any], deadline: float, watcher: Progress) -> bool:
        """If the call stops waiting, in time or because it is cancelled, the job is left to later calls."""
        try:
            return await job.ends_by(deadline, watcher)
        finally:
            if job in self._left:
                self._left.remove(job)
            if not job.outcome.done():
                self._leave(job)

    def _leave(self, job: Job[Any]) -> None:
        if not self._is_shared:
            self._left.append(job)

    async def _unfinished(
        self, job: Job[Any], meanwhile: Callable[[], str] | None, earlier: list[str]
    ) -> str:
        text, notes = "There is nothing to show yet.", [_state(job)]
        if meanwhile:
            partial = self._jobs.start("Reading what there is", meanwhile)
            if (
                await partial.ends_by(time.monotonic() + _MEANWHILE_SECONDS, no_progress)
                and not partial.failure
            ):
                text = partial.outcome.result()
                notes += ["This is from what the shelf holds so far.", *partial.notes]
        return texts.under_notes(text, [*notes, *self._failures(), *job.notes, *earlier], self._access)

    def _failures(self) -> list[str]:
        ended = [job for job in self._left.copy() if job.outcome.done() and job.project == chosen_folder()]
        for job in ended:
            self._left.remove(job)
        return [Notice(f"{job.title} failed.", job.failure) for job in ended if job.failure]


def _state(job: Job[Any]) -> str:
    step = f" ({texts.step_text(job.step)})" if job.step else ""
    return f"{job.title} is not finished{step}. It goes on: repeat the call to wait for it."
