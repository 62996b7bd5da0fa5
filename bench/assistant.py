"""docshelf's own time around a model call, beside the bare SDK's, against a loopback server."""

import os
import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from time import perf_counter
from typing import Any
from unittest.mock import patch

from bench.common import Bench
from docshelf import Shelf
from docshelf.assistant import Chat, tool_schema
from docshelf.assistant.providers import DEFAULT_MODEL
from tests.support.models.server import ModelServer, Turn

RUNS = 7
STEPS = 20
QUESTION = "How do I set a timeout for connecting only?"
BARE_SDK = f"""
import anthropic
messages = [{{"role": "user", "content": {QUESTION!r}}}]
client = anthropic.Anthropic()
with client.messages.stream(model={DEFAULT_MODEL!r}, max_tokens=99, messages=messages) as stream:
    stream.until_done()
"""


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def times_to_request(server: ModelServer, commands: dict[str, list[str]]) -> list[tuple[str, str]]:
    """From starting a process to its request's arrival. The commands take turns, to share any drift."""
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, arguments in commands.items():
            server.arrivals.clear()
            start = perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            seconds[name].append(server.arrivals[0] - start)
    return [(f"Start to request: {name}", f"{median(times):.2f} s") for name, times in seconds.items()]


def time_per_step(server: ModelServer, loop: Callable[[], object]) -> str:
    """From one request's arrival to the next's, so the server's own time is in it."""
    gaps = []
    for _ in range(RUNS):
        server.arrivals.clear()
        server.script(*[Turn(calls=[("add", {"a": 1, "b": 2})])] * STEPS, "Done")
        loop()
        gaps += [later - earlier for earlier, later in pairwise(server.arrivals)]
    return f"{median(gaps) * 1000:.1f} ms"


def bare_loop() -> None:
    import anthropic

    client = anthropic.Anthropic()
    options: dict[str, Any] = {"model": DEFAULT_MODEL, "max_tokens": 99, "tools": [tool_schema(add)]}
    messages: list[Any] = [{"role": "user", "content": "Go"}]
    while True:
        with client.messages.stream(
            messages=messages, cache_control={"type": "ephemeral"}, **options
        ) as stream:
            content: list[Any] = stream.get_final_message().content
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": str(add(**block.input))}
            for block in content
            if block.type == "tool_use"
        ]
        if not results:
            return
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


def measure(bench: Bench) -> list[tuple[str, str]]:
    home = bench.scratch / "assistant-shelf"
    with Shelf(home) as shelf:
        shelf.add(bench.folder("httpx") / "docs", name="httpx")
    commands = {
        "docshelf ask (httpx docs)": ["-m", "docshelf", "ask", QUESTION],
        "the bare SDK, with no retrieval": ["-c", BARE_SDK],
    }
    with ModelServer() as server, patch.dict(os.environ, server.env, DOCSHELF_HOME=str(home)):
        return [
            *times_to_request(server, commands),
            (
                "A tool step: toolloop",
                time_per_step(server, lambda: Chat(tools=[add]).toolloop("Go", STEPS + 1)),
            ),
            ("A tool step: the bare SDK", time_per_step(server, bare_loop)),
        ]
