"""A job's outcome as a JSON reply: at once, or as lines that follow its progress."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse

from docshelf.errors import DocshelfError, NotFoundError
from docshelf.serving import Stopped, collect_notes

Json = dict[str, Any]
# A job reports a function, so that only the states that are sent need to be rendered.
Report = Callable[[Callable[[], object]], None]
StreamedAction = Callable[[Report], object]

_TICK_SECONDS = 0.05
_log = logging.getLogger("docshelf")


def outcome(job: Callable[[], object]) -> tuple[int, Json]:
    notes = collect_notes()
    try:
        return 200, {"result": job(), "notes": list(dict.fromkeys(notes))}
    except DocshelfError as error:
        return 404 if isinstance(error, NotFoundError) else 400, {"error": str(error)}
    except ValidationError as error:
        first = error.errors()[0]
        return 400, {"error": f"{first['loc'][0]}: {first['msg']}. Correct that field of the request."}
    except Exception as error:
        _log.warning("A request failed with %r.", error)
        return 500, {"error": f"Failed with {error!r}."}


def reply(status: int, body: Json) -> Response:
    return Response(to_json(body), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    return reply(status, {"error": message})


def streamed(job: StreamedAction) -> Response:
    return StreamingResponse(_lines(job), media_type="application/x-ndjson")


async def _lines(job: StreamedAction) -> AsyncIterator[bytes]:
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
            finished.set_result(outcome(lambda: job(report))[1])

    # A daemon, so that Ctrl-C does not wait for a crawl or a model.
    threading.Thread(target=run, daemon=True).start()
    waiting = asyncio.wrap_future(finished)
    try:
        while not waiting.done():
            await asyncio.wait([waiting], timeout=_TICK_SECONDS)
            if latest and latest is not sent:
                sent = latest
                yield to_json({"progress": await asyncio.to_thread(sent)}) + b"\n"
        yield to_json(waiting.result()) + b"\n"
    finally:
        abandoned = True
