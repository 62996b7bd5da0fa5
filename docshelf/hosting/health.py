"""GET /health, for a load balancer. It takes no token, so it tells nothing but whether the shelf answers."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future

from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

HEALTH_PATH = "/health"
_PATIENCE_SECONDS = 2
_log = logging.getLogger("docshelf.health")


class Health:
    def __init__(self, ping: Callable[[], object]) -> None:
        self._ping = ping
        self._asking: asyncio.Future[bool] | None = None
        self._was_well = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Checks share one question, so that no number of them takes more than one thread and connection.
        if not self._asking or self._asking.done():
            answer: Future[bool] = Future()
            answer.set_running_or_notify_cancel()
            threading.Thread(target=lambda: answer.set_result(self._is_well()), daemon=True).start()
            self._asking = asyncio.wrap_future(answer)
        answered, _ = await asyncio.wait([self._asking], timeout=_PATIENCE_SECONDS)
        status, word = (200, "ok") if any(each.result() for each in answered) else (503, "unavailable")
        await JSONResponse({"status": word}, status)(scope, receive, send)

    def _is_well(self) -> bool:
        """The cause goes to the server's log, once."""
        was_well, self._was_well = self._was_well, False
        try:
            self._ping()
        except Exception as error:
            if was_well:
                _log.warning("The shelf does not answer. %s", error)
        else:
            self._was_well = True
            if not was_well:
                _log.warning("The shelf answers again.")
        return self._was_well
