import asyncio

import pytest

from docshelf.mcp.tools import ShelfServer
from tests.support.agents import call_once
from tests.support.projects import project, server

__all__ = ["project", "server"]


@pytest.fixture
def served(shelf):
    running = ShelfServer(shelf.path)
    yield running
    running.stop()


@pytest.fixture
def call(served):
    """Calls one tool through a real client, on a server in this process."""
    return lambda tool, **arguments: asyncio.run(call_once(served, tool, **arguments))
