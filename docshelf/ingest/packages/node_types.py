"""Where the types of an npm package are: in it, in @types, or in the dependencies that it re-exports."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from docshelf.errors import DocshelfError
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.files.selection import FileSelection
from docshelf.ingest.packages.npm_command import UnknownPackage, default_registry, download, run_npm
from docshelf.ingest.packages.npm_registry import NpmRegistry, private_host, registry_for
from docshelf.ingest.reference.typescript.entry_points import entry_points
from docshelf.ingest.reference.typescript.resolution import TypedPackage, types_name
from docshelf.project.environment import node_package
from docshelf.project.node_locks import is_registry_range
from docshelf.project.semver import is_prerelease, newest_within, parse_version, satisfies
from docshelf.project.tool_files import listed, table
from docshelf.project.unpublished import Unpublished
from docshelf.settings import Limit
from docshelf.specs import Spec, is_npm_name
from docshelf.types import Progress, SourceOptions, Step

TYPE_PACKAGES = Limit("DOCSHELF_MAX_TYPE_PACKAGES", 60, "packages")
_TAG = re.compile(r"[a-wyz][a-z]{1,30}")


class PackageFolder(Folder):
    """Lists all that the tarball did, so that a folder is said to be left out only if it has documents."""

    def _enters(self, folder: str) -> bool:
        return folder != "node_modules/" and not self._privacy.reason(folder)


def published_links(name: str, version: str, registry: NpmRegistry) -> Callable[[str], str]:
    """Declaration files are built, so the repository seldom has them. A public package's can be browsed."""
    if private_host(registry.url):
        return lambda path: f"{registry.url.rstrip('/')}/{name}"
    return lambda path: f"https://app.unpkg.com/{name}@{version}/files/{quote(path, errors='replace')}"


def has_types(package: TypedPackage) -> bool:
    """A stray declaration file does not count, if the main entry point has none."""
    entries = entry_points(package)
    has_main = "." in package.exports or not package.exports
    return any(entry.specifier == package.imported_as or not has_main for entry in entries)


