"""Reading a Python package index, through the Simple API."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cached_property
from html import escape
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast
from urllib.parse import urlsplit

from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, ProjectPage, UnsupportedRepoVersionError

from docshelf.errors import SourceError
from docshelf.ingest.http import addresses
from docshelf.ingest.http.fetching import Fetcher, FetchError, basic
from docshelf.ingest.packages.index_setting import IndexSetting
from docshelf.ingest.packages.logins import expand_for, host_of, is_trusted, netrc_login
from docshelf.specs import local_path, python_name, split_login
from docshelf.types import Progress

_ACCEPT = {"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}
_LOGIN = re.compile(r"(?<=://)[^/]*@")


class PythonIndex:
    def __init__(self, setting: IndexSetting, cert: str = "", own: Iterable[IndexSetting] = ()) -> None:
        """`own` are the user's settings, which may have a login for the same host."""
        self.setting, self._cert = setting, cert
        address, bare = setting.address, _LOGIN.sub("", setting.address)
        self._url = _url(expand_for(bare, bare, setting.file), setting)
        self._host = "" if self._url.startswith("file:") else urlsplit(self._url).hostname or ""
        # A variable in the path may hold a token.
        self.label = bare if "${" in bare.partition("://")[2] else self._url
        self.is_pypi = host_of(self._url) == host_of(PYPI_SIMPLE_ENDPOINT)
        self.host = host_of(self._url) or self._url  # with its port; a folder has only its path
        origin = self._url.split("/")[:3]
        lent = (split_login(each.address) for each in own if re.match("https?://[^/]*:[^/]*@", each.address))
        saved = next((login for url, login in lent if url.split("/")[:3] == origin), "") or netrc_login(
            self._host, or_default=not self.is_pypi and (not setting.file or is_trusted(self._url))
        )
        try:
            given = split_login(expand_for(address, address, setting.file))[1] if self._host else ""
        except SourceError:
            if not saved:
                raise
            given = ""
        login = (given if ":" in given else "") or setting.login or saved or given
        self._login = login if setting.authenticate != "never" else ""
        self.has_login = bool(self._login)

    @cached_property
    def is_private(self) -> bool:
        """What anyone can read is no secret, and a folder in the user's own settings is mostly a cache."""
        if not self._host:
            return bool(self.setting.file)
        if self.is_pypi or self.has_login:
            return not self.is_pypi
        found = addresses.resolve(self._host)
        return not found or any(map(addresses.is_private, found))

    def page(self, name: str) -> str:
        return self.label if self.setting.is_flat else f"{self.label.rstrip('/')}/{name}/"

    def files(self, name: str) -> list[DistributionPackage]:
        if self.setting.authenticate == "always" and not self.has_login:
            raise self._refusal("needs a login", 401)
        try:
            files = self._listing(name, self._url if self.setting.is_flat else f"{self._url}{name}/").packages
        except FetchError as error:
            if error.gone:
                return []
            if error.status in (401, 403):
                raise self._refusal(f"answered {error.status} for {name}", error.status) from error
            raise FetchError(str(error).replace(self._url, self.label), error.status) from error
        except (ValueError, OSError, UnsupportedRepoVersionError) as error:
            raise SourceError(
                f"{self.page(name)} is not a package index that can be read. Check {self.where}."
            ) from error
        return [file for file in files if not self.setting.is_flat or python_name(file.project or "") == name]

    @property
    def where(self) -> str:
        return str(self.setting.file or "the index in pip's or uv's settings")

    def _refusal(self, cause: str, status: int) -> FetchError:
        advice = "Check its login." if self.has_login else f"Put a login for {self._host} in ~/.netrc."
        if status == 403 and self.setting.is_strict and self.setting.role == "extra":
            advice += " If it answers so for a name that it lacks, give it uv's ignore-error-codes = [403]."
        return FetchError(f"{self.label} {cause}. {advice}", status)

    def _listing(self, name: str, url: str) -> ProjectPage:
        if self._host:
            with self._fetcher() as fetcher:
                response = fetcher.get(url, _ACCEPT)
            if "json" in response.media_type:
                return ProjectPage.from_json_data(json.loads(response.body), response.url)
            # Given bytes, it would load a detector of encodings.
            html = response.body.decode() if response.body.isascii() else response.body
            return ProjectPage.from_html(name, html, response.url)
        path = Path(local_path(url))
        for page in (path, path / "index.html"):
            if page.is_file():
                return ProjectPage.from_html(name, page.read_bytes(), page.as_uri())
        links = (f'<a href="{file.as_uri()}">{escape(file.name)}</a>' for file in path.glob("*"))
        return ProjectPage.from_html(name, "".join(links), url)

    def download(self, file: DistributionPackage, progress: Progress) -> IO[bytes]:
        if not self._host and file.url.startswith("file:"):
            try:
                data: IO[bytes] = Path(local_path(file.url)).open("rb")  # noqa: SIM115
            except OSError as error:
                raise SourceError(f"Cannot open {file.url}: {error.strerror}. Check the index.") from error
        else:
            try:
                with self._fetcher(file.url) as fetcher:
                    data = fetcher.download(split_login(file.url)[0], progress).file
            except FetchError as error:
                raise FetchError(str(error).replace(self._url, self.label), error.status) from error
        if "sha256" in file.digests:
            found = hashlib.file_digest(cast(BufferedIOBase, data), "sha256")
            if found.hexdigest() != file.digests["sha256"].lower():
                data.close()
                raise SourceError(f"{file.filename} does not match the index's checksum. Try again.")
            data.seek(0)
        return data

    def _fetcher(self, remote: str = "") -> Fetcher:
        def elsewhere(host: str) -> str:
            return basic(netrc_login(host)) if self.setting.authenticate != "never" else ""

        home = self._url if self._host else remote
        return Fetcher(home, basic(self._login), cert=self._cert, authorization_for=elsewhere)


def _url(address: str, setting: IndexSetting) -> str:
    if "://" not in address:
        base = setting.file.parent if setting.file else Path()
        address = (base / local_path(address)).resolve().as_uri()
    url = split_login(address)[0]
    return url if setting.is_flat else url.rstrip("/") + "/"
