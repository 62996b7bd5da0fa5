"""Finding and downloading a release on a Python package index, through the Simple API."""

import hashlib
import json
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from packaging.version import InvalidVersion, Version
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, ProjectPage, UnsupportedRepoVersionError

from docshelf.errors import SourceError
from docshelf.ingest.http.fetching import Fetcher, FetchError, basic
from docshelf.ingest.packages.pip_settings import pip_settings
from docshelf.specs import local_path, split_login
from docshelf.types import Progress

_ACCEPT = {"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}


class PythonIndex:
    def __init__(self, address: str, cert: str) -> None:
        url, self._login = split_login(address if "://" in address else Path(address).resolve().as_uri())
        self.url = url.rstrip("/") + "/"
        self._cert = cert

    def files(self, name: str) -> list[DistributionPackage]:
        url = f"{self.url}{name}/"
        try:
            if url.startswith("file:"):
                page = Path(local_path(url), "index.html")
                return ProjectPage.from_html(name, page.read_bytes(), url).packages if page.is_file() else []
            with self._fetcher() as fetcher:
                response = fetcher.get(url, _ACCEPT)
            if "json" in response.media_type:
                return ProjectPage.from_json_data(json.loads(response.body), response.url).packages
            return ProjectPage.from_html(name, response.body, response.url).packages
        except FetchError as error:
            if error.gone:
                return []
            raise
        except (ValueError, OSError, UnsupportedRepoVersionError) as error:
            raise SourceError(
                f"{url} is not a package index that can be read. Check pip's index-url."
            ) from error

    def download(self, file: DistributionPackage, progress: Progress) -> IO[bytes]:
        if self.url.startswith("file:") and file.url.startswith("file:"):
            try:
                data: IO[bytes] = Path(local_path(file.url)).open("rb")  # noqa: SIM115
            except OSError as error:
                raise SourceError(f"Cannot open {file.url}: {error.strerror}. Check the index.") from error
        else:
            with self._fetcher(file.url) as fetcher:
                data = fetcher.download(split_login(file.url)[0], progress).file
        if "sha256" in file.digests:
            found = hashlib.file_digest(cast(BufferedIOBase, data), "sha256")
            if found.hexdigest() != file.digests["sha256"].lower():
                data.close()
                raise SourceError(f"{file.filename} does not match the index's checksum. Try again.")
            data.seek(0)
        return data

    def _fetcher(self, remote: str = "") -> Fetcher:
        if self.url.startswith("file:"):
            return Fetcher(remote, cert=self._cert)
        return Fetcher(self.url, basic(self._login), cert=self._cert)


@dataclass(frozen=True, slots=True)
class Release:
    version: str
    index: PythonIndex
    sdist: DistributionPackage | None
    wheel: DistributionPackage | None


def find_release(name: str, wanted: str) -> Release:
    """That version, or else the newest that is neither yanked nor, while there is a choice, a pre-release."""
    settings = pip_settings()
    addresses = [
        settings.get("index-url", PYPI_SIMPLE_ENDPOINT),
        *settings.get("extra-index-url", "").split(),
    ]
    indexes = [PythonIndex(address, settings.get("cert", "")) for address in addresses]
    offers: dict[Version, tuple[PythonIndex, list[DistributionPackage]]] = {}
    for index in indexes:
        for file in index.files(name):
            if file.package_type in ("sdist", "wheel") and (version := _version(file.version or "")):
                owner, files = offers.setdefault(version, (index, []))
                if owner is index:
                    files.append(file)
    if not offers:
        raise SourceError(
            f"There is no package {name} on {indexes[0].url}. Check the spelling and pip's index-url."
        )
    version = _choose(name, wanted, {version: files for version, (_, files) in offers.items()})
    index, files = offers[version]
    files.sort(key=lambda file: (file.is_yanked, not file.filename.endswith(("none-any.whl", ".tar.gz"))))
    sdist, wheel = (next((f for f in files if f.package_type == kind), None) for kind in ("sdist", "wheel"))
    return Release(str(version), index, sdist, wheel)


def _choose(name: str, wanted: str, offers: dict[Version, list[DistributionPackage]]) -> Version:
    # As with pip, a pin may name a yanked release. A local part such as +cpu marks a build of the same docs.
    for pin in (_version(wanted), _version(wanted.partition("+")[0])):
        if pin in offers:
            return next(version for version in offers if version == pin)
    available = sorted(
        version for version, files in offers.items() if not all(file.is_yanked for file in files)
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
