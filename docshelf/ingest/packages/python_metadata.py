"""What a Python distribution's PKG-INFO or METADATA says about its docs."""

import re
from collections.abc import Iterable

from packaging.metadata import parse_email

from docshelf.ingest.files.selection import is_readme

_SUFFIXES = {"text/markdown": "md", "text/plain": "txt"}
_REPOSITORY = re.compile(r"source|\brepo(sitory)?\b|^code$|git(hub|lab)?\b|codeberg", re.I)
_DOCS = re.compile(r"\bdoc|manual|guide", re.I)
_HOME = re.compile(r"home|website", re.I)


class Metadata:
    def __init__(self, data: bytes) -> None:
        self._fields = parse_email(data)[0]
        self._links = {"home-page": self._fields.get("home_page", ""), **self._fields.get("project_urls", {})}

    def missing_readme(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The description as a README file, unless the paths have one already."""
        text = self._fields.get("description", "").strip()
        if text in ("", "UNKNOWN") or any(is_readme(path) and "/" not in path for path in paths):
            return {}
        media_type = self._fields.get("description_content_type", "").partition(";")[0].strip().lower()
        return {f"README.{_SUFFIXES.get(media_type, 'rst')}": f"{text}\n".encode(errors="replace")}

    @property
    def repositories(self) -> list[str]:
        return [_without_tracker(url) for url in self._labelled(_REPOSITORY)]

    @property
    def other_links(self) -> list[str]:
        return self._labelled(_HOME) + [_without_tracker(url) for url in self._links.values()]

    @property
    def sites(self) -> list[str]:
        return (self._labelled(_DOCS) or self._labelled(_HOME))[:1]

    def _labelled(self, label: re.Pattern[str]) -> list[str]:
        return [url for name, url in self._links.items() if label.search(name) and url.startswith("http")]


def _without_tracker(url: str) -> str:
    return re.sub(r"(/-)?/(issues|releases)/?$", "", url)
