"""Finding a release of a Python package, without telling a public index the name of a private one."""

from dataclasses import dataclass

from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage

from docshelf.advice import Notice
from docshelf.errors import SourceError
from docshelf.ingest.http.fetching import FetchError
from docshelf.ingest.packages.python_index import PythonIndex

_Offers = dict[Version, tuple[PythonIndex, list[DistributionPackage]]]


@dataclass(frozen=True, slots=True)
class Release:
    version: str
    index: PythonIndex
    sdist: DistributionPackage | None
    wheel: DistributionPackage | None
    notes: list[str]


def find_release(name: str, wanted: str, indexes: list[PythonIndex]) -> Release:
    """That version, or else the newest that is neither yanked nor, while there is a choice, a pre-release."""
    offers, failures = _offers(name, wanted, indexes)
    # A version that the others lack may well be on the index that failed.
    if failures and (len(failures) == len(indexes) or (offers and wanted and not _pinned(wanted, offers))):
        raise failures[0]
    if not indexes:
        raise SourceError(
            f"The settings of pip or uv leave no index for {name}. Install it and add installed:{name}."
        )
    if not offers:
        labels = " or ".join(index.label for index in indexes)
        advice = failures[0] if failures else f"Check {indexes[0].where} too."
        raise SourceError(f"Found no package {name} on {labels}. Check the spelling. {advice}")
    version = _choose(name, wanted, offers)
    index, files = offers[version]
    files.sort(key=lambda file: (file.is_yanked, not file.filename.endswith(("none-any.whl", ".tar.gz"))))
    sdist, wheel = (next((f for f in files if f.package_type == kind), None) for kind in ("sdist", "wheel"))
    notes: list[str] = [
        Notice(f"Took {name} from {index.label}, passing over another index.", error) for error in failures
    ]
    return Release(str(version), index, sdist, wheel, notes)


def _offers(name: str, wanted: str, indexes: list[PythonIndex]) -> tuple[_Offers, list[SourceError]]:
    offers: _Offers = {}
    failures: list[SourceError] = []
    for index in indexes:
        setting = index.setting
        try:
            found = _by_version(index.files(name))
        except SourceError as error:
            # pip, Poetry and PDM pass an index that fails. uv stops, lest a stranger's package be taken.
            status = error.status if isinstance(error, FetchError) else 0
            if setting.passed_statuses is not None:
                if status not in setting.passed_statuses:
                    raise
            elif status != 403 or index.is_private or len(indexes) == 1:  # a public one means 404 by it
                failures.append(error)
            continue
        for version, files in found.items():
            if version not in offers or (_has_sdist(files) and not _has_sdist(offers[version][1])):
                offers[version] = index, files
        # An open index on a private network may also be a partial mirror, which lacks the pinned version.
        suffices = index.has_login or not wanted or _pinned(wanted, offers)
        if found and (setting.is_strict or (suffices and len(indexes) > 1 and index.is_private)):
            break
    return offers, failures


def _by_version(files: list[DistributionPackage]) -> dict[Version, list[DistributionPackage]]:
    found: dict[Version, list[DistributionPackage]] = {}
    for file in files:
        if file.package_type in ("sdist", "wheel") and (version := _version(file.version or "")):
            found.setdefault(version, []).append(file)
    return found


def _has_sdist(files: list[DistributionPackage]) -> bool:
    return any(file.package_type == "sdist" for file in files)


def _pinned(wanted: str, offers: _Offers) -> Version | None:
    """A local part such as +cpu marks a build of the same docs."""
    pin, public = _version(wanted), _version(wanted.partition("+")[0])
    builds = [version for version in offers if Version(version.public) == public]
    return min(builds, key=lambda version: (version != pin, version), default=None)


def _choose(name: str, wanted: str, offers: _Offers) -> Version:
    if pinned := _pinned(wanted, offers):  # As with pip, a pin may name a yanked release.
        return pinned
    available = sorted(
        version for version, (_, files) in offers.items() if not all(file.is_yanked for file in files)
    )
    if not available:
        raise SourceError(f"Every release of {name} is yanked. Name one: pypi:{name}=={max(offers)}")
    if wanted:
        newest = ", ".join(map(str, available[:-6:-1]))
        raise SourceError(f"{name} has no version {wanted}. The newest are {newest}.")
    return max(available, key=lambda version: (not version.is_prerelease, version))


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
