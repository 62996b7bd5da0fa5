"""A job's outcome as a JSON reply: at once, or as lines that follow its progress."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse

from docshelf import errors
from docshelf.errors import DocshelfError
from docshelf.serving import Access, NotAllowedError, Stopped, collect_notes
from docshelf.web.wording import PageWords, without_backticks

Json = dict[str, Any]
# A job reports a function, so that only the states that are sent need to be rendered.
Report = Callable[[Callable[[], object]], None]
StreamedAction = Callable[[Report], object]

_KINDS: dict[type, tuple[int, str]] = {
    DocshelfError: (400, "other"),
    errors.SourceError: (400, "source"),
    errors.LimitError: (400, "limit"),
    errors.BudgetError: (400, "budget"),
    errors.EmbedderError: (400, "embedder"),
    errors.ModelError: (400, "model"),
    NotAllowedError: (403, "not_allowed"),
    errors.NotFoundError: (404, "not_found"),
    errors.StoreError: (503, "store"),
}
_TICK_SECONDS = 0.05
_SILENT_SECONDS = 15  # a proxy cuts a stream that is silent for long, nginx after 60 s
_log = logging.getLogger("docshelf")


def outcome(job: Callable[[], object], access: Access) -> tuple[int, Json]:
    notes, words = collect_notes(), PageWords(access)
    try:
        return 200, {"result": words.result(job()), "notes": list(dict.fromkeys(map(words.text, notes)))}
    except DocshelfError as error:
        status, kind = next(_KINDS[each] for each in type(error).__mro__ if each in _KINDS)
        return status, {"error": words.text(error), "kind": kind, "next": words.steps(error)}
    except ValidationError as error:
        first = error.errors()[0]
        message = f"{first['loc'][0]}: {first['msg']}. Correct that field of the request."
        return 400, {"error": message, "kind": "request", "next": []}
    except Exception as error:
        _log.warning("A request failed with %r.", error)
        return 500, {"error": f"Failed with {error!r}.", "kind": "other", "next": []}


def reply(status: int, body: Json) -> Response:
    return Response(to_json(body), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    return reply(status, {"error": without_backticks(message)})


def streamed(job: StreamedAction, access: Access) -> Response:
    return StreamingResponse(_lines(job, access), media_type="application/x-ndjson")


async def _lines(job: StreamedAction, access: Access) -> AsyncIterator[bytes]:
    """The job's latest state at each tick, then its outcome. It is stopped if the client leaves."""
    latest: Callable[[], object] | None = None
    sent = None
    abandoned = False
    finished: Future[Json] = Future()

    def report(state: Callable[[], object]) -> None:
        nonlocal latest
        if abandoned:
            raise Stopped
        latest = state

    def run() -> None:
        with suppress(Stopped):
            finished.set_result(outcome(lambda: job(report), access)[1])

    def progress_line(state: Callable[[], object]) -> bytes:
        return to_json({"progress": PageWords(access).result(state())}) + b"\n"

    # A daemon, so that Ctrl-C does not wait for a crawl or a model.
    threading.Thread(target=run, daemon=True).start()
    waiting = asyncio.wrap_future(finished)
    spoke = time.monotonic()
    try:
        while not waiting.done():
            await asyncio.wait([waiting], timeout=_TICK_SECONDS)
            if latest and latest is not sent:
                sent = latest
                yield await asyncio.to_thread(progress_line, sent)
            elif time.monotonic() - spoke > _SILENT_SECONDS:
                yield b" "  # JSON allows it before the next line's object
            else:
                continue
            spoke = time.monotonic()
        yield to_json(waiting.result()) + b"\n"
    finally:
        abandoned = True
