"""What the shelf knows of one library."""

import json
from typing import TYPE_CHECKING, NamedTuple

from docshelf.project.version_ranges import allows, is_range
from docshelf.store.machine import is_this_machine
from docshelf.types import PackageOrigin, SourceOptions

if TYPE_CHECKING:
    from packaging.version import Version

_NOT_EDITED = ("http:", "https:", "github:", "git:", "pypi:", "npm:")
# The places, in the JSON array of `options`, of what follows the source's own.
_FOR_COMPARISON, _MACHINE = 5, 6


class LibraryRow(NamedTuple):
    id: int | None  # None until it is saved
    name: str
    version: str
    source: str
    family: str
    options: str
    embedder: str
    embed: bool  # whether a refresh embeds too
    generation: str  # names the index that matches the stored pages
    pages: int = 0
    tokens: int = 0
    refreshed: float = 0.0
    other_source: str = ""  # an earlier source of this same version, which keeps it if `source` moves on

    @property
    def exact_label(self) -> str:
        """Means this version in every project."""
        return f"{self.name}@{self.version}" if self.version else self.name

    @property
    def is_local(self) -> bool:
        """Whether it may be read from files that the user edits."""
        return not self.family.startswith(_NOT_EDITED)

    @property
    def is_from_one_machine(self) -> bool:
        return is_on_one_machine(self.family)

    @property
    def machine(self) -> str:
        """That whose files it was read from, once it has been on a team's shelf."""
        return "".join(json.loads(self.options)[_MACHINE:]) if self.is_from_one_machine else ""

    @property
    def other_machine(self) -> str:
        """The name of the machine that it belongs to, unless that is this one."""
        machine = self.machine
        return machine.rpartition("/")[0] if machine and not is_this_machine(machine) else ""

    def on_machine(self, machine: str) -> "LibraryRow":
        fields = [*json.loads(self.options), *[False] * _MACHINE][:_MACHINE]
        return self._replace(options=json.dumps([*fields, machine]))

    @property
    def package(self) -> str:
        """Its name in its registry, if it is a package."""
        kind, _, name = self.family.partition(":")
        return name if kind in ("pypi", "npm", "installed") else ""

    def source_of(self, version: str) -> str:
        """The source that gives one version of it."""
        if self.family.startswith("installed:"):
            return self.family
        return f"{self.family}{'==' if self.family.startswith('pypi:') else '@'}{version}"

    def holds(self, version: str) -> bool:
        """1.0 is 1.0.0, a build such as 1.0+cpu has the docs of 1.0, and npm's "18" is whatever it gave."""
        if not version or version == self.version:
            return bool(version)
        if is_range(version):
            return allows(version, self.version)
        asked_for = not self.family.startswith("installed:") and self.source_of(version) in (
            self.source,
            self.other_source,
        )
        return asked_for or version_order(version) == version_order(self.version) != version_order("")

    @property
    def source_options(self) -> SourceOptions:
        include, exclude, follow, *later = json.loads(self.options)
        return SourceOptions(tuple(include), tuple(exclude), follow, any(later[1:2]))

    @property
    def is_for_comparison(self) -> bool:
        """Whether it was fetched only to tell what changed."""
        return any(json.loads(self.options)[_FOR_COMPARISON:_MACHINE])

    @property
    def origin(self) -> PackageOrigin | None:
        stored = json.loads(self.options)[3:]
        return PackageOrigin(*stored[0]) if stored and isinstance(stored[0], list) else None


def is_on_one_machine(family: str) -> bool:
    """Whether the source means other files on each machine."""
    return family.startswith("git:file:") or not family.startswith(_NOT_EDITED)


def version_order(version: str) -> "Version":
    from packaging.version import InvalidVersion, Version

    try:
        return Version(version.partition("+")[0])
    except InvalidVersion:
        return Version("0")


def encode_options(
    options: SourceOptions, origin: PackageOrigin | None = None, for_comparison: bool = False
) -> str:
    fields = [options.include, options.exclude, options.follow, origin, options.by_project]
    return json.dumps(fields + [True] * for_comparison)
