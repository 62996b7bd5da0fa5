"""The options of an add. One that is not given stays as it was."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from docshelf import settings
from docshelf.advice import Advice, Aside, Do
from docshelf.retrieval.index.recipes import current_recipe
from docshelf.settings import DEFAULT_EMBEDDER
from docshelf.store.library_row import LibraryRow
from docshelf.types import SourceOptions


@dataclass(frozen=True, slots=True)
class GivenOptions:
    """None is not given. An empty value goes back to the default."""

    include: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    follow: bool | None = None
    embedder: str | None = None
    # These two are about one run, not about what the library holds, so no later add inherits them.
    embed: bool = True
    force: bool = False  # take the source as it is, even if that looks like trouble
    project: Path | None = None  # whose settings say where a package comes from, if not the working folder's
    by_project: bool = False  # see SourceOptions
    for_comparison: bool = False  # a refresh keeps this mark of a library, and an add lifts it
    is_quick: bool = False  # a question is waiting
    follow_now: bool = False  # the user asked this very add to follow links, whatever DOCSHELF_FOLLOW says
    # For a sync, which shares its work with others that run at the same time.
    waits: bool = True  # for another writer of the library
    earlier_refreshes: frozenset[float] | None = None  # when it began; any other refresh since then will do

    @property
    def may_follow(self) -> bool:
        return self.follow_now or settings.follow()

    def source_options(self, earlier: LibraryRow | None) -> SourceOptions:
        old = earlier.source_options if earlier else SourceOptions()
        return SourceOptions(
            old.include if self.include is None else tuple(filter(None, self.include)),
            old.exclude if self.exclude is None else tuple(filter(None, self.exclude)),
            old.follow if self.follow is None else self.follow,
            self.by_project,
        )

    def model(self, earlier: LibraryRow | None) -> str:
        model = (earlier.embedder if earlier and self.embedder is None else self.embedder) or DEFAULT_EMBEDDER
        # Vectors of an older recipe serve until an update has the time to make new ones.
        keeps_vectors = earlier and earlier.embedder == model and (self.is_quick or not self.embed)
        return model if keeps_vectors else current_recipe(model)

    def is_done(self, library: LibraryRow, spec: str) -> bool:
        """Whether another sync has just made the library from this source, with these options."""
        if self.earlier_refreshes is None or self.force or library.is_local:
            return False
        is_alike = (library.source, library.source_options) == (spec, self.source_options(library))
        return is_alike and library.refreshed not in self.earlier_refreshes

    def notes(self, earlier: LibraryRow | None) -> list[str]:
        """What narrows the library though it was not asked for this time, and how to lift it."""
        advice = self._clearing(self.source_options(earlier))
        return [Aside(advice)] if advice else []

    def _clearing(self, options: SourceOptions) -> Advice | None:
        flags, lifts, words = [], [], []
        for name, given, globs in (
            ("include", self.include, options.include),
            ("exclude", self.exclude, options.exclude),
        ):
            if given is None and globs:
                flags += [f"--{name} {shlex.quote(glob)}" for glob in globs]
                lifts.append(f"--{name}=")
                words.append(f"{name.title()} {', '.join(globs)}")
        if self.follow is None and not options.follow:
            flags.append("--no-follow")
            lifts.append("--follow")
            words.append("links are not followed")
        text = f"Kept from the last add: {' '.join(flags)}. To clear that, add it with `{' '.join(lifts)}`."
        return Advice(Do.CLEAR_OPTIONS, text, kept="; ".join(words)) if flags else None
