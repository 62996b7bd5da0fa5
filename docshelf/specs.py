"""What the text of a source means. Nothing here touches the network."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit, urlunsplit

from docshelf.errors import SourceError

SourceKind = Literal["local", "web", "pypi", "npm", "github", "git", "installed"]

_PYTHON_NAME = r"[a-z0-9](?:[\w.-]{0,200}[a-z0-9])?"
_NPM_NAME = r"(?:@[a-z0-9][\w.-]{0,200}/)?[a-z0-9][\w.-]{0,200}"
_NOT_A_TARBALL = r"(?!.*\.(?:tgz|tar|tar.gz)(?:@|$))"  # npm takes such a name or version for a file
_SEGMENT = r"(?!\.\.?(?:[/@]|$))[\w.-]+"
_REF = r"(?!.*\.\.)[^\s~^:?*\[\\]+"
# For each prefix: the grammar of what follows, what stands before a version, and the form to suggest.
_FORMS: dict[SourceKind, tuple[str, str, str]] = {
    "pypi": (
        rf"({_PYTHON_NAME})(?:\[[\w, .-]*\])?(?:\s*(?:==|@)\s*(v?\d[\w.!+-]{{0,100}}))?",
        "==",
        "pypi:NAME or pypi:NAME==VERSION",
    ),
    "npm": (
        rf"{_NOT_A_TARBALL}({_NPM_NAME})(?:@([a-z0-9^~][\w.+-]{{0,100}}))?",
        "@",
        "npm:NAME or npm:NAME@VERSION",
    ),
    "github": (
        rf"({_SEGMENT}/{_SEGMENT}?)(?:\.git)?/?(?:@({_REF}))?",
        "@",
        "github:OWNER/REPO or github:OWNER/REPO@REF",
    ),
    "git": (
        # A scheme and host, an scp-like host, or nothing for a path. Then the path, which ends at an @.
        r"((?:(?:https?|ssh|git)://[^/\s?#]+(?=/)|(?:\w[\w.-]*@)?\w[\w.-]+:(?![:-]|//)|file://[^/]*|(?![\w.@-]{2,}:))"
        rf"(?:/@|[^@\0-\x1f])+?)/?(?:@({_REF}))?",
        "@",
        "git:https://HOST/PATH, git:USER@HOST:PATH or git:PATH, and perhaps @REF",
    ),
    "installed": (rf"({_PYTHON_NAME}|{_NPM_NAME})()", "", "installed:NAME"),
}
_PREFIX = re.compile(r"([a-z][a-z0-9+]+):(.*)", re.I | re.S)  # two letters at least: C: is a drive
_GENERIC_NAME = re.compile(
    r"docs?|documentation|readme|index|llms(-full)?|html|_?build|site|source|src", re.I
)


@dataclass(frozen=True, slots=True)
class Spec:
    kind: SourceKind
    target: str  # an absolute path, a URL, a package's name, or OWNER/REPO
    version: str = ""
    place: str = ""  # where an installed package is: an environment, or the folder that has node_modules
    login: str = ""  # USER:PASSWORD from a URL, which is never part of the spec's text

    @property
    def family(self) -> str:
        return f"{self.kind}:{self.target}" if self.kind in _FORMS else self.target

    @property
    def version_label(self) -> str:
        """The version as refs spell it, since a git ref may have a slash."""
        return re.sub(r"^v(?=\d)", "", re.sub(r"[/@#]", "-", self.version))

    def __str__(self) -> str:
        place = f" in {_storable(self.place)}" if self.place else ""
        return self.family + (_FORMS[self.kind][1] + self.version if self.version else "") + place


def looks_like_source(text: str) -> bool:
    return bool(_PREFIX.match(text)) or "/" in text or os.sep in text or os.path.lexists(text)


def is_registry_package(text: str) -> bool:
    """Such a source is public, so naming one opens nothing of the user's."""
    return text.strip().lower().startswith(("pypi:", "npm:"))


