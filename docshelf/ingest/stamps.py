"""Stamps: what a stored page remembers of its origin, so that a change shows without reading it again."""

import json
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict, cast

from docshelf import __version__
from docshelf.file_status import status as status

PLACES = '"places":'  # in the text of a stamp that has any


class Fetched(TypedDict):
    url: str
    validators: dict[str, str]  # the request headers that ask whether it has changed
    body: str  # a digest


class Stamp(TypedDict, total=False):
    reader: str  # the release of docshelf that made the page; another may read the same bytes better
    files: dict[str, str]  # the digest of the page's file and of each one it includes; empty if missing
    included: list[str]  # those that it holds whole
    url: str  # a page that has moved to another tag is not the same page
    places: dict[str, str]  # by anchor, the URL of each section that the page's own does not lead to
    titles: dict[str, str]  # what the labels that the page refers to stood for
    borrows: bool  # much of it is from other documents, or from source code
    abridged: bool  # some of it stands on other pages instead,
    moved: dict[str, tuple[str, str]]  # by anchor, these sections whole: at that path and anchor
    copies: list[str]  # the documents that are not stored because they repeat this one
    api: str  # the fingerprint of the source code that the page quotes
    reference: str  # for a page generated from source code: what it was made from
    release: str  # the published file and the options that alone decide what the library holds
    published: str  # an installed package's pages: the source of the same release in its registry
    ref: str  # a page of a package's repository: where it was read, in words
    git: bool  # it came through git, so an archive may lack it
    source: str  # local pages: the file or folder that was added,
    stats: dict[str, tuple[str, str]]  # and the status and digest of each file, by absolute path
    fetched: Fetched  # web pages: the response,
    twin: Fetched  # that of the Markdown stored in its place,
    text: str  # the digest of what was stored,
    gist: str  # the same without what an error page varies in,
    wording: str  # and without any number,
    signs: list[str]  # what the response has in common with error pages,
    canonical: tuple[str, str]  # the path that it calls its own, with its title,
    links: str  # and where it leads, compressed
    login: bool  # it was fetched with a login


def encode(stamp: Stamp) -> str:
    return json.dumps({"reader": __version__, **stamp}, separators=(",", ":"), sort_keys=True)


def decode(stamp: str | None) -> Stamp:
    """The stamp's fields, or none if it proves nothing about what this release would store."""
    fields = of_any_release(stamp)
    return fields if fields.get("reader") == __version__ else {}


def of_any_release(stamp: str | None) -> Stamp:
    """The stamp's fields, for what they say of where a page came from. They spare no conversion."""
    return cast(Stamp, json.loads(stamp or "{}"))


def content(stamp: str, path: str) -> tuple[str, ...]:
    """The digests of the bytes that a page was read from."""
    fields = of_any_release(stamp)
    if files := fields.get("files"):
        return (files[path],) if path in files else tuple(files.values())
    return tuple(record["body"] for record in (fields.get("fetched"), fields.get("twin")) if record)


def places(stamp: str) -> dict[str, str]:
    return of_any_release(stamp).get("places", {}) if PLACES in stamp else {}


def is_abridged(stamp: str) -> bool:
    return '"abridged":true' in stamp


def needed_login(stamp: str) -> bool:
    return '"login":true' in stamp  # asked of every page of every refresh, so the stamp is not parsed


def with_login(stamp: str, has_login: bool) -> str:
    return encode(of_any_release(stamp) | {"login": has_login})


def packed_links(links: list[str]) -> str:
    return b2a_base64(zlib.compress("\n".join(links).encode()), newline=False).decode()


def stored_links(stamp: Stamp) -> list[str]:
    links = zlib.decompress(a2b_base64(stamp["links"])).decode() if "links" in stamp else ""
    return links.split("\n") if links else []


def digest(data: bytes | None) -> str:
    from hashlib import sha256

    return "" if data is None else sha256(data).hexdigest()[:24]


def edited(stamp: str) -> bool:
    """Whether a local page's file, or one that it includes, differs from when it was read."""
    fields = of_any_release(stamp)
    changed = any(_differs(path, *before) for path, before in fields.get("stats", {}).items())
    return changed and has_local_source(stamp)


def has_local_source(stamp: str) -> bool:
    """Whether the page was read from a file or folder that is still there."""
    return bool(status(of_any_release(stamp).get("source", "")))


def _differs(path: str, old_status: str, old_digest: str) -> bool:
    new_status = status(path)
    if new_status == old_status:
        return False
    if new_status.partition(" ")[0] != old_status.partition(" ")[0] or not Path(path).is_file():
        return True
    try:  # Same size, new times: a copy or a checkout does that without any edit.
        return digest(Path(path).read_bytes()) != old_digest
    except OSError:
        return False


def same_release(known: Mapping[str, str], release: str) -> bool:
    return bool(known and release) and all(
        decode(stamp).get("release") == release for stamp in known.values()
    )
