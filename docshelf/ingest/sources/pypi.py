"""pypi:NAME[==VERSION]"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack

from pypi_simple import DistributionPackage

from docshelf.ingest.dependencies import python_version
from docshelf.ingest.reference import Api
from docshelf.ingest.source import Source
from docshelf.ingest.sources.archive import Archive
from docshelf.ingest.sources.documents import Item, keep_all, same_release
from docshelf.ingest.sources.index import find_release
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.metadata import Metadata
from docshelf.ingest.sources.package import Package, package_pages
from docshelf.ingest.sources.selection import is_module
from docshelf.ingest.sources.specs import Spec


def open_source(spec: Spec, job: Job) -> Source:
    release = find_release(spec.target, spec.version)
    first = release.sdist or release.wheel
    assert first  # a release is made of its files
    mark = job.release(first.digests.get("sha256", ""))

    if not spec.version and (used := python_version(spec.target)) not in (None, release.version):
        job.notes.append(f"This project uses {spec.target} {used}. For its docs, add {spec}=={used}.")

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if same_release(known, mark):
            yield from keep_all(known)
            return
        with ExitStack() as stack:

            def download(file: DistributionPackage) -> Archive:
                return stack.enter_context(Archive(release.index.download(file, job.progress), file.filename))

            archive = download(first)
            # A compiled package may have no Python among its sources, while its wheel has stubs.
            wants_wheel = release.sdist and not any(map(is_module, archive.paths))
            code = download(release.wheel) if wants_wheel and release.wheel else archive
            metadata = _metadata(archive)
            for path, readme in metadata.missing_readme(archive.paths).items():
                archive.put(path, readme)
            package = Package(
                name=spec.target,
                version=release.version,
                tree=archive,
                origin="source distribution" if release.sdist else "wheel",
                release=mark,
                repositories=metadata.repositories,
                sites=metadata.sites,
                page=next(iter(metadata.sites), f"{release.index.url}{spec.target}/"),
                registry=release.index.url,
                api=Api(code),
            )
            yield from package_pages(package, job, known)

    return job.source(spec, spec.target, release.version, pages)


def _metadata(archive: Archive) -> Metadata:
    in_wheel = (
        path for path in archive.paths if path.endswith(".dist-info/METADATA") and path.count("/") == 1
    )
    return Metadata(archive.read("PKG-INFO") or archive.read(next(in_wheel, "METADATA")) or b"")
