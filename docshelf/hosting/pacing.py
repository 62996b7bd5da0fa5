"""Letting few requests work at once. Threads that fight over the interpreter take far more CPU."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# One runs while the other is in the model or the database. With 1 or 4, fewer searches get through.
_AT_ONCE = 2
# A request that takes longer is waiting, for a download or a model, and must not hold up the others.
_TURN_SECONDS = 0.25


class Paced:
    """A request's turn ends with the first bytes of its answer, or when its time is up."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_turn = True

        def end_turn() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                self._turns.release()

        async def send_and_end_turn(message: Message) -> None:
            if message.get("body"):
                end_turn()
            await send(message)

        await self._turns.acquire()
        timer = asyncio.get_running_loop().call_later(_TURN_SECONDS, end_turn)
        try:
            await self._app(scope, receive, send_and_end_turn)
        finally:
            timer.cancel()
            end_turn()
