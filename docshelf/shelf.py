"""The one API. It wires the layers together, and loads each only when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, overload

from docshelf.errors import DocshelfError
from docshelf.project.working_folder import NO_PROJECT, tied_to, working_folder
from docshelf.reading.first_use import SourcePolicy
from docshelf.reading.reader import Reader
from docshelf.reading.snapshots import Snapshots
from docshelf.reading.team_adds import adding, embedding
from docshelf.settings import DEFAULT_BUDGET
from docshelf.store.library_row import LibraryRow
from docshelf.store.locations import GivenLocation, locate
from docshelf.store.storage import Storage
from docshelf.text import several
from docshelf.types import (
    Context,
    ContextFormat,
    Hit,
    Libraries,
    Library,
    LibraryDetails,
    Meter,
    Mode,
    Outline,
    Passage,
    Progress,
    Section,
    Update,
    Updates,
    no_progress,
)

if TYPE_CHECKING:
    from docshelf.answers.answer import Answer
    from docshelf.answers.chat_record import ChatState
    from docshelf.answers.conversation import Conversation
    from docshelf.answers.turns import Turn
    from docshelf.assistant.messages import OnText
    from docshelf.assistant.providers import Model
    from docshelf.changes.report import Changes
    from docshelf.evaluation.compare import Comparison
    from docshelf.evaluation.scoring import Evaluation
    from docshelf.picks.saving import Picks
    from docshelf.project.manifest_entries import ProjectLibrary
    from docshelf.update.updater import Updater

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class Shelf:
    """Libraries in a folder or a PostgreSQL database. Threads may share one instance."""

    def __init__(
        self,
        path: GivenLocation | None = None,
        *,
        progress: Progress = no_progress,
        add_sources: SourcePolicy = None,
        project: PathLike | Literal[False] | None = None,
        read_only: bool = False,
    ) -> None:
        """`add_sources` says what `library=` may add on first use: any source, none, or "registry" packages.

        By default it may add packages, and a path that is given as a path object.
        `project` is the folder whose versions, docshelf.toml and code count, if not the working folder.
        With False none counts, as on a team's server, and an add takes no version away.
        A shelf that is opened `read_only` is never changed, not even by a search.
        """
        self._project = Path(project).expanduser().resolve() if project else None
        if self._project and not self._project.is_dir():
            raise DocshelfError(f"There is no folder {self._project}. Give the project's folder.")
        if project is False:
            self._project = NO_PROJECT
        self.location = locate(path)  # opens the same shelf again, and prints no password
        self._storage = Storage(self.location, read_only)
        self.path = self._storage.folder
        self._progress = progress
        self._snapshots = Snapshots(self._storage, progress, add_sources)
        self.saved_chats = self._storage.chats
        tied_to(self._project, self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the shelf's files. They are opened again on the next use."""
        self._snapshots.close()
        self._storage.close()

    def ping(self) -> None:
        """Raises StoreError unless the shelf can be read now."""
        with self._storage.reading():
            pass

    def add(
        self,
        source: PathLike,
        name: str | None = None,
        embed: bool = True,
        *,
        follow: bool | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        embedder: str | None = None,
        force: bool = False,
        progress: Progress | None = None,
    ) -> Update:
        """Fetch, store and embed a source. The same source and name again is a refresh.

        An option that is None stays as it was, and an empty one is cleared.
        """
        from docshelf.update.options import GivenOptions

        included, excluded = (None if globs is None else several(globs) for globs in (include, exclude))
        given = GivenOptions(included, excluded, follow, embedder, embed, force, follow_now=bool(follow))
        with adding(self._storage, os.fspath(source), name) as own_name:
            return self._updater(progress).add(os.fspath(source), own_name, given)

    def libraries(self) -> list[Library]:
        with self._storage.catalog() as catalog:
            return list(map(catalog.describe, catalog.libraries))

    def library(self, library: str) -> Library:
        """The library that a name or a source stands for. A source is added on first use."""
        (label,) = self._snapshots.labels(library)
        with self._storage.catalog() as catalog:
            return catalog.describe(catalog.library(label))

    def details(self, library: str) -> LibraryDetails:
        from docshelf.reading.details import details_of

        with self._storage.catalog() as catalog:
            return details_of(catalog, catalog.library(library))

    def inventory(self) -> list[tuple[Library, LibraryDetails]]:
        """Every library with its details, from one state of the shelf."""
        from docshelf.reading.details import details_of

        with self._storage.catalog() as catalog:
            return [(catalog.describe(row), details_of(catalog, row)) for row in catalog.libraries]

    def page_titles(self, library: str) -> dict[str, str]:
        """By each page's ref."""
        from docshelf.reading.details import page_titles

        with self._storage.catalog() as catalog:
            return page_titles(catalog, library)

    def scope(self, question: str, library: Libraries = None) -> list[Library]:
        """The libraries that a search for this question would take."""
        labels = self._snapshots.labels(library) or self._snapshots.choose(question).labels
        with self._storage.catalog() as catalog:
            return list(map(catalog.describe, catalog.scope(labels)))

    @overload
    def embed(
        self, library: str, *, only_if_wanted: bool = ..., progress: Progress | None = ...
    ) -> Update: ...
    @overload
    def embed(self, library: None = None, *, only_if_wanted: bool = ...) -> Updates: ...
    def embed(
        self, library: str | None = None, *, only_if_wanted: bool = False, progress: Progress | None = None
    ) -> Update | Updates:
        """Finish the embedding of one library, or of all, without fetching any document.

        `only_if_wanted` passes over a library that was added with `embed=False`.
        """
        from docshelf.update.batch import embed_all

        if library is None:
            return embed_all(self._storage, self._updater(progress), only_if_wanted)
        with embedding():
            return self._updater(progress).embed(self._row(library), only_if_wanted)

    @overload
    def refresh(self, library: str, *, force: bool = ..., progress: Progress | None = ...) -> Update: ...
    @overload
    def refresh(self, library: None = None, *, force: bool = ...) -> Updates: ...
    def refresh(
        self, library: str | None = None, *, force: bool = False, progress: Progress | None = None
    ) -> Update | Updates:
        """Fetch, parse and embed what has changed in one library, or in all.

        Pages stay if what would replace them looks like an outage. `force` takes it all the same.
        """
        from docshelf.update.batch import refresh_all

        if library is None:
            return refresh_all(self._storage, self._updater(progress), force)
        row = self._row(library)
        with adding(self._storage, row.source, row.name):
            return self._updater(progress).refresh(row, force)

    def remove(self, library: str) -> Library:
        with self._storage.catalog() as catalog:
            described = catalog.describe(row := catalog.library(library))
        self._updater().remove(row)
        return described

    def copy(self, libraries: str | Sequence[str], to: Shelf | GivenLocation | None) -> Updates:
        """Copy built libraries, and the picks within them, to another shelf. "*" is every one.

        Nothing is fetched or embedded. None is the user's own shelf.
        """
        from docshelf.update.copying import copy_libraries

        with nullcontext(to) if isinstance(to, Shelf) else Shelf(to) as target:
            if target.path.resolve() == self.path.resolve():
                raise DocshelfError(f"Both shelves are {self.location}. Name another to copy from or to.")
            return copy_libraries(self._storage, target._storage, several(libraries), self._progress)

    def dependencies(self) -> list[ProjectLibrary]:
        """The packages that the project in the working folder depends on: what `sync(create=True)` lists."""
        from docshelf.project.manifest_entries import direct_dependencies

        return direct_dependencies(Path(working_folder()))

    def sync(
        self,
        manifest: PathLike | None = None,
        *,
        embed: bool = True,
        prune: bool = False,
        create: bool = False,
        force: bool = False,
        update: bool = False,
    ) -> Updates:
        """Add or refresh each library of a docshelf.toml, which `create` writes if there is none.

        `prune` also removes all other libraries. The result's `drift` is how the file differs from the
        project. `update` first writes the project's versions and missing dependencies into it.
        """
        from docshelf.update.batch import find_or_create_manifest, mend_manifest, sync

        path = Path(manifest) if manifest else find_or_create_manifest(create)
        relisted = mend_manifest(path) if update else ()
        return replace(sync(self._storage, self._updater(), path, embed, prune, force), relisted=relisted)

    def check(self) -> list[str]:
        """Verify the database and every index, rebuild damaged indexes, and say what was mended."""
        from docshelf.update.batch import check

        return check(self._storage, self._updater())

    def pages(self, library: str) -> list[Section]:
        """Each page of a library as one section: far cheaper than its whole table of contents."""
        with self._snapshots.reader(library) as reader:
            return reader.catalog.pages(reader.scope[0])

    def toc(self, library: str, page: str | None = None, depth: int | None = None) -> list[Section]:
        """The sections of a library in reading order, or those of a page or folder: `page`, or LIBRARY/PATH.

        `depth` keeps to so many levels of headings. With 0, each page is one section.
        """
        from docshelf.reading.contents import Contents

        library, path = self.split_target(library)
        with self._snapshots.reader(library) as reader:
            if not (path or page) and depth is None:
                return reader.toc()
            contents = Contents(reader, page or path)
            if not page:
                contents.require_pages()
            return contents.sections(depth)

    def outline(self, library: str, page: str | None = None, depth: int | None = None) -> Outline:
        """The same for someone to read. With no `depth`, a long one becomes an overview."""
        from docshelf.reading.contents import Contents

        library, path = self.split_target(library)
        with self._snapshots.reader(library) as reader:
            return Contents(reader, page or path).outline(depth)

    def split_target(self, target: str) -> tuple[str, str]:
        """The library and the path in LIBRARY[/PATH]. Nothing is added."""
        if not isinstance(target, str) or "/" not in target:  # a path object is a source
            return target, ""
        from docshelf.reading.contents import split_target

        with self._storage.catalog() as catalog:
            return split_target(catalog, target)

    def section(self, ref: str, library: Libraries = None) -> Section:
        """The one section that a ref, a heading or the end of a heading path means."""
        with self._snapshots.reader(library, [ref]) as reader:
            return reader.section(ref)

    def show(self, refs: str | Sequence[str], library: Libraries = None) -> list[Passage]:
        """Each section with its subsections, verbatim."""
        with self._reader(library, refs, search=False) as (reader, wanted):
            return reader.show(wanted)

    def read(self, ref: str, library: Libraries = None) -> str:
        """A section's Markdown, subsections included."""
        return "".join(passage.text for passage in self.show(ref, library))

    def search(
        self,
        question: str,
        library: Libraries = None,
        limit: int = 10,
        mode: Mode = "hybrid",
        *,
        also: Sequence[str] = (),
    ) -> list[Hit]:
        """`also` are other wordings of the question: best are the words that the docs probably use."""
        with self._snapshots.reader(library, search=True, question=question) as reader:
            return reader.search(question, limit, mode, also, judged=True)

    def context(
        self,
        question: str | None = None,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        *,
        also: Sequence[str] = (),
        format: ContextFormat = "markdown",
        mode: Mode = "hybrid",
        exclude: Iterable[Passage] = (),
        suggest: bool = False,
        model: Model = None,
        on_step: OnText | None = None,
    ) -> Context:
        """The picks and any that the model suggests, whole, then what search finds, less `exclude`."""
        with self._reader(library, picks, question, search=bool(question) or suggest) as (reader, refs):
            if suggest:
                from docshelf.answers.suggest import propose

                refs = propose(reader, question or "", budget, model, refs, on_step, format).added_to(refs)
            return reader.context(
                question, refs, budget, format=format, mode=mode, exclude=list(exclude), also=also
            )

    def changes(
        self,
        library: str,
        since: str,
        until: str | None = None,
        used: bool = False,
        budget: int = DEFAULT_BUDGET,
    ) -> Changes:
        """What changed from one version to another, or to the newest, with breaking changes first.

        `used` keeps to the names that the project in the working folder uses.
        """
        return self._snapshots.changes(library, since, until, used, budget)

    def meter(
        self,
        question: str | None = None,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        *,
        format: ContextFormat = "markdown",
    ) -> Meter:
        """What the picks cost, even when some are gone or they do not fit, and the context if they do."""
        from docshelf.picks.meter import measure

        with self._snapshots.reader(
            library, several(picks), search=bool(question), question=question or ""
        ) as reader:
            return measure(reader, question, several(picks), budget, format)

    @overload
    def ask(
        self,
        question: str,
        library: Libraries = ...,
        picks: Sequence[str] = ...,
        budget: int = ...,
        model: Model = ...,
        *,
        cls: type[T],
        **options: Any,
    ) -> T: ...
    @overload
    def ask(
        self,
        question: str,
        library: Libraries = ...,
        picks: Sequence[str] = ...,
        budget: int = ...,
        model: Model = ...,
        *,
        also: Sequence[str] = ...,
        suggest: bool = ...,
        explore: bool = ...,
        on_text: OnText | None = ...,
        on_step: OnText | None = ...,
    ) -> Answer: ...
    def ask(
        self,
        question: str,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
        **options: Any,
    ) -> Any:
        """A cited answer, streamed to `on_text`; or, given `cls`, an instance of that class."""
        from docshelf.answers.ask import ask

        with self._reader(library, picks, question) as (reader, refs):
            return ask(reader, question, refs, budget, model, **options)

    def show_prompt(
        self,
        question: str,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
        *,
        also: Sequence[str] = (),
    ) -> str:
        """What `ask` would send."""
        from docshelf.answers.ask import show_prompt

        with self._reader(library, picks, question) as (reader, refs):
            return show_prompt(reader, question, refs, budget, model, also=also)

    def suggest(
        self,
        question: str,
        library: Libraries = None,
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
        *,
        picks: Sequence[str] = (),
    ) -> list[Section]:
        """The sections that the model would pick from the table of contents."""
        from docshelf.answers.suggest import propose

        with self._reader(library, picks, question) as (reader, refs):
            return list(propose(reader, question, budget, model, refs).sections)

    def chat(
        self,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int | None = None,
        model: Model = None,
        *,
        resume: str | None = None,
        suggest: bool = False,
        inherit: bool = True,
        turns: Sequence[Turn] | None = None,
    ) -> Conversation:
        """A conversation about the docs, saved after every turn, unless the caller keeps its `turns`."""
        from docshelf.answers.conversation import Conversation

        conversation = Conversation(
            self._snapshots,
            self.saved_chats,
            library,
            several(picks),
            budget,
            model,
            resume,
            suggest=suggest,
            inherit=inherit,
            turns=turns,
        )
        return tied_to(self._project, conversation)

    def read_chat(self, id: str) -> ChatState:
        """A saved chat's settings and turns, even if its libraries are gone."""
        from docshelf.answers.chat_record import ChatRecord

        return ChatRecord(self.saved_chats, id).load()

    @cached_property
    def picks(self) -> Picks:
        """The saved sets of picks: `save`, `get`, `list` and `remove`."""
        from docshelf.picks.saving import Picks

        return tied_to(self._project, Picks(self._storage, self._snapshots))

    def compare(
        self,
        question: str,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
        suggest: bool = False,
        answers: bool = True,
        *,
        also: Sequence[str] = (),
        suggested: Sequence[str] = (),
        on_text: Callable[[str, str], object] | None = None,
    ) -> Comparison:
        """The picked, searched and combined contexts side by side, with answers if a model is set up.

        `suggested` are refs that a model chose earlier. `on_text` gets a side's name and more of its answer.
        """
        from docshelf.evaluation.compare import compare

        with self._reader(library, picks, question) as (reader, refs):
            return compare(
                reader,
                question,
                refs,
                budget,
                model,
                suggest,
                answers,
                also=also,
                suggested=suggested,
                on_text=on_text,
            )

    def eval(
        self,
        questions: PathLike | None = None,
        library: Libraries = None,
        budget: int = DEFAULT_BUDGET,
        *,
        min_recall: float = 0.0,
    ) -> Evaluation:
        """Score each search mode on a file of questions, or on the saved picks that have a question."""
        from docshelf.evaluation.scoring import evaluate

        file = Path(questions).expanduser() if questions else None
        with self._snapshots.reader(library, search=True) as reader:
            return evaluate(reader, file, budget, min_recall, self._progress)

    @contextmanager
    def _reader(
        self, library: Libraries, picks: str | Sequence[str], question: str | None = None, search: bool = True
    ) -> Iterator[tuple[Reader, Sequence[str]]]:
        """A reader, and the picks with each @NAME replaced by its sections."""
        refs: Sequence[str] = several(picks)
        with self._snapshots.reader(library, refs, search=search, question=question or "") as reader:
            if any(ref.startswith("@") for ref in refs):
                from docshelf.picks.saved_sets import expand

                refs = expand(reader.catalog, refs)
            yield reader, refs

    def _row(self, library: str) -> LibraryRow:
        with self._storage.catalog() as catalog:
            return catalog.library(library)

    def _updater(self, progress: Progress | None = None) -> Updater:
        from docshelf.update.updater import Updater

        return Updater(self._storage, progress or self._progress)
