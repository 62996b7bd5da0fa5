"""Where a person can read a package's files. No link leads to another version."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

from docshelf.decoding import decode
from docshelf.errors import LimitError, SourceError
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.git.hosts import HostedRepository
from docshelf.ingest.git.tags import likely_tags
from docshelf.ingest.packages.package import Package

_LINKS_TO_RELEASES = re.compile(r"(changelog|changes|history|readme)(\.\w+)?|pkg-info|[^/]+/metadata", re.I)
_TAGGED = r"(?:-/)?(?:releases/tag|tags|compare|blob|tree)/([\w@=-]{0,100}?)\d++(?:\.\d++)++(?!\.?\w)"
_BUILT = re.compile(r"(^|/)(dist|build|lib|esm|cjs|out)/")


class SameFiles:
    """Finds a package's files in its commit by their content, wherever the build took them from."""

    def __init__(self, package: Package, ids: Mapping[str, str]) -> None:
        self._package = package
        self._paths = defaultdict(list)
        for path, id in ids.items():
            self._paths[id].append(path)
        self._hash = "sha256" if len(next(iter(self._paths), "")) == 64 else "sha1"
        self._all = ids.keys()
        self.find = cache(self._find)

    def _find(self, path: str) -> str:
        data = None
        with suppress(LimitError):
            data = self._package.tree.read(path)
        if data is None:  # it is of the wheel
            found = [other for other in self._all if f"/{other}".endswith(f"/{path}")]
            return found[0] if len(found) == 1 else ""
        # The line ends may be those of the system that built it. A description has lost its last ones.
        forms = {data, data.replace(b"\r\n", b"\n"), data.rstrip(), data + b"\n"} if data.strip() else {data}
        found = [other for form in forms for other in self._paths.get(self._id(form), ())]
        expected = f"{self._package.place}/{path}".lstrip("/")
        best = min(
            found,
            key=lambda other: (other != expected, not other.endswith(path), len(other), other),
            default="",
        )
        return best if data.strip() or best.endswith(path) else ""

    def _id(self, data: bytes) -> str:
        return hashlib.new(self._hash, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def checked_links(
    package: Package, hosted: HostedRepository, ref: str, same: SameFiles
) -> Callable[[str], str]:
    return lambda path: (
        hosted.file_url(ref, found) if hosted.forge and (found := same.find(path)) else package.page
    )


def unchecked_links(package: Package) -> Callable[[str], str]:
    """Without asking the repository: only a ref that the package shows, and only files that authors write."""
    hosted = package.repository
    if not hosted or not hosted.forge or not (ref := package.commit or _evident_tag(package, hosted)):
        return lambda path: package.page

    def link(path: str) -> str:
        is_written = format_of(path) not in (None, "html") or path.endswith((".py", ".pyi"))
        is_built = package.origin == "wheel" or (package.is_npm and _BUILT.search(path))
        if is_built or not is_written or path in package.made_up or path not in package.tree.paths:
            return package.page
        return hosted.file_url(ref, f"{package.place}/{path}".lstrip("/"))

    return link


def _evident_tag(package: Package, hosted: HostedRepository) -> str:
    """The release's tag, if the package's own links to releases show how it names them."""
    link = re.compile(rf"/{re.escape('/'.join(hosted.web.split('/')[-2:]))}/{_TAGGED}", re.I)
    for path in sorted(filter(_LINKS_TO_RELEASES.fullmatch, package.tree.paths)):
        with suppress(SourceError, LimitError):
            for prefix in link.findall(decode(package.tree.read(path) or b"")):
                if (tag := f"{prefix}{package.version}") in likely_tags(package.name, package.version):
                    return f"refs/tags/{tag}"
    return ""
