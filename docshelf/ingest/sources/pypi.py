"""pypi:NAME[==VERSION]"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from pypi_simple import DistributionPackage

from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.selection import is_module
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.early_download import EarlyDownload
from docshelf.ingest.packages.finding_docs import package_pages
from docshelf.ingest.packages.index_choice import indexes_for
from docshelf.ingest.packages.package import Package
from docshelf.ingest.packages.python_index import PythonIndex
from docshelf.ingest.packages.python_metadata import Metadata
from docshelf.ingest.packages.python_release import find_release
from docshelf.ingest.packages.python_stubs import fetch_stubs, lacks_types
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.source import Item, Source, keep_all
from docshelf.ingest.stamps import same_release
from docshelf.project.dependencies import python_dependencies
from docshelf.project.lock_files import locked_python_version
from docshelf.project.unpublished import Unpublished
from docshelf.project.versions import python_version
from docshelf.specs import Spec


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    binding = ingestion.lookup.bind(lambda folders: _knows(spec, folders))
    indexes = indexes_for(spec.target, binding.folders)
    Unpublished(binding.folders).refuse(spec)
    if binding.host and not (indexes := [index for index in indexes if index.host == binding.host]):
        raise binding.lost(spec)
    release = find_release(spec.target, spec.version, indexes)
    ingestion.notes += release.notes
    first = release.sdist or release.wheel
    assert first  # a release is made of its files
    mark = ingestion.release(first.digests.get("sha256", ""))

    if not spec.version and (used := python_version(spec.target)) not in (None, release.version):
        ingestion.notes.append(f"This project uses {spec.target} {used}. For its docs, add {spec}=={used}.")

    def unpack(file: DistributionPackage) -> Archive:
        data = early.take() if file is first else release.index.download(file, ingestion.progress)
        return Archive(data, file.filename)

    early = EarlyDownload(lambda: release.index.download(first, ingestion.progress))

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if same_release(known, mark):
            yield from keep_all(known)
            return
        with ExitStack() as stack:

            def download(file: DistributionPackage) -> Archive:
                return stack.enter_context(unpack(file))

            archive = download(first)
            # A compiled package may have no Python among its sources, while its wheel has stubs.
            wants_wheel = release.sdist and not any(map(is_module, archive.paths))
            code = download(release.wheel) if wants_wheel and release.wheel else archive
            stubs, is_settled = None, True
            if lacks_types(code.paths):
                stubs, is_settled = fetch_stubs(
                    spec.target, release, binding.folders, download, ingestion.notes
                )
            metadata = _metadata(archive)
            for path, readme in (made_up := metadata.missing_readme(archive.paths)).items():
                archive.put(path, readme)
            package = Package(
                name=spec.target,
                version=release.version,
                tree=archive,
                origin="source distribution" if release.sdist else "wheel",
                release=mark if is_settled else "",
                repositories=metadata.repositories,
                other_links=metadata.other_links,
                sites=metadata.sites,
                page=_published_page(release.index, spec.target, release.version),
                made_up=made_up.keys(),
                registry=release.index.label,
                api=PythonReference(code, stubs),
            )
            yield from package_pages(package, ingestion, known)

    index = release.index
    is_cache = index.host.startswith("file:") and not index.is_private
    host = "" if index.is_pypi or is_cache else index.host
    origin = binding.origin(host, bool(host and index.setting.file))
    return replace(
        ingestion.source(spec, spec.target, release.version, pages), origin=origin, download=early.fetch
    )


def _published_page(index: PythonIndex, name: str, version: str) -> str:
    """Other indexes have no page for one version, only the list of all files."""
    return urljoin(index.label, f"/project/{name}/{version}/") if index.is_pypi else index.page(name)


def _knows(spec: Spec, folders: list[Path]) -> bool:
    """Whether the project names an index for the package, or uses it and so has asked one already."""
    if any(index.setting.file for index in indexes_for(spec.target, folders)) or spec in Unpublished(folders):
        return True
    # Not by what is installed: the activated environment may be another project's.
    return any(
        spec.target in python_dependencies(folder) or locked_python_version(spec.target, folder, folders[0])
        for folder in folders
    )


def _metadata(archive: Archive) -> Metadata:
    in_wheel = (
        path for path in archive.paths if path.endswith(".dist-info/METADATA") and path.count("/") == 1
    )
    return Metadata(archive.read("PKG-INFO") or archive.read(next(in_wheel, "METADATA")) or b"")