def parse_spec(text: str) -> Spec:
    if not text.strip() or "\0" in unquote(text):
        raise SourceError("The source is empty or not text. Give a path, a URL or pypi:NAME.")
    prefixed = _PREFIX.match(text.strip())
    scheme, rest = (prefixed[1].lower(), prefixed[2].strip()) if prefixed else ("", "")
    rest, _, place = rest.partition(" in ") if scheme == "installed" else (rest, "", "")
    rest = f"git:{rest}" if scheme == "git" and rest.startswith("//") else rest  # git://HOST/PATH
    for kind, (grammar, _, form) in _FORMS.items():
        if scheme == kind:
            if not (found := re.fullmatch(grammar, rest, re.I | re.A)):
                shown = re.sub(r"//[^/]*@", "//", text)
                raise SourceError(f"{shown!r} is not a valid source. Write it as {form}.")
            if kind == "git":
                return _git_spec(found[1], found[2] or "")
            name = found[1] if kind != "pypi" else python_name(found[1])
            return Spec(
                kind, name.lower() if kind == "installed" else name, found[2] or "", place and _real(place)
            )
    if scheme in ("http", "https"):
        if not text.strip().isprintable():
            raise SourceError(f"{text!r} has characters that no URL has. Copy it again from a browser.")
        url, login = split_login(text.strip())
        if repository := re.fullmatch(rf"https://github\.com/({_SEGMENT}/{_SEGMENT}?)(?:\.git)?/?", url):
            return Spec("github", repository[1])
        return Spec("web", url, login=login)
    if scheme not in ("", "file") and not os.path.lexists(text):
        kinds = ", ".join(f"{kind}:" for kind in _FORMS)
        raise SourceError(f"{scheme}: is not a kind of source. Use a path, an http(s) URL, or one of {kinds}")
    return Spec("local", _storable(_real(text)))


def _git_spec(address: str, ref: str) -> Spec:
    scheme = (re.findall(r"^(\w+)://", address) or [""])[0].lower()
    if scheme == "file" or not re.match(r"[\w.@-]{2,}:", address):
        return Spec("git", Path(_real(address)).as_uri(), ref)
    if not scheme.startswith("http") and re.search(r"%|/.*\[", address.rpartition("://")[2]):
        raise SourceError(
            "That address has a % or [, by which git could take its path for a host. Remove it."
        )
    if not scheme:
        return Spec("git", address, ref)
    url, login = split_login(address)
    if urlsplit(url).query or urlsplit(url).netloc.startswith("-") or login.startswith("-") or " " in url:
        raise SourceError("That is not the address of a repository. Give the one that `git clone` takes.")
    if scheme.startswith("http"):
        return Spec("git", url, ref, login=login)
    if not re.fullmatch(r"[\w.-]*", login):
        raise SourceError("A password cannot be given for that address. Remove it, and use an ssh key.")
    return Spec("git", url.replace("//", f"//{login}@", 1) if login else url, ref)


def _real(text: str) -> str:
    return os.path.realpath(local_path(text))


def _storable(path: str) -> str:
    """Bytes that are not UTF-8, and space at the end, would be lost as text. A file: URL can spell them."""
    text = path.encode(errors="surrogateescape").decode(errors="surrogateescape")  # the same in any locale
    return Path(path).as_uri() if re.search(r"[\udc80-\udcff]|\s\Z", text) else text


def is_path(text: str) -> bool:
    prefixed = _PREFIX.match(text.strip())
    return not prefixed or prefixed[1].lower() not in (*_FORMS, "http", "https")


def local_path(text: str) -> str:
    """The path that a file: URL or a path with ~ stands for."""
    if not text.lower().startswith("file:"):
        return os.path.expanduser(_as_file_name(text))  # noqa: PTH111 (pathlib raises on ~typo)
    path = unquote(re.sub(r"(?i)^file:(//[^/]*)?", "", text), errors="surrogateescape")
    return _as_file_name(path[1:] if os.path.splitdrive(path[1:])[0] else path)  # /C:/docs, on Windows


def _as_file_name(text: str) -> str:
    """In a locale that cannot spell a name from a file or the shelf, it is looked for as UTF-8."""
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        return os.fsdecode(text.encode(errors="surrogateescape"))
    return text


def split_login(url: str) -> tuple[str, str]:
    """The URL without its login and fragment, and the login."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme == "file" or (parts.hostname and parts.port != 0)
    except ValueError:
        valid = False
    if not valid:
        raise SourceError("The URL has no valid host and port. Check it for typos.")
    login, _, host = parts.netloc.rpartition("@")
    return urlunsplit((parts.scheme, host.lower(), parts.path or "/", parts.query, "")), unquote(login)


def is_npm_name(name: str) -> bool:
    return bool(re.fullmatch(_NOT_A_TARBALL + _NPM_NAME, name, re.I | re.A))


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def package_name(name: str) -> str:
    return name.removeprefix("@").replace("/", "-").lower()


def library_name(*candidates: str) -> str:
    """A name fit for refs, from the first candidate that says more than "docs" or "README"."""
    names = [re.sub(r"[^\w.+-]+", "-", candidate).strip("-.").lower() for candidate in candidates]
    telling = (name for name in names if name and not _GENERIC_NAME.fullmatch(name))
    return next(telling, "docs")


def is_archive(path: str) -> bool:
    return path.lower().endswith((".zip", ".whl", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"))


def stem(file: str) -> str:
    return (file.rpartition(".")[0] or file).removesuffix(".tar")
