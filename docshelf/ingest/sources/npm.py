"""npm:NAME[@VERSION], from the project's node_modules or through the npm command."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.origin import NO_REGISTRY, Binding
from docshelf.ingest.packages.early_download import EarlyDownload
from docshelf.ingest.packages.node_reference import TypeSources, node_pages
from docshelf.ingest.packages.node_types import PackageFolder
from docshelf.ingest.packages.npm_command import default_registry, download, run_npm, unknown_package
from docshelf.ingest.packages.npm_registry import private_host, registry_for
from docshelf.ingest.packages.package import Package
from docshelf.ingest.source import Item, Source, keep_all
from docshelf.ingest.stamps import same_release
from docshelf.project.environment import NodePackage, node_package, project_folders
from docshelf.project.tool_files import parse_json
from docshelf.project.unpublished import Unpublished
from docshelf.project.versions import node_version
from docshelf.specs import Spec, package_name, split_login
from docshelf.types import PackageOrigin

_EXACT = re.compile(r"\d+\.\d+\.\d+([-+][\w.+-]+)?", re.A)


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    binding = ingestion.lookup.bind(lambda folders: _knows(spec, folders))
    folders = binding.folders
    installed = node_package(spec.target, folders[0]) if folders else None
    if installed and spec.version == installed.version:
        source = open_installed(spec, installed, ingestion, folders)
        return replace(source, origin=_installed_origin(spec, binding))
    Unpublished(folders).refuse(spec)
    registry = registry_for(spec.target, folders, lambda: default_registry(spec))
    if binding.host and binding.host != private_host(registry.url or default_registry(spec)):
        raise binding.lost(spec)
    wanted = f"{spec.target}@{spec.version or 'latest'}"
    found = run_npm(spec, registry, "view", wanted, "name", "version", "dist", "gitHead")
    matches = [match for match in (found if isinstance(found, list) else [found]) if isinstance(match, dict)]
    exact = [match for match in matches if _EXACT.fullmatch(str(match.get("version")))]
    if not exact:
        raise unknown_package(spec, registry)
    newest = max(exact, key=lambda match: [int(part) for part in re.findall(r"\d+", match["version"])[:3]])
    version, dist = newest["version"], newest.get("dist", {})
    mark = ingestion.release(dist.get("integrity") or dist.get("shasum", ""))
    tarball = split_login(dist.get("tarball", ""))[0].partition("?")[0]
    if not spec.version and (used := node_version(spec.target)) not in (None, version):
        ingestion.notes.append(f"This project uses {spec.target} {used}. For its docs, add {spec}@{used}.")

    early = EarlyDownload(lambda: download(spec, registry, version))

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if same_release(known, mark):
            yield from keep_all(known)
            return
        with early.take() as archive:
            package = _package(spec, version, archive, mark, tarball)
            package = replace(package, commit=str(newest.get("gitHead") or ""))
            yield from node_pages(package, TypeSources(folders, registry), ingestion, known)

    host = private_host(registry.url)
    origin = binding.origin(host, bool(host and registry.file))
    return replace(
        ingestion.source(spec, package_name(spec.target), version, pages), origin=origin, download=early.fetch
    )


def _knows(spec: Spec, folders: list[Path]) -> bool:
    """Whether the project names a registry for the package, or uses it and so has asked one already."""
    if spec in Unpublished(folders) or (folders and node_version(spec.target, folders[0])):
        return True
    return bool(registry_for(spec.target, folders, lambda: "").file)


def _installed_origin(spec: Spec, binding: Binding) -> PackageOrigin:
    """Where it would come from, for the day when node_modules no longer has it."""
    with suppress(SourceError):
        if spec not in Unpublished(binding.folders):
            registry = registry_for(spec.target, binding.folders, lambda: "")
            host = private_host(registry.url)
            return binding.origin(host, bool(host and registry.file))
    return binding.origin(NO_REGISTRY, True)


def open_installed(
    spec: Spec, installed: NodePackage, ingestion: Ingestion, folders: list[Path] | None = None
) -> Source:
    """With the project's `folders`, types that are not installed are asked of its registries."""

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        folder = PackageFolder(installed.location, ingestion.selection)
        package = _package(spec, installed.version, folder, "", "")
        published = Spec("npm", spec.target, installed.version)
        if published not in Unpublished(list(project_folders(installed.project))):
            package = replace(package, published=str(published))
        package = replace(package, origin="installed package", link=folder.link)
        return node_pages(package, TypeSources(folders, project=installed.project), ingestion, known)

    return ingestion.source(spec, package_name(spec.target), installed.version, pages)


def _package(spec: Spec, version: str, tree: FileTree, mark: str, tarball: str) -> Package:
    manifest = parse_json(tree.read("package.json") or b"")
    repository = manifest.get("repository")
    place = repository if isinstance(repository, dict) else {"url": repository}
    homepage = str(manifest.get("homepage", ""))
    sites = [homepage] if homepage.startswith("http") else []
    return Package(
        name=spec.target,
        version=version,
        tree=tree,
        origin="npm package",
        release=mark,
        repositories=[str(place.get("url") or "")],
        other_links=sites,
        sites=sites,
        page=_published_page(spec.target, version, tarball),
        registry=tarball,
        folder=str(place.get("directory") or "").strip("./"),
    )


def _published_page(name: str, version: str, tarball: str) -> str:
    """The public registry has a page for each version. Of any other, only the file is known."""
    site = tarball.split("/")[2].replace("registry.", "www.") if "//registry.npmjs." in tarball else ""
    return f"https://{site}/package/{name}/v/{version}" if site and not private_host(tarball) else tarball
