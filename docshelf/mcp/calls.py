"""Running the synchronous shelf for an asynchronous server: progress, notices, errors and background work."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context as Variables
from contextvars import ContextVar
from dataclasses import dataclass

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from docshelf.errors import DocshelfError, NotFoundError
from docshelf.mcp.texts import for_agents
from docshelf.serving import Stopped, collect_notes
from docshelf.types import Step

_REPORT_SECONDS = 0.5
_MOST_NOTES = 8


@dataclass(slots=True)
class _Call:
    context: Context
    loop: asyncio.AbstractEventLoop
    reports: int = 0
    stage: str = ""
    due: float = 0.0

    def report(self, step: Step) -> None:
        if step.stage == self.stage and time.monotonic() < self.due:
            return
        self.stage, self.due = step.stage, time.monotonic() + _REPORT_SECONDS
        self.reports += 1  # the protocol's figure must only grow, and each stage counts from 0
        message = f"{step.stage}: {step.done:,}" + (f" of {step.total:,}" if step.total else "")
        asyncio.run_coroutine_threadsafe(self.context.report_progress(self.reports, None, message), self.loop)


_current: ContextVar[_Call] = ContextVar("call")


class Calls:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._started: set[str] = set()

    async def run(self, context: Context, job: Callable[[], str], if_unknown: str = "") -> str:
        """The job's text under its notes. `if_unknown` says what to try when a name or ref is not found."""
        _current.set(_Call(context, asyncio.get_running_loop()))
        told = collect_notes()
        try:
            text = await asyncio.to_thread(job)
        except DocshelfError as error:
            advice = if_unknown if isinstance(error, NotFoundError) else ""
            raise ToolError(f"{for_agents(str(error))} {advice}".strip()) from error
        notes = [f"Note: {for_agents(each)}" for each in dict.fromkeys(told)]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"And {len(notes) - _MOST_NOTES:,} more notes."]
        return "\n".join([*notes, "", text]) if notes else text

    def progress(self, step: Step) -> None:
        if self._stopping.is_set():
            raise Stopped
        if call := _current.get(None):
            call.report(step)

    def in_background(self, name: str, job: Callable[[], object], delay: float = 0) -> None:
        """Start a job, unless one of that name has been started. It ends when the server does."""

        def work() -> None:
            # A failure is met again, and reported, by the call that needs the result.
            with suppress(Stopped, DocshelfError):
                if not self._stopping.wait(delay):
                    job()

        if name not in self._started:
            self._started.add(name)
            threading.Thread(target=Variables().run, args=[work], name=name).start()

    def stop(self) -> None:
        self._stopping.set()
