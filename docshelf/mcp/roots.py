"""Finding each request's project among its client's roots: some clients start a server in the home folder.

Up to the protocol's revision 2025-11-25 a server asks in the middle of a call. From 2026-07-28 it ends the
call with the question, and the client repeats the call with the answer. Either way every call asks, which
takes a millisecond and keeps up with roots that change.
"""

import asyncio
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from docshelf.project.environment import is_project
from docshelf.project.tool_files import listed, table
from docshelf.project.working_folder import working_folder, working_in
from docshelf.specs import local_path, package_name

ANSWER_SECONDS = 1.5
_SHORT_SECONDS = 0.2  # for a client that did not answer the last time
_ASK_AGAIN_SECONDS = 300
_MOST_CLIENTS = 256
_MOST_ROOTS = 50
_KEY = "roots"
_MAY_ASK_BACK = ("tools/call", "resources/read")
Request = ServerRequestContext[Any, Any]


@dataclass(slots=True)
class _Client:
    identity: object  # held, so that its id is not given out again
    uris: Sequence[str] | None = None  # its last answer
    unanswered_since: float | None = None


class ProjectFromRoots:
    """Middleware that handles a request in its client's project."""

    def __init__(self) -> None:
        self._clients: dict[object, _Client] = {}

    async def __call__(self, ctx: Request, call_next: CallNext) -> HandlerResult:
        has_roots = (capabilities := ctx.session.client_capabilities) and capabilities.roots is not None
        if not has_roots or ctx.method not in (*_MAY_ASK_BACK, "resources/list"):
            return await call_next(ctx)
        params, uris = dict(ctx.params or {}), []
        if ctx.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
            uris = await self._ask(ctx)
        elif ctx.method in _MAY_ASK_BACK:
            # There is no session, so clients of one name are told apart only by what each call brings.
            client = self._client(repr(ctx.session.client_params and ctx.session.client_params.client_info))
            if (answers := params.pop("inputResponses", None)) is not None:
                client.uris = uris = [
                    str(table(root).get("uri")) for root in listed(table(answers, _KEY).get("roots"))
                ]
                ctx = replace(ctx, params=params)
            elif _is_worth_asking(client):
                return InputRequiredResult(input_requests={_KEY: ListRootsRequest()})
        about = table(params, "arguments") or {"uri": params.get("uri")}
        with working_in(await asyncio.to_thread(choose_project, uris, about)):
            return await call_next(ctx)

    async def _ask(self, ctx: Request) -> list[str]:
        client = self._client(id(ctx.session.client_params), ctx.session.client_params)
        seconds = ANSWER_SECONDS if client.unanswered_since is None else _SHORT_SECONDS
        metadata = ServerMessageMetadata(related_request_id=ctx.request_id)
        try:
            answer = await ctx.session.send_request(ListRootsRequest(), ListRootsResult, seconds, metadata)
        except Exception:  # silence, a refusal or nonsense: none is a reason to fail the call
            client.unanswered_since = time.monotonic()
        else:
            client.uris, client.unanswered_since = [str(root.uri) for root in answer.roots], None
        return list(client.uris or ())

    def _client(self, key: object, identity: object = None) -> _Client:
        if key not in self._clients and len(self._clients) >= _MOST_CLIENTS:
            del self._clients[next(iter(self._clients))]
        return self._clients.setdefault(key, _Client(identity))


def _is_worth_asking(client: _Client) -> bool:
    """A client that claims roots and never comes back with them would otherwise get no call through."""
    if client.uris is not None:
        return True
    if client.unanswered_since is None or time.monotonic() - client.unanswered_since > _ASK_AGAIN_SECONDS:
        client.unanswered_since = time.monotonic()
    return time.monotonic() - client.unanswered_since < ANSWER_SECONDS


def choose_project(uris: Sequence[str], arguments: Mapping[str, object]) -> Path | None:
    """The root that uses what the call is about, else the server's own, else the first that is a project.

    None stands for the server's own folder, which is more exact than a root that holds it.
    """
    own = Path(os.path.realpath(working_folder()))
    folders = [folder for uri in uris[:_MOST_ROOTS] if (folder := _folder(uri))]
    choices = list(dict.fromkeys(own if own.is_relative_to(each) else each for each in folders))
    choices.sort(key=lambda each: (not is_project(each), each != own))
    if not choices or (not is_project(choices[0]) and is_project(own)):
        return None
    chosen = choices[0]
    if len(choices) > 1:
        subjects = [arguments.get("library") or arguments.get("package"), list(arguments.values())]
        users = (each for subject in subjects for each in choices if _uses(each, str(subject or "")))
        chosen = next(users, chosen)
    return None if chosen == own else chosen


def _folder(uri: str) -> Path | None:
    with suppress(ValueError, OSError):
        if (parts := urlsplit(uri)).scheme == "file" and parts.netloc in ("", "localhost"):
            path = Path(local_path(uri)).resolve(strict=True)
            return path if path.is_dir() else path.parent
    return None


def _uses(folder: Path, text: str) -> bool:
    from docshelf.project.in_use import current_project

    with working_in(folder):
        project = current_project()
        packages = [family.partition(":")[2] for family in project.dependency_families]
        names = {*project.listed_names, *packages, *map(package_name, packages)}
    return not names.isdisjoint(re.findall(r"@[\w.-]+/[\w-]+|[\w-]+", text.lower()))
