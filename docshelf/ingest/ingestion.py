"""What every kind of source needs while it is read."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.files.documents import DocumentReader
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.files.selection import FileSelection, SelectionScope, scope_of
from docshelf.ingest.reference.pages import ApiReference
from docshelf.ingest.source import Item, Kept, Source
from docshelf.specs import Spec
from docshelf.types import Problem, Progress, SourceOptions


class Ingestion:
    def __init__(self, options: SourceOptions, progress: Progress) -> None:
        self.options = options
        self.progress = progress
        self.selection = FileSelection(options)
        self.notes: list[str] = []
        self.statuses: dict[str, str] = {}

    def choose(self, tree: FileTree, scope: SelectionScope | None = None, under: str = "") -> list[str]:
        """The tree's documents. A file that has several names is taken once, under its own if possible."""
        documents = self.selection.choose(tree.paths, scope or scope_of(tree.paths.__contains__), under)
        names: dict[str, str] = {}
        for path in sorted(documents, key=tree.links.__contains__):
            names.setdefault(tree.links.get(path, path), path)
        return sorted(names.values())

    def reader(self, tree: FileTree, link: Callable[[str], str]) -> DocumentReader:
        return DocumentReader(tree, link, self.progress, ApiReference(tree))

    def folder_pages(
        self, folder: Folder, documents: list[str], known: Mapping[str, str], *, reference: bool = False
    ) -> Iterator[Item]:
        reader = self.reader(folder, folder.link)
        reader.fields = folder.watch
        yield from reader.pages(documents, known)
        if reference:
            yield from reader.reference(known, self.selection)
        yield from folder.problems
        unreadable = tuple(problem.path for problem in folder.problems if problem.kind == "failed")
        yield from (Kept(page, stamp) for page, stamp in known.items() if page.startswith(unreadable))
        self.statuses |= folder.statuses

    def release(self, identity: str) -> str:
        """A mark for pages that follow from one published file and the options, if the file is known."""
        choices = (identity, self.selection.globs, self.options.follow)
        return identity and stamps.digest(repr(choices).encode())

    def source(
        self, spec: Spec, name: str, version: str, pages: Callable[[Mapping[str, str]], Iterable[Item]]
    ) -> Source:
        def checked(known: Mapping[str, str]) -> Iterator[Item]:
            return self._require_pages(pages(known), str(spec))

        return Source(str(spec), spec.family, name, version, checked, self.notes, self.statuses)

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
            raise SourceError(f"Nothing could be read from {subject}. {first.path}: {reason}")
        if self.options.include or self.options.exclude:
            raise SourceError(f"No document in {subject} passes --include and --exclude. Check the globs.")
        advice = self.selection.notes() or ["Give a source with Markdown, reStructuredText, HTML or text."]
        raise SourceError(f"Found no documents in {subject}. {advice[0]}")
