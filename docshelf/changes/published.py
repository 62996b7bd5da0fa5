"""Asking a registry or a repository which versions there are. No documents are fetched."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from docshelf.changes.releases import ReleaseNumber, newest_of, release_number, tagged_number
from docshelf.errors import LimitError, NotFoundError, SourceError
from docshelf.ingest.git.hosts import on_github
from docshelf.ingest.git.remote import Remote
from docshelf.ingest.git.tags import release_tag
from docshelf.ingest.origin import Lookup
from docshelf.ingest.packages.index_choice import indexes_for
from docshelf.ingest.packages.npm_command import default_registry
from docshelf.ingest.packages.npm_registry import private_host, registry_for
from docshelf.ingest.packages.python_release import find_release
from docshelf.ingest.sources import open_source
from docshelf.project.code_root import own_names, project_registries
from docshelf.project.environment import project_folders
from docshelf.project.in_use import current_project
from docshelf.project.unpublished import Unpublished
from docshelf.project.versions import node_version, python_version
from docshelf.specs import Spec, is_npm_name, parse_spec, python_name
from docshelf.store.library_row import LibraryRow
from docshelf.types import SourceOptions, no_progress


def published_source(family: str, wanted: ReleaseNumber | None, like: LibraryRow | None) -> Spec:
    """The source of that release, of the newest in that series, or of the newest of all.

    A package is looked for where the library `like` it came from.
    """
    spec = parse_spec(family)
    if spec.kind in ("git", "github"):
        return _tagged(spec, wanted, like)
    if wanted and not wanted.is_series:
        return replace(spec, version=str(wanted))
    asked = replace(spec, version=str(wanted or "latest")) if spec.kind == "npm" else spec
    source = open_source(
        str(asked), SourceOptions(), no_progress, Lookup(earlier=like.origin if like else None)
    )
    newest = release_number(source.version)
    if not wanted or (newest and wanted.covers(newest)) or not source.origin:
        return replace(spec, version=source.version)
    folders = list(project_folders(Path(source.origin.folder))) if source.origin.folder else []
    indexes = indexes_for(spec.target, folders)
    indexes = [index for index in indexes if source.origin.host in ("", index.host)]
    files = find_release(spec.target, "", indexes).index.files(spec.target)
    releases = filter(None, (release_number(file.version or "") for file in files if not file.is_yanked))
    return replace(spec, version=str(newest_of(releases, wanted) or wanted))


def _tagged(spec: Spec, wanted: ReleaseNumber | None, like: LibraryRow | None) -> Spec:
    url = on_github(spec.target).clone_url if spec.kind == "github" else spec.target
    is_a_strangers = like and like.source_options.by_project
    with Remote(url, no_progress, home=url if is_a_strangers else None) as remote:
        tags = list(remote.tags())
    releases = set(filter(None, map(tagged_number, tags)))
    while release := newest_of(releases, wanted):
        if tag := release_tag(tags, str(release), [like.name] if like else [], ""):
            return replace(spec, version=tag)
        releases.remove(release)  # another package's
    raise SourceError(f"{url} has no tag for {wanted or 'a release'}. `git ls-remote --tags` lists its tags.")


def family_of(name: str, since: ReleaseNumber) -> str:
    """The registry and package that a bare name means. A name that may be private goes to no other."""
    folders = list(project_folders())
    specs = []
    for kind in ("pypi", "npm") if is_npm_name(name) else ():
        with suppress(SourceError):
            specs.append(parse_spec(f"{kind}:{name}"))
    spellings = " or ".join(map(str, specs)) or "pypi:NAME or npm:NAME"
    if any(python_name(own) == python_name(name) for folder in folders for own in own_names(folder)):
        raise NotFoundError(f"{name!r} is this project. If it is published, write it as {spellings}.")
    likely = [spec for spec in specs if _is_in_project(spec, folders)]
    likely = likely or [spec for spec in specs if spec.kind in project_registries()] or specs
    if len(likely) > 1:
        private = [spec for spec in likely if _has_private_registry(spec, folders)]
        likely = [spec for spec in private or likely if _has_release(spec, since)]
    if len(likely) == 1:
        return likely[0].family
    cause = (
        "is both a Python and an npm package"
        if likely
        else f"is not on the shelf, and no {name} {since} was found"
    )
    raise NotFoundError(f"{name!r} {cause}. Write it as {spellings}.")


def _is_in_project(spec: Spec, folders: list[Path]) -> bool:
    version = python_version if spec.kind == "pypi" else node_version
    is_declared = spec.family in current_project().dependency_families
    return is_declared or spec in Unpublished(folders) or bool(version(spec.target, or_range=True))


def _has_private_registry(spec: Spec, folders: list[Path]) -> bool:
    if spec.kind == "pypi":
        return any(index.is_private and not index.is_pypi for index in indexes_for(spec.target, folders))
    with suppress(SourceError):
        url = registry_for(spec.target, folders, lambda: default_registry(spec)).url
        return bool(private_host(url))
    return False


def _has_release(spec: Spec, wanted: ReleaseNumber) -> bool:
    with suppress(SourceError, LimitError):
        return bool(
            open_source(str(published_source(spec.family, wanted, None)), SourceOptions(), no_progress)
        )
    return False
