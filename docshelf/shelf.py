"""The one API. It wires the layers together, and loads each only when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from docshelf import settings
from docshelf.retrieval.catalog import Catalog
from docshelf.settings import DEFAULT_BUDGET
from docshelf.store.chats import SavedChats
from docshelf.store.storage import Storage
from docshelf.types import (
    Context,
    ContextFormat,
    Hit,
    Libraries,
    Library,
    Mode,
    Passage,
    Progress,
    Section,
    SourceOptions,
    Update,
    Updates,
    no_progress,
)
from docshelf.update.upkeep import SourcePolicy, Upkeep

if TYPE_CHECKING:
    from docshelf.assistant.answer import Answer
    from docshelf.assistant.conversation import Conversation
    from docshelf.assistant.messages import OnText
    from docshelf.assistant.providers import Model
    from docshelf.evaluation.compare import Comparison
    from docshelf.evaluation.scoring import Evaluation
    from docshelf.retrieval.picks import Picks
    from docshelf.retrieval.search import Searcher
    from docshelf.update.updater import Updater

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class Shelf:
    """A folder of libraries. One instance is safe across threads, and processes can share the folder."""

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        progress: Progress = no_progress,
        add_sources: SourcePolicy = True,
    ) -> None:
        """With `add_sources` off, `library=` takes names only; with "registry", packages too."""
        self.path = (Path(path).expanduser() if path else settings.home()).absolute()
        self._storage = Storage(self.path)
        self._progress = progress
        self._upkeep = Upkeep(self._storage, progress, add_sources)
        self.saved_chats = SavedChats(self._storage.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the shelf's files. They are opened again on the next use."""
        self.__dict__.pop("_searcher", None)
        self._storage.close()

    def add(
        self,
        source: PathLike,
        name: str | None = None,
        embed: bool = True,
        *,
        follow: bool = True,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        embedder: str | None = None,
        public_only: bool = False,
        progress: Progress | None = None,
    ) -> Update:
        """Fetch, store and embed a source. The same source and name again is a refresh."""
        options = SourceOptions(_several(include), _several(exclude), follow, public_only)
        return self._updater(progress).add(os.fspath(source), name, embed, embedder, options)

    def libraries(self) -> list[Library]:
        return self._upkeep.view(lambda catalog: [catalog.describe(row) for row in catalog.libraries])

    def library(self, library: str) -> Library:
        """The library that a name or a source stands for. A source is added on first use."""
        (label,) = self._upkeep.labels(library)
        return self._upkeep.view(lambda catalog: catalog.describe(catalog.library(label)))

    def embed(self, library: str) -> None:
        """Finish an embedding that was interrupted or left for later, without fetching anything."""
        self._updater().repair(self._upkeep.view(lambda catalog: catalog.library(library)))

    @overload
    def refresh(self, library: str) -> Update: ...
    @overload
    def refresh(self, library: None = None) -> Updates: ...
    def refresh(self, library: str | None = None) -> Update | Updates:
        """Fetch, parse and embed what has changed in one library, or in all."""
        from docshelf.update.batch import refresh_all

        if library is None:
            return refresh_all(self._storage, self._updater())
        return self._updater().refresh(self._upkeep.view(lambda catalog: catalog.library(library)))

    def remove(self, library: str) -> Library:
        row, described = self._upkeep.view(
            lambda catalog: (row := catalog.library(library), catalog.describe(row))
        )
        self._updater().remove(row)
        return described

    def sync(self, manifest: PathLike | None = None, *, embed: bool = True, prune: bool = False) -> Updates:
        """Add or refresh each library of a docshelf.toml. `prune` also removes all others."""
        from docshelf.update.batch import sync

        return sync(self._storage, self._updater(), Path(manifest) if manifest else None, embed, prune)

    def check(self) -> list[str]:
        """Verify the database and every index, rebuild damaged indexes, and say what was mended."""
        from docshelf.update.batch import check

        return check(self._storage, self._updater())

    def pages(self, library: str) -> list[Section]:
        """Each page of a library as one section: far cheaper than its whole table of contents."""
        (label,) = self._upkeep.labels(library)
        return self._upkeep.view(lambda catalog: catalog.pages(label))

    def toc(self, library: str, page: str | None = None) -> list[Section]:
        """The sections of a library, or of one of its pages, in reading order."""
        (label,) = self._upkeep.labels(library)
        return self._upkeep.view(lambda catalog: catalog.toc(label, page))

    def section(self, ref: str, library: Libraries = None) -> Section:
        """The one section that a ref, a heading or the end of a heading path means."""
        labels = self._upkeep.labels(library)
        return self._upkeep.view(lambda catalog: catalog.section(ref, labels))

    def show(self, refs: str | Sequence[str], library: Libraries = None) -> list[Passage]:
        """Each section with its subsections, verbatim."""
        labels, wanted = self._upkeep.labels(library), self._expand(refs)
        return self._upkeep.view(lambda catalog: [catalog.passage(ref, labels) for ref in wanted])

    def read(self, ref: str, library: Libraries = None) -> str:
        """A section's Markdown, subsections included."""
        return "".join(passage.text for passage in self.show(ref, library))

    def search(
        self, question: str, library: Libraries = None, limit: int = 10, mode: Mode = "hybrid"
    ) -> list[Hit]:
        labels = self._upkeep.labels(library)

        def job(catalog: Catalog, watch: Callable[[Hit], Hit]) -> list[Hit]:
            return list(map(watch, self._searcher.search(catalog, labels, question, limit, mode)))

        return self._upkeep.fresh(job)

    def context(
        self,
        question: str | None = None,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        *,
        format: ContextFormat = "markdown",
        mode: Mode = "hybrid",
        exclude: Iterable[Passage] = (),
    ) -> Context:
        """The picks, whole and first, then what search finds, less the passages in `exclude`."""
        from docshelf.retrieval.context import build_context

        labels, refs, sent = self._upkeep.labels(library), self._expand(picks), list(exclude)

        def job(catalog: Catalog, watch: Callable[[Passage], Passage]) -> Context:
            picked = [watch(catalog.passage(ref, labels)) for ref in refs]
            if not question:
                catalog.scope(labels)
                return build_context(picked, (), budget, format, sent)
            return self._searcher.context(
                catalog, labels, question, picked, budget, format, sent, mode, watch
            )

        return self._upkeep.fresh(job)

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
        from docshelf.assistant.answer import ask

        return ask(self, question, library, _several(picks), budget, model, **options)

    def show_prompt(
        self,
        question: str,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
    ) -> str:
        """What `ask` would send."""
        from docshelf.assistant.answer import show_prompt

        return show_prompt(self, question, library, picks, budget, model)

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
        from docshelf.assistant.suggest import suggest

        return suggest(self, question, library, budget, model, picks)

    def chat(
        self,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
        *,
        resume: str | None = None,
        suggest: bool = False,
    ) -> Conversation:
        """A conversation about the docs, saved after every turn."""
        from docshelf.assistant.conversation import Conversation

        return Conversation(
            self, self.saved_chats, library, _several(picks), budget, model, resume, suggest=suggest
        )

    @cached_property
    def picks(self) -> Picks:
        """The saved sets of picks: `save`, `get`, `list` and `remove`."""
        from docshelf.retrieval.picks import Picks

        return Picks(self._storage.database, self._upkeep)

    def compare(
        self,
        question: str,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        model: Model = None,
        suggest: bool = False,
        answers: bool = True,
    ) -> Comparison:
        """The picked, searched and combined contexts side by side, with answers if a model is set up."""
        from docshelf.evaluation.compare import compare

        return compare(self, question, library, _several(picks), budget, model, suggest, answers)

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

        names, file = self._upkeep.labels(library), Path(questions).expanduser() if questions else None
        labels = self._upkeep.view(lambda catalog: [catalog.label(catalog.library(name)) for name in names])
        return evaluate(self, file, labels, budget, min_recall, self._progress)

    def _expand(self, refs: str | Sequence[str]) -> Sequence[str]:
        wanted = _several(refs)
        return self.picks.expand(wanted) if any(ref.startswith("@") for ref in wanted) else wanted

    @cached_property
    def _searcher(self) -> Searcher:
        from docshelf.retrieval.search import Searcher

        return Searcher(self._storage.generations, self._storage.vectors)

    def _updater(self, progress: Progress | None = None) -> Updater:
        from docshelf.update.updater import Updater

        return Updater(self._storage, progress or self._progress)


def _several(items: str | Iterable[str]) -> tuple[str, ...]:
    return (items,) if isinstance(items, str) else tuple(items)
