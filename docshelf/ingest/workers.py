"""Other processes that work ahead of this one, on the cores that it leaves idle.

Nothing depends on them. A job that no worker has finished, for whatever reason, is done by its caller, which
is also how errors come to be raised in the right place. Callers go through their jobs from the first, and
workers from the last.

They are plain subprocesses: multiprocessing and the pools built on it run the user's script again, or are
barred from daemon processes, or outlive a parent that is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from docshelf.errors import DocshelfError
from docshelf.ingest.garbage import rare_collections

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

JOB_SECONDS = 0.04  # of work: enough to be worth sending, and little to wait for
_WORKER_SECONDS = 0.5  # of work, for which one more worker is started
_MOST_WORKERS = 4  # each takes memory, and more would wait for what only the caller can do
_JOBS_AHEAD = 24
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()"
_current: "ContextVar[_Pool | None]" = ContextVar("workers", default=None)


class WorkerJob(Generic[Result]):
    def __init__(
        self, function: Callable[[Shared, Task], Result], shared: Shared, task: Task, seconds: float
    ):
        """Offer a call to the workers. They keep `shared` from one job to the next."""
        self.call: tuple[Any, Any, Any] = function, shared, task
        self.future: Future[Result | None] = Future()
        if pool := _current.get():
            pool.offer(self, seconds)

    def taken(self) -> Result | None:
        """What a worker made of it. If none has begun, none will."""
        return None if self.future.cancel() else self.future.result()

    def result(self) -> Result:
        function, shared, task = self.call
        return function(shared, task) if (found := self.taken()) is None else found


def in_order(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
) -> Iterator[Result]:
    """For tasks of about JOB_SECONDS each. Only a few are in memory at a time."""
    jobs: deque[WorkerJob[Result]] = deque()
    for task in tasks:
        jobs.append(WorkerJob(function, shared, task, JOB_SECONDS))
        if len(jobs) > _JOBS_AHEAD:
            yield jobs.popleft().result()
    while jobs:
        yield jobs.popleft().result()


def batches(tasks: Iterable[Task], seconds: Callable[[Task], float]) -> Iterator[list[Task]]:
    batch: list[Task] = []
    total = 0.0
    for task in tasks:
        batch.append(task)
        if (total := total + seconds(task)) >= JOB_SECONDS:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch


def would_share(seconds: float) -> bool:
    """Whether so much work is worth dividing into jobs."""
    return bool((pool := _current.get()) and pool.wanted(seconds))


def dismiss_workers() -> None:
    """They have nothing more to do, and their memory is needed."""
    if pool := _current.get():
        pool.close()


@contextmanager
def working_ahead() -> Iterator[None]:
    """Jobs made within the block, by this thread, may start workers. They end with the outermost one."""
    if _current.get():
        yield
        return
    pool = _Pool(_allowed())
    token = _current.set(pool)
    try:
        with rare_collections():
            yield
    finally:
        _current.reset(token)
        pool.close()


def _allowed() -> int:
    setting = os.environ.get("DOCSHELF_WORKERS", "").strip()
    if setting and not setting.isdecimal():
        raise DocshelfError(f"DOCSHELF_WORKERS is {setting!r}. Set it to a whole number of processes, or 0.")
    if not Path(sys.executable or "").name.lower().startswith("python") or getattr(sys, "frozen", False):
        return 0  # Python is embedded in another program, which is not to be started again
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(setting) if setting else min(cores - 1, _MOST_WORKERS)


class _Pool:
    def __init__(self, most: int) -> None:
        self._most = most
        self._seconds = 0.0
        self._waiting: deque[WorkerJob[Any]] = deque()
        self._changed = threading.Condition()
        self._is_closed = False
        self._workers: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []

    def wanted(self, more_seconds: float = 0) -> int:
        return int(min(self._most, (self._seconds + more_seconds) / _WORKER_SECONDS))

    def offer(self, job: WorkerJob[Any], seconds: float) -> None:
        with self._changed:
            while self._waiting and self._waiting[0].future.cancelled():
                self._waiting.popleft()
            self._waiting.append(job)
            self._changed.notify()
        self._seconds += seconds
        while len(self._workers) < self.wanted():
            try:
                self._start()
            except (OSError, RuntimeError):  # no more processes, or no more threads
                self._most = 0

    def close(self) -> None:
        with self._changed:
            self._is_closed, self._most = True, 0
            self._changed.notify_all()
        for process, _ in self._workers:
            process.kill()
        while self._workers:
            process, thread = self._workers.pop()
            if thread.ident:
                thread.join()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass

    def _start(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        thread = threading.Thread(target=self._feed, args=(process,), name="docshelf-worker", daemon=True)
        self._workers.append((process, thread))
        thread.start()

    def _feed(self, process: "subprocess.Popen[bytes]") -> None:
        """A worker has its next job in hand, since this thread may be slow to get a turn."""
        assert process.stdin and process.stdout
        sent: deque[WorkerJob[Any]] = deque()
        held: dict[object, object] = {}  # what it keeps for each function
        with suppress(Exception):  # it has died, or never lived
            pickle.load(process.stdout)
            while not self._is_closed:
                if len(sent) < 2 and (job := self._next(is_idle=not sent)):
                    sent.append(job)
                    function, shared, task = job.call
                    fresh = [shared] * (held.get(function) is not shared)
                    process.stdin.write(pickle.dumps((function, fresh, task)))
                    process.stdin.flush()
                    held[function] = shared
                elif sent:
                    sent[0].future.set_result(pickle.load(process.stdout))
                    sent.popleft()
        for job in sent:
            job.future.set_result(None)

    def _next(self, is_idle: bool) -> WorkerJob[Any] | None:
        with self._changed:
            if is_idle:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
            elif len(self._waiting) < 3 or self._waiting[-3].future.cancelled():
                return None  # the caller is close, and would have to wait
            job = self._waiting.pop() if self._waiting else None
        return job if job and job.future.set_running_or_notify_cancel() else None


def work() -> None:
    """A worker's life. It ends the moment that its input does, even if the parent was killed."""
    jobs: SimpleQueue[Any] = SimpleQueue()
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def listen() -> None:
        with suppress(Exception), os.fdopen(sys.stdin.fileno(), "rb") as pipe:
            while True:
                jobs.put(pickle.load(pipe))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    held: dict[object, object] = {}
    result = None
    with rare_collections():
        while True:
            results.write(pickle.dumps(result))
            results.flush()
            function, fresh, task = jobs.get()
            result = None
            if fresh and held.pop(function, None):
                gc.collect()  # cycles may hold it
            if fresh:
                held[function] = fresh[0]
            with suppress(Exception):
                result = function(held.get(function), task)
