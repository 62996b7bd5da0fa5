"""The stubs that others publish for a Python package with no types of its own."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.version import InvalidVersion, Version

from docshelf.advice import Notice
from docshelf.errors import LimitError, SourceError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.reference.python.module_files import StubFiles
from docshelf.project.environment import python_package
from docshelf.project.unpublished import Unpublished
from docshelf.specs import Spec, python_name

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

    from docshelf.ingest.packages.python_release import Release

_A_YEAR = 2000
_MOST_DAYS_APART = 365
_BESIDE_THE_PACKAGE = re.compile(r"(^|/)_?(tests?|examples?|vendor(ed)?|typings|stubs)/")


def lacks_types(paths: Collection[str]) -> bool:
    own = [path for path in paths if not _BESIDE_THE_PACKAGE.search(path)]
    has_code = any(path.endswith((".py", ".so", ".pyd")) for path in own)
    return has_code and not any(path.endswith(("py.typed", ".pyi")) for path in own)


def installed_stubs(name: str, environment: Path) -> Path | None:
    """The metadata folder of its stubs. They are the ones that the project is checked against."""
    found = (python_package(stubs, environment) for stubs in _names(name))
    return next((each[0] for each in found if each), None)


def fetch_stubs(
    name: str,
    release: "Release",
    folders: list[Path],
    download: "Callable[[DistributionPackage], Files]",
    notes: list[str],
) -> tuple[StubFiles | None, bool]:
    """The stubs for a release if there are any, and whether the index could be asked."""
    try:
        if not (file := _published(name, release, folders)):
            return None, True
        tree = download(file)
    except (SourceError, LimitError) as error:
        notes.append(
            Notice(f"Could not get the type stubs of {name}, so the next refresh tries again.", error)
        )
        return None, False
    stubs = python_name(file.project or name)
    notes.append(f"Used the types in {stubs} {file.version}.")
    return StubFiles(tree, lambda path: release.index.page(stubs)), True


def _published(name: str, release: "Release", folders: list[Path]) -> "DistributionPackage | None":
    """Only the package's own index hears their names, which would give a private package's away."""
    # An installed package needs none of these.
    from docshelf.ingest.http.fetching import FetchError
    from docshelf.ingest.packages.index_choice import indexes_for

    unpublished = Unpublished(folders)
    for stubs in _names(name):
        hosts = (index.host for index in indexes_for(stubs, folders))
        if Spec("pypi", stubs) in unpublished or release.index.host not in hosts:
            continue
        try:
            files = release.index.files(stubs)
        except FetchError as error:
            if error.status not in (401, 403):  # it has just served the package, so it means "not here"
                raise
            continue
        if found := _matching(files, release):
            return found
    return None


def _names(name: str) -> tuple[str, str]:
    return f"types-{python_name(name)}", f"{python_name(name)}-stubs"


def _matching(files: "list[DistributionPackage]", release: "Release") -> "DistributionPackage | None":
    offers = []
    for file in files:
        try:
            version = Version(file.version or "")
        except InvalidVersion:
            continue
        is_usable = file.package_type in ("sdist", "wheel") and not file.is_yanked
        if is_usable and (nearness := _nearness(version, file, release)):
            offers.append(
                ((not version.is_prerelease, nearness, version, file.package_type == "wheel"), file)
            )
    return max(offers, key=lambda offer: offer[0])[1] if offers else None


def _nearness(version: Version, file: "DistributionPackage", release: "Release") -> tuple[bool, int] | None:
    """Most stubs take the first two numbers of the version that they describe, and often the third."""
    wanted = Version(release.version)
    if (version.major, version.minor) == (wanted.major, wanted.minor):
        return version.micro <= wanted.micro, -abs(version.micro - wanted.micro)
    # Those that are numbered by date, as types-lxml is, describe the release of their day.
    published = release.sdist or release.wheel
    if wanted.major < _A_YEAR <= version.major and file.upload_time and published and published.upload_time:
        days = (file.upload_time - published.upload_time).days
        return (days >= 0, -abs(days)) if abs(days) <= _MOST_DAYS_APART else None
    return None