class TypeFinder:
    def __init__(self, folders: list[Path] | None, stack: ExitStack, progress: Progress) -> None:
        """`folders` are the project's, whose settings name the registries. With None, none is asked."""
        self._folders, self._stack, self._progress = folders, stack, progress
        self._packages: dict[Path | tuple[str, str], TypedPackage] = {}
        self._fetched: list[TypedPackage] = []
        self._registries: dict[str, NpmRegistry] = {}
        self.missing: dict[str, str] = {}  # by name: why its types are not to be had
        self.failures: dict[str, str] = {}  # and why they were not this time

    def types_for(self, package: TypedPackage, project: Path | None = None) -> TypedPackage | None:
        """The package itself, or the @types package of its version."""
        if has_types(package):
            return package
        if not any(path.endswith((".js", ".mjs", ".cjs")) for path in package.files.paths):
            return None
        name, place = types_name(package.name), _location(package)
        found = next(
            filter(None, (self._installed(name, start) for start in (project, place) if place)), None
        )
        found = found or self._fetch(name, package, lambda versions: _matching(versions, package.version))
        if found and entry_points(found):
            return found
        return package if entry_points(package) else None

    def dependency(self, name: str, importer: TypedPackage) -> TypedPackage | None:
        """Only what the importer's package.json names is looked for: `events` may be Node's own."""
        if typed := self._declared(types_name(name), importer):
            return typed if entry_points(typed) else self._declared(name, importer)
        package = self._declared(name, importer)
        return package and self.types_for(package)

    def _declared(self, name: str, importer: TypedPackage) -> TypedPackage | None:
        wanted = dict(dependencies_of(importer.manifest)).get(name)
        if wanted is None:
            return None
        if (place := _location(importer)) and (installed := self._installed(name, place)):
            return installed
        if table(importer.manifest, "peerDependenciesMeta", name).get("optional"):
            return None
        if not is_registry_range(name, wanted):
            self.missing[name] = f"{importer.name} does not take it from a registry."
            return None
        same = (each for each in self._fetched if each.name == name and satisfies(each.version, wanted))
        exact = wanted if parse_version(wanted) or _TAG.fullmatch(wanted) else ""
        return next(same, None) or self._fetch(
            name, importer, exact or (lambda each: newest_within(each, wanted))
        )

    def _installed(self, name: str, start: Path | None) -> TypedPackage | None:
        if not (start and (found := node_package(name, start))):
            return None
        if found.location not in self._packages:
            folder = PackageFolder(found.location, FileSelection(SourceOptions()))
            self._packages[found.location] = TypedPackage(name, found.version, folder, folder.link)
        return self._packages[found.location]

    def _fetch(
        self, name: str, importer: TypedPackage, choice: str | Callable[[list[str]], str]
    ) -> TypedPackage | None:
        """`choice` is a version, or picks one of those that there are."""
        spec = Spec("npm", name)
        if name in self.missing or name in self.failures:
            return None
        try:
            if refusal := self._refusal(name, importer):
                self.missing[name] = refusal
                return None
            TYPE_PACKAGES.check(len(self._fetched) + 1, "The number of packages with its types")
            self._progress(Step("Fetching types", len(self._fetched)))
            registry = self._registry(name)
            if not isinstance(choice, str):
                versions = listed(run_npm(spec, registry, "view", name, "versions"))
                choice = choice([str(version) for each in versions for version in listed(each)])
            if not choice:
                raise UnknownPackage(f"The registry has no version of it that fits {importer.name}.")
            if (name, choice) not in self._packages:
                archive = self._stack.enter_context(download(spec, registry, choice))
                package = TypedPackage(name, choice, archive, published_links(name, choice, registry))
                self._fetched.append(self._packages.setdefault((name, choice), package))
            return self._packages[name, choice]
        except UnknownPackage as error:
            self.missing[name] = str(error).partition(" Check")[0]
        except DocshelfError as error:
            self.failures[name] = str(error)
        return None

    def _refusal(self, name: str, importer: TypedPackage) -> str:
        """Why no registry may hear of it. A name that a private package gives may be a secret too."""
        if self._folders is None:
            return "It is not installed."
        unpublished = Unpublished(self._folders)
        if (
            Spec("npm", name) in unpublished
            or Spec("npm", importer.name) in unpublished
            or importer.manifest.get("private")
        ):
            return "It is not installed, and may be no published package, so no registry was asked."
        source, scope = self._registry(importer.name), importer.name.partition("/")[0]
        if private_host(source.url) in ("", private_host(self._registry(name).url)):
            return ""
        # The project sends a whole scope to that registry, so it knows the other names to be elsewhere.
        if f"{scope}:registry" in source.npmrc and name != types_name(importer.name):
            return ""
        return f"{importer.name} is from {private_host(source.url)}, so no other registry was asked."

    def _registry(self, name: str) -> NpmRegistry:
        if name not in self._registries:
            spec = Spec("npm", name)
            self._registries[name] = registry_for(name, self._folders or [], lambda: default_registry(spec))
        return self._registries[name]


def dependencies_of(manifest: dict[str, object]) -> Iterator[tuple[str, str]]:
    for kind in ("peerDependencies", "optionalDependencies", "dependencies"):
        yield from (
            (name, str(wanted)) for name, wanted in table(manifest, kind).items() if is_npm_name(name)
        )


def _location(package: TypedPackage) -> Path | None:
    return package.files.root if isinstance(package.files, Folder) else None


def _matching(versions: list[str], target: str) -> str:
    """An @types package has the major and minor version of what it describes, and is often behind."""
    wanted = (parse_version(target) or (0, 0))[:2]
    released = {
        version: each for each in versions if (version := parse_version(each)) and not is_prerelease(version)
    }
    same_major = [version for version in released if version[0] == wanted[0]]
    earlier = [version for version in same_major or released if version[:2] <= wanted]
    nearest = max(earlier, default=None) or min(same_major or released, default=None)
    return released[max(version for version in released if version[:2] == nearest[:2])] if nearest else ""
