"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from typing import TYPE_CHECKING

from docshelf.types import Step

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.3  # a stage that ends sooner is not worth drawing
_LOG_SECONDS = 10


class Display:
    def __init__(self) -> None:
        self._stage = ""
        self._started = self._due = 0.0
        self._bar: Progress | None = None

    def step(self, step: Step) -> None:
        now = time.monotonic()
        if step.stage != self._stage:
            self.stop()
            self._stage, self._started = step.stage, now
            self._due = now + _QUIET_SECONDS * sys.stderr.isatty()
        if now < self._due:
            return
        if sys.stderr.isatty():
            self._draw(step)
        else:
            self._due = now + _LOG_SECONDS
            print(self._line(step, now - self._started), file=sys.stderr)

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _draw(self, step: Step) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

            columns = step.stage, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
            self._bar.add_task("", completed=step.done, total=step.total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=step.done, total=step.total)

    @staticmethod
    def _line(step: Step, elapsed: float) -> str:
        if not elapsed or not step.done:
            return f"{step.stage}..."
        if not step.total:
            return f"{step.stage}: {step.done:,}"
        left = round(elapsed * (step.total - step.done) / step.done)
        return f"{step.stage}: {step.done:,} of {step.total:,}, {left // 60}:{left % 60:02} left"


display = Display()
