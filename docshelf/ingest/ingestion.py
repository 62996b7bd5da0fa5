"""What every kind of source needs while it is read."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from docshelf.advice import Advice, Do
from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.files.documents import EMPTIED, DocumentReader
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.files.printed import needless_pdfs
from docshelf.ingest.files.privacy import Screened
from docshelf.ingest.files.repository import git_program
from docshelf.ingest.files.selection import FileSelection, SelectionScope, scope_of
from docshelf.ingest.origin import Lookup
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.source import LEFT_OUT, Absence, Evidence, Item, Kept, Source
from docshelf.specs import Spec
from docshelf.types import Problem, Progress, SourceOptions


class Ingestion:
    def __init__(self, options: SourceOptions, progress: Progress, lookup: Lookup) -> None:
        self.options = options
        self.progress = progress
        self.lookup = lookup
        self.selection = FileSelection(options)
        self.notes: list[str] = []
        self.statuses: dict[str, str] = {}
        self.evidence = Evidence()
        self._there: list[Callable[[str], bool]] = []  # for each tree, whether it has a file
        self._private: list[Callable[[str], bool]] = []  # and whether that is private
        self.evidence.is_private = self._is_private

    def choose(self, tree: FileTree, scope: SelectionScope | None = None, under: str = "") -> list[str]:
        """The tree's documents. A file that has several names is taken once, under its own if possible."""
        documents = self.selection.choose(tree.paths, scope or scope_of(tree.paths.__contains__), under)
        needless = needless_pdfs(documents, tree)
        documents = [path for path in documents if not self.selection.leaves_out(path, needless.get(path))]
        self._there.append(tree.paths.__contains__)
        names: dict[str, str] = {}
        for path in sorted(documents, key=tree.links.__contains__):
            names.setdefault(tree.links.get(path, path), path)
        return sorted(names.values())

    def preview(self, paths: Collection[str], scope: SelectionScope) -> list[str]:
        """What `choose` would take, with nothing reported as left out."""
        return FileSelection(self.options).choose(paths, scope)

    def reader(self, tree: FileTree, link: Callable[[str], str]) -> DocumentReader:
        if not isinstance(tree, Folder | Screened):  # these keep private files out themselves
            tree = Screened(tree, self.selection)
        self._private.append(tree.is_private)
        reader = DocumentReader(tree, link, self.progress, PythonReference(tree))
        reader.is_passed_over = self.selection.passed_over.__contains__
        return reader

    def folder_pages(
        self, folder: Folder, documents: list[str], known: Mapping[str, str], *, reference: bool = False
    ) -> Iterator[Item]:
        reader = self.reader(folder, folder.link)
        reader.fields = folder.watch
        self._there.append(lambda path: os.path.lexists(folder.root / path))  # a folder lists no ignored file
        yield from reader.pages(documents, known)
        if reference:
            yield from reader.reference(known, self.selection)
        yield from folder.problems
        unreadable = tuple(problem.path for problem in folder.problems if problem.kind == "failed")
        yield from (Kept(page, stamp) for page, stamp in known.items() if page.startswith(unreadable))
        self.statuses |= folder.statuses

    def release(self, identity: str) -> str:
        """A mark for pages that follow from one published file and the options, if the file is known."""
        choices = (identity, self.selection.globs, self.options.follow, bool(git_program()))
        return identity and stamps.digest(repr(choices).encode())

    def source(
        self, spec: Spec, name: str, version: str, pages: Callable[[Mapping[str, str]], Iterable[Item]]
    ) -> Source:
        def checked(known: Mapping[str, str]) -> Iterator[Item]:
            return self._require_pages(self._noting_absences(pages(known), known), str(spec))

        return Source(
            str(spec), spec.family, name, version, checked, self.notes, self.statuses, self.evidence
        )

    def _is_private(self, stamp: str) -> bool:
        files = stamps.of_any_release(stamp).get("files", {})
        return any(is_private(file) for file in files if files[file] for is_private in self._private)

    def _noting_absences(self, items: Iterable[Item], known: Mapping[str, str]) -> Iterator[Item]:
        """A stored page whose file is still there, and was not taken, is left out on purpose."""
        absent, absences = set(known), self.evidence.absences
        for item in items:
            if not isinstance(item, Problem):
                absent.discard(item.path)
            elif item.reason == EMPTIED:
                absences[item.path] = Absence("gone", EMPTIED)
            yield item
        for path in absent:
            files = stamps.of_any_release(known[path]).get("files", {})
            if any(has(file) for file in ([path] if path in files else files) for has in self._there):
                absences.setdefault(path, LEFT_OUT)

    def _require_pages(self, items: Iterable[Item], subject: str) -> Iterator[Item]:
        """Pass the items on, one page a path, and raise at their end if none was a page."""
        paths: set[str] = set()
        problems: list[Problem] = []
        for item in items:
            if isinstance(item, Problem):
                problems.append(item)
                yield item
            elif item.path not in paths:
                paths.add(item.path)
                yield item
        self.notes += self.selection.notes()
        if paths:
            return
        if problems:
            first = min(problems, key=lambda problem: problem.kind != "failed")
            reason = first.reason if first.reason.endswith(".") else f"{first.reason}. Check the source."
            raise SourceError(f"Nothing could be read from {subject}. {first.path}:", reason)
        if self.options.include or self.options.exclude:
            raise SourceError(
                Advice(
                    Do.CHECK_GLOBS,
                    f"No document in {subject} passes --include and --exclude. Check the globs.",
                    source=str(subject),
                )
            )
        advice = self.selection.notes() or ["Give a source with Markdown, reStructuredText, HTML or text."]
        raise SourceError(f"Found no documents in {subject}.", advice[0])
