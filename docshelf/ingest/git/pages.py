"""What sources and packages share when they read a repository's documents."""

from collections.abc import Callable, Mapping, Sequence

from docshelf.ingest import stamps
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.documents import DocumentReader
from docshelf.ingest.files.selection import in_docs
from docshelf.ingest.git.hosts import GITHUB, HostedRepository
from docshelf.ingest.git.remote import Revision
from docshelf.ingest.git.tree import GitTree
from docshelf.ingest.source import Absence, Evidence, Item
from docshelf.types import Problem


def commit_pages(
    tree: GitTree, reader: DocumentReader, documents: Sequence[str], known: Mapping[str, str]
) -> list[Item]:
    tree.prefetch(documents)
    items = list(reader.pages(documents, known))
    tree.check()
    submodules = (path for path in tree.submodules if in_docs(f"{path}/") and "theme" not in path)
    return [
        *items,
        *(Problem("skipped", f"{path}/", "it is a submodule. Add it as git:URL.") for path in submodules),
    ]


def file_links(hosted: HostedRepository, ref: str, tree: FileTree) -> Callable[[str], str]:
    """A host shows nothing below a link to a folder."""
    return lambda path: hosted.file_url(ref, tree.links.get(path, path))


def linked_ref(hosted: HostedRepository, revision: Revision, *, is_default: bool = False) -> str:
    """A link to a commit would change every page at every push. It serves only where a name is ambiguous."""
    if revision.has_namesake:
        return revision.commit
    return "HEAD" if is_default and hosted.forge is GITHUB else revision.ref


def hold_hidden_pages(archive: Archive, known: Mapping[str, str], evidence: Evidence, cause: str) -> None:
    """A page that git gave is not gone just because an archive lacks it."""
    for path, stamp in known.items():
        if path not in archive.paths and stamps.of_any_release(stamp).get("git"):
            evidence.absences[path] = Absence("unusable", f"the archive lacks it, and git failed: {cause}")
