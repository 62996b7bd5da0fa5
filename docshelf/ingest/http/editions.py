"""A site's other versions and translations. A folder that is named like one is proved to be one, or read."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docshelf.advice import Advice, Do, Notice
from docshelf.ingest.http.repeats import unpacked_lines
from docshelf.ingest.http.site_map import Site, is_download
from docshelf.ingest.http.web_pages import Visit, WebStamp

_NUMBERED = r"(?:v|version[-_]|release[-_])?\d+(?:\.(?:\d+|x))+(?:[-.]?[a-z]+[.\d]*)?|v\d+"
_CURRENT = ("stable", "latest", "current")
_UNRELEASED = ("next", "dev", "devel", "main", "master", "nightly", "beta", "canary", "unstable")
_LANGUAGE = r"[a-z]{2}(?:[-_](?:[A-Za-z]{2}|[Hh]an[st]))?"
_EDITION = re.compile(
    rf"(?<![^/])(?:(?P<number>{_NUMBERED})|{'|'.join(_CURRENT + _UNRELEASED)}|(?P<language>{_LANGUAGE}))/"
)
# Here, each version has pages of the same names that say different things.
_HISTORY = re.compile(r"(release|change|blog|news|migrat|upgrad|whats-?new|download)[^/]*/$", re.I)
# Those that name no programming language, and so count even where pages do not state theirs.
_SPOKEN = {"zh", "ja", "ko", "fr", "de", "es", "pt", "ru", "it", "nl", "tr", "uk", "vi", "fa", "ar", "he"}
_SAMPLES = 4
_SHARED_LINES = 0.5
_PROOF = 2  # points, of which a page that is unlike its counterpart costs one


class _EditionFolder(NamedTuple):
    parent: str
    name: str
    kind: str  # "number", "language", or none if it is a word such as "latest"

    @property
    def path(self) -> str:
        return f"{self.parent}{self.name}/"

    @property
    def preference(self) -> tuple[int, int, list[int]]:
        """Outer folders come first. Of those side by side, the first is the one that is read."""
        rank = 0 if self.name in _CURRENT or _primary(self.name) == "en" else 2 if not self.kind else 1
        numbers = [-int(number[:18]) for number in re.findall(r"\d+", self.name)]
        is_preview = self.kind == "number" and bool(re.search(r"\d[-.]?[a-wyz]", self.name))
        return self.parent.count("/"), rank + is_preview, numbers


class Editions:
    """Such folders wait until the rest of the site is stored, and are then compared with it."""

    def __init__(
        self, site: Site, start: str, stored: dict[str, WebStamp], ask: Callable[[str], Visit]
    ) -> None:
        self._site, self._stored, self._ask = site, stored, ask  # the stamps are by `stem`
        self._read = dict.fromkeys(_folders(site.path(start)))
        self._waiting: dict[_EditionFolder, dict[str, None]] = {}
        self._left: dict[_EditionFolder, None] = {}

    def holds_back(self, url: str) -> bool:
        folder = self._undecided(self._site.path(url))
        if folder and folder not in self._left:
            self._waiting.setdefault(folder, {})[url] = None
        return bool(folder)

    def is_left_out(self, path: str) -> bool:
        return self._undecided(path) in self._left

    def next_to_read(self) -> list[str]:
        """The waiting URLs of the next folder that is no other edition of what is stored."""
        while self._waiting:
            folder = min(self._waiting, key=lambda each: each.preference)
            urls = list(self._waiting.pop(folder))
            if not self._is_edition(folder, urls):
                self._read[folder] = None
                return urls
            self._left[folder] = None
        return []

    def notes(self) -> list[str]:
        if not (paths := [folder.path for folder in self._left]):
            return []
        named = ", ".join(paths[:5]) + (f" and {len(paths) - 5:,} more" if paths[5:] else "")
        glob = f"{paths[0]}**"
        advice = Advice(
            Do.ADD_EDITION,
            f"To read one, add the site again with another --name and --include '{glob}'.",
            glob=glob,
        )
        return [Notice(f"Left out other versions and translations: {named}.", advice)]

    def _undecided(self, path: str) -> _EditionFolder | None:
        return next((folder for folder in _folders(path) if folder not in self._read), None)

    def _is_edition(self, folder: _EditionFolder, urls: list[str]) -> bool:
        has_versions = any(each.parent == folder.parent and each.kind == "number" for each in self._left)
        if has_versions and folder.kind == "number":
            return True
        places = [folder.parent, *(each.path for each in self._read if each.parent == folder.parent)]
        counterparts: dict[str, WebStamp | None] = {}

        def learn(links: list[str]) -> None:
            for url in links:
                if self._undecided(path := self._site.path(url)) == folder and not is_download(url):
                    stems = (stem(place + path.removeprefix(folder.path)) for place in places)
                    counterparts[url] = next(filter(None, map(self._stored.get, stems)), None)

        learn(urls)
        asked: list[str] = []
        points = 0
        while self._stored and len(asked) < _SAMPLES and (unasked := counterparts.keys() - asked):
            url = min(unasked, key=lambda each: (not counterparts[each], len(each), each))
            if asked and not counterparts[url]:
                break
            asked.append(url)
            learn((visit := self._ask(url)).links)
            if (original := counterparts[url]) and visit.stamp:
                if _is_translated(folder, visit.stamp, original):  # whose addresses may be translated too
                    return 2 * len(self._stored) >= len(counterparts)
                points += _likeness(folder, visit.stamp, original, has_versions)
        own = [url for url in counterparts if not self._is_within_another(folder, url)]
        return points >= _PROOF and 2 * sum(bool(counterparts[url]) for url in own) >= len(own)

    def _is_within_another(self, folder: _EditionFolder, url: str) -> bool:
        return any(_folders(self._site.path(url).removeprefix(folder.path)))


def stem(path: str) -> str:
    """What a page's addresses have in common: a.html, a/index.html, a.md and a/README.md."""
    return re.sub(r"(^|/)(index|README)$", "", path.removesuffix(".md").removesuffix(".html"))


def _folders(path: str) -> Iterator[_EditionFolder]:
    for found in _EDITION.finditer(path):
        if not _HISTORY.search(parent := path[: found.start()]):
            yield _EditionFolder(parent, found[0][:-1], found.lastgroup or "")


def _primary(language: str) -> str:
    return re.split("[-_]", language.lower())[0]


def _is_translated(folder: _EditionFolder, page: WebStamp, original: WebStamp) -> bool:
    language, other = (stamp.get("language", "").lower() for stamp in (page, original))
    return folder.kind == "language" and _primary(language) == _primary(folder.name) and language != other


def _likeness(folder: _EditionFolder, page: WebStamp, original: WebStamp, has_versions: bool) -> int:
    lines, others = (unpacked_lines(stamp.get("lines", "")) for stamp in (page, original))
    shares_lines = page["text"] == original["text"] or len(lines & others) > _SHARED_LINES * len(lines)
    has_its_title = bool(page["canonical"][1]) and page["canonical"][1] == original["canonical"][1]
    if folder.kind == "language":  # or the docs for Go beside those for JS
        is_spoken = _primary(folder.name) in _SPOKEN
        is_copy = shares_lines and (is_spoken or _primary(folder.name) == "en")
        return 1 if is_copy or (is_spoken and not page.get("language")) else -1
    if folder.kind == "number" or has_versions:
        return _PROOF if has_its_title else 1 if shares_lines else -1
    return 1 if has_its_title and shares_lines else -1  # "dev" may be a guide for developers
