"""The tools and resources. A tool's docstring and field descriptions are what the agent reads."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from inspect import getdoc
from typing import Annotated
from urllib.parse import quote

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp.types import INTERNAL_ERROR, Resource, Tool, ToolAnnotations
from pydantic import Field

from docshelf import __version__
from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError, NotFoundError
from docshelf.mcp import texts
from docshelf.mcp.calls import Calls, Read
from docshelf.mcp.getting import Getter, already_here
from docshelf.mcp.jobs import Jobs
from docshelf.mcp.next_steps import for_agents
from docshelf.mcp.roots import ProjectFromRoots
from docshelf.mcp.wording import DEFAULT_LIBRARIES, LIBRARY, PACKAGE, as_offered, instructions
from docshelf.refs import Ref
from docshelf.serving import Access, note
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.specs import is_registry_package
from docshelf.store.locations import GivenLocation
from docshelf.text import listing, several
from docshelf.types import WEAK_NOTE, WHOLE_SHELF, Mode

MAX_BUDGET = 11_000  # which leaves room for links and notes within texts.MOST_CHARACTERS
MAX_REFS = 50
MAX_LIBRARIES = 20
_WARM_AFTER_SECONDS = 0.3  # by then a client has its list of tools, which loading the model would slow
_PICKS_URI = "docshelf://picks/"
_TRY_A_PACKAGE = Notice(Advice(Do.ADD, ""))
_TRY_A_REF = Notice(Advice(Do.FIND_REFS, ""))

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_MAY_ADD = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=True
)

Budget = Annotated[int, Field(description=f"Most tokens to return, to {MAX_BUDGET}.")]
Part = Annotated[int, Field(description="Which part of a long result to return.")]


class ShelfServer(MCPServer[None]):
    def __init__(self, location: GivenLocation, access: Access | None = None) -> None:
        self._access = access = access or Access()
        super().__init__("docshelf", instructions=instructions(access), version=__version__, log_level=None)
        if not access.is_remote:  # a remote client's roots name folders of another machine
            self.middleware.append(ProjectFromRoots())
        self._jobs = Jobs()
        self._calls = Calls(self._jobs, access)
        self._shelf = access.open(location, self._jobs.progress, adds_packages=True)
        self._as_it_is = access.open(location, self._jobs.progress)  # waits for no download
        self._getter = Getter(self._shelf, self._calls, access)
        may_add = _READS if access.is_read_only else _MAY_ADD
        for tool, annotations in (
            (self.search_docs, may_add),
            (self.get_changes, may_add),
            (self.read_sections, _READS),
            (self.get_toc, may_add),
            (self.list_libraries, _READS),
            (self.add_library, _MAY_ADD),
        ):
            self.add_tool(tool, description=getdoc(tool), annotations=annotations, structured_output=False)
        if access.is_read_only:
            self.remove_tool("add_library")
        self.resource(_PICKS_URI + "{name}", mime_type="text/markdown")(self.saved_picks)

    async def list_tools(self) -> list[Tool]:
        return [as_offered(tool, self._access) for tool in await super().list_tools()]

    def warm_up(self) -> None:
        """Load the model and the code of a search. A failure is met again by the call that needs them."""

        def work() -> None:
            if not self._jobs.stopping.wait(_WARM_AFTER_SECONDS):
                with self._access.open(self._shelf.location, self._jobs.progress) as shelf:
                    # Only one, since each index may have to be fetched from the database.
                    libraries = sorted(shelf.libraries(), key=lambda each: (not each.embedded, each.tokens))
                    for smallest in libraries[:1]:
                        shelf.context("start", f"{smallest.name}@{smallest.version}".removesuffix("@"))

        self._jobs.start("Warming up", work)

    def stop(self) -> None:
        self._jobs.stop()

    async def search_docs(
        self,
        context: Context,
        question: Annotated[
            str, Field(description="A whole question, a symbol's name, or a whole traceback.")
        ],
        library: Annotated[
            str | Annotated[list[str], Field(max_length=MAX_LIBRARIES)] | None,
            Field(
                description=f'{LIBRARY} Or a list of them, or "{WHOLE_SHELF}" for the whole shelf. '
                f"{DEFAULT_LIBRARIES}"
            ),
        ] = None,
        also: Annotated[
            list[str] | str,
            Field(
                description="One or two guesses at the words that the docs use for this: a likely heading, "
                'with the names of options or functions, such as "follow_redirects redirection history". '
                "A wrong guess costs little."
            ),
        ] = "",
        budget: Budget = DEFAULT_BUDGET,
    ) -> str:
        """Find the documentation that answers a question or explains an error, best first.

        With a question, always fill in `also`: it finds the answer far more often, in fewer tokens.
        A name alone, such as Client.stream, gives its definition. Cite a [ref], or give it to read_sections.
        """
        if not question.strip():
            raise ToolError("There is no question. Say what you want to know, or browse with get_toc.")

        def read(shelf: Shelf, libraries: Sequence[str]) -> str:
            # The wait may be for the model.
            mode: Mode = "keyword" if shelf is self._as_it_is else "hybrid"
            found = shelf.context(question, libraries or None, budget=_bounded(budget), mode=mode, also=also)
            for each in (
                *found.notes,
                *["Try other words in `also`, or get_toc."] * (WEAK_NOTE in found.notes),
            ):
                note(each)
            if not libraries or WHOLE_SHELF in libraries:
                self._getter.finish_embedding({Ref.parse(each.ref).label for each in found.passages})
                for each in self._calls.under_way():
                    note(each)
            return texts.found(found, "" if found.text else _searched(shelf, question, libraries))

        key = repr((question, library, also, budget))
        return await self._on_libraries(context, library or (), read, _TRY_A_PACKAGE, key)

    async def get_changes(
        self,
        context: Context,
        library: Annotated[str, Field(description='A name, "pypi:NAME" or "npm:NAME".')],
        since: Annotated[str, Field(description="The version to upgrade from.")],
        until: Annotated[str | None, Field(description="Default: the newest.")] = None,
        used: Annotated[bool, Field(description="Keep to the names that the project's code uses.")] = False,
        budget: Budget = DEFAULT_BUDGET,
    ) -> str:
        """What changed between two versions, breaking changes first: API, changelog and migration guide."""
        given = (library.strip(), since.strip(), (until or "").strip() or None, used)

        def read() -> str:
            with self._getter.comparing(given[0]):
                changes = self._shelf.changes(*given, _bounded(budget))
            for each in changes.notes:
                note(each)
            return changes.text

        title = f"Comparing the versions of {given[0][:300]}"
        with self._as_tool_error():
            if used:
                self._access.check_project()
            return await self._calls.run(context, Read(read, title, repr((*given, budget))))

    async def read_sections(
        self,
        context: Context,
        refs: Annotated[
            list[str],
            Field(
                description='Refs like "library/page.md#anchor", or "@NAME" for the user\'s saved picks.',
                min_length=1,
                max_length=MAX_REFS,
            ),
        ],
        part: Part = 1,
    ) -> str:
        """Read whole sections verbatim, subsections included. A ref without #anchor is the whole page."""
        with self._as_tool_error(_TRY_A_REF):
            return await self._sections(context, refs, part, "Repeat the call")

    async def get_toc(
        self,
        context: Context,
        library: Annotated[str, Field(description=LIBRARY)],
        path: Annotated[str, Field(description="A folder, page or ref to keep to.")] = "",
        depth: Annotated[int | None, Field(description="Levels of headings; 0 for pages.", ge=0)] = None,
        part: Part = 1,
    ) -> str:
        """List a library's sections with their refs and sizes. A large one gets an overview."""

        def read(shelf: Shelf, libraries: Sequence[str]) -> str:
            return texts.contents(shelf.outline(libraries[0], path.strip() or inner, depth), part)

        with self._as_tool_error():
            library, inner = await self._calls.value(partial(self._shelf.split_target, library.strip()))
        if not library:
            raise ToolError(for_agents(Notice("There is no library.", _TRY_A_PACKAGE), self._access))
        advice = "Leave out `path` to see what it has." if path or inner else _TRY_A_PACKAGE
        return await self._on_libraries(context, library, read, advice)

    async def list_libraries(self, context: Context, part: Part = 1) -> str:
        """List the libraries whose documentation is here, and the user's saved picks."""
        with self._as_tool_error():
            return await self._calls.run(
                context, Read(lambda: texts.paged("\n".join(self._holdings()), part))
            )

    async def add_library(
        self, context: Context, package: Annotated[str, Field(description=f"{PACKAGE}.")]
    ) -> str:
        """Fetch and index a package's documentation. search_docs does this by itself when given a package."""
        if not is_registry_package(package):
            raise ToolError(f"Only packages can be added here: {PACKAGE}. Ask the user to add anything else.")

        def read(shelf: Shelf, libraries: Sequence[str]) -> str:
            shelf.toc(libraries[0], depth=0)  # which says so if the project uses another version
            return f"Ready to search: {texts.library_line(shelf.library(libraries[0]))}"

        return await self._on_libraries(context, package, read, f"Use {PACKAGE}.")

    async def saved_picks(self, name: str) -> str:
        """Sections of documentation that the user has picked and saved under a name."""
        try:
            return await self._sections(None, [f"@{name}"], 1, f'Call read_sections on "@{name}"')
        except DocshelfError as error:
            raise ResourceNotFoundError(for_agents(error, self._access)) from error

    async def list_resources(self) -> list[Resource]:
        """Read at each request, since another process may have saved picks."""
        try:
            sets = await self._calls.value(self._shelf.picks.list)
        except DocshelfError as error:
            raise MCPError(INTERNAL_ERROR, for_agents(error, self._access)) from error
        return [
            Resource(
                uri=_PICKS_URI + quote(saved.name, safe=""),
                name=saved.name,
                description=(saved.question or ", ".join(saved.refs))[:200],
                mime_type="text/markdown",
            )
            for saved in sets
        ]

    async def _on_libraries(
        self,
        context: Context,
        library: str | Sequence[str],
        read: Callable[[Shelf, Sequence[str]], str],
        if_unknown: str,
        key: str = "",
    ) -> str:
        """A library goes to the shelf as the client gave it, so that it can mean the project's version."""
        libraries = [each.strip() for each in several(library) if each.strip()]
        with self._as_tool_error(if_unknown):
            if libraries and not self._access.is_remote:
                libraries = await self._calls.value(partial(self._getter.with_sources, libraries))
            return await self._calls.run(
                context,
                Read(partial(read, self._shelf, libraries), key=key),
                self._getter.needs(libraries),
                lambda: read(self._as_it_is, already_here(self._as_it_is, libraries)),
            )

    async def _sections(self, context: Context | None, refs: list[str], part: int, how: str) -> str:
        read = partial(_read_sections, refs=refs, part=part, how=how, access=self._access)
        return await self._calls.run(
            context, Read(partial(read, self._shelf)), meanwhile=partial(read, self._as_it_is)
        )

    @contextmanager
    def _as_tool_error(self, if_unknown: str = "") -> Iterator[None]:
        """`if_unknown` says what to try when a name or ref is not found, unless the error itself does."""
        try:
            yield
        except DocshelfError as error:
            advice = if_unknown if isinstance(error, NotFoundError) and not Notice(error).advice else ""
            raise ToolError(for_agents(Notice(error, advice), self._access)) from error

    def _holdings(self) -> Iterator[str]:
        for each in self._calls.under_way():
            note(each)
        yield from list(map(texts.library_line, self._shelf.libraries())) or ["There are no libraries yet."]
        if not self._access.is_read_only:
            yield f"search_docs adds any package that it is given as {PACKAGE}."
        try:
            for saved in self._shelf.picks.list():
                yield f"@{saved.name} | saved picks, for read_sections | {(saved.question or '')[:200]}"
        except DocshelfError as error:
            note(Notice("The saved picks cannot be listed.", error))


def _read_sections(shelf: Shelf, refs: list[str], part: int, how: str, access: Access) -> str:
    """One wrong ref does not cost the agent the others."""
    found = shelf.meter(picks=refs, budget=sys.maxsize)
    wrong = [*found.notes, *found.gone.values()]
    if not found.picks:
        raise NotFoundError(*wrong)
    for each in found.context.notes if found.context else ():  # these stand above every part
        note(each)
    text = "\n".join(
        [*(f"Note: {for_agents(each, access)}" for each in wrong), *map(texts.section_text, found.picks)]
    )
    return texts.paged(text, part, how, texts.releases(found.picks))


def _bounded(budget: int) -> int:
    if budget > MAX_BUDGET:
        note(f"The budget was lowered to {MAX_BUDGET} tokens, the most that one call returns.")
    return min(budget, MAX_BUDGET)


def _searched(shelf: Shelf, question: str, libraries: Sequence[str]) -> str:
    return listing([texts.release(each.name, each.version) for each in shelf.scope(question, libraries)])
