"""installed:NAME, read from the project's environment as files. Nothing in it is imported or run."""

import csv
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.files.selection import SelectionScope
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.python_metadata import Metadata
from docshelf.ingest.packages.python_stubs import installed_stubs, lacks_types
from docshelf.ingest.reference.python.module_files import StubFiles
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.source import Item, Source
from docshelf.project.environment import find_environment, node_package, project_folders, python_package
from docshelf.project.tool_files import read_json, table
from docshelf.project.unpublished import Unpublished
from docshelf.project.workspaces import declared_range
from docshelf.settings import DOCUMENT_SIZE
from docshelf.specs import Spec, local_path, python_name


class _Distribution:
    """The files that one distribution put in site-packages, and its description as a README."""

    def __init__(self, info: Path, name: str) -> None:
        self._root = info.parent
        self._metadata = info / ("METADATA" if info.suffix == ".dist-info" else "PKG-INFO")
        listed = [row[0] for row in csv.reader(_text(info / "RECORD").splitlines()) if row]
        # System packagers often leave RECORD out.
        tops = _text(info / "top_level.txt").split() or [name.replace("-", "_")]
        self._files = dict.fromkeys(
            path
            for path in listed or self._below(tops)
            if not path.startswith(("..", "/", info.name))
            and "/../" not in path
            and not path.endswith(".pyc")
        )
        self._readme = Metadata(_text(self._metadata).encode()).missing_readme([])
        self.links: dict[str, str] = {}
        self.paths: Collection[str] = {**self._files, **self._readme}.keys()

    def _below(self, tops: list[str]) -> Iterator[str]:
        for top in filter(str.isidentifier, tops):
            found = [self._root / f"{top}.py", *(self._root / top).rglob("*")]
            yield from (file.relative_to(self._root).as_posix() for file in found if file.is_file())

    def load(self, path: str) -> bytes | None:
        if path in self._readme or path not in self._files:
            return self._readme.get(path)
        DOCUMENT_SIZE.check((self._root / path).stat().st_size, path)
        return (self._root / path).read_bytes()

    def read(self, path: str) -> bytes | None:
        try:
            return self.load(path)
        except OSError:
            return None

    def link(self, path: str) -> str:
        return (self._root / path if path in self._files else self._metadata).as_uri()


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    place = Path(spec.place) if spec.place else None
    if found := python_package(spec.target, place):
        return _open_python(spec, *found, ingestion)
    if place and (module := node_package(spec.target, place)):
        from docshelf.ingest.sources import npm

        ingestion.options = replace(ingestion.options, follow=False)
        return npm.open_installed(spec, module, ingestion)
    raise _not_installed(spec.target, place)


def _not_installed(name: str, place: Path | None) -> SourceError:
    folders = list(project_folders(place))
    node_project = next((folder for folder in folders if (folder / "package.json").exists()), None)
    environment = None if place and place == node_project else place or find_environment()
    is_node = name.startswith("@") or (
        node_project and (not environment or declared_range(name, read_json(node_project / "package.json")))
    )
    published = Spec("npm", name) if is_node else Spec("pypi", python_name(name))
    otherwise = "" if published in Unpublished(folders) else f", or add {published}"
    if where := "node_modules" if is_node else environment:
        return SourceError(f"{name} is not installed in {where}. Install it{otherwise}.")
    return SourceError(
        f"Found no environment to look for {name} in. Activate the project's or run this beside its .venv"
        f"{otherwise}."
    )


def _open_python(spec: Spec, info: Path, version: str, ingestion: Ingestion) -> Source:
    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if checkout := _editable_checkout(info):
            ingestion.notes.append(f"Used the editable install at {checkout}.")
            folder = Folder(checkout, ingestion.selection)
            yield from ingestion.folder_pages(
                folder, ingestion.choose(folder, SelectionScope.RELEASE), known, reference=True
            )
            return
        published = Spec("pypi", python_name(spec.target), version)
        files = _Distribution(info, spec.target)
        reader = ingestion.reader(files, files.link)
        if not _is_direct(info) and published not in Unpublished(list(project_folders(Path(spec.place)))):
            ingestion.notes.append(f"For guides that are not installed, add {published}.")
            reader.fields = lambda stamp: {"published": str(published)}
        if lacks_types(files.paths) and (found := installed_stubs(spec.target, Path(spec.place))):
            stubs = _Distribution(found, spec.target)
            reader.api = PythonReference(reader.tree, StubFiles(stubs, stubs.link))
        yield from reader.pages(ingestion.choose(files, SelectionScope.RELEASE), known)
        yield from reader.reference(known, ingestion.selection)

    return ingestion.source(spec, python_name(spec.target), version, pages)


def _is_direct(info: Path) -> bool:
    """Whether it was installed from a path, a repository or a URL. conda's all claim to be."""
    return (info / "direct_url.json").exists() and _text(info / "INSTALLER").strip() != "conda"


def _editable_checkout(info: Path) -> Path | None:
    origin = read_json(info / "direct_url.json")
    if not table(origin, "dir_info").get("editable"):
        return None
    checkout = Path(os.path.realpath(local_path(str(origin.get("url")))))
    if not checkout.is_dir():
        raise SourceError(
            f"The editable install points to {checkout}, which is gone. Install the package again."
        )
    return checkout


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
