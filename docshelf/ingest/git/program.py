"""Running git in a scratch repository: with no prompt, no hook, and within the limits of time and size."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from docshelf.errors import SourceError
from docshelf.ingest.files.repository import git_program
from docshelf.settings import DOCUMENT_SIZE, FETCH_TIME, MB, UNPACKED_SIZE
from docshelf.text import printable
from docshelf.types import Progress, Step

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=",
    "credential.interactive=false",
    "fetch.unpackLimit=1",  # so that what lies on disk is what was downloaded
    "fetch.uriProtocols=",
    "fetch.recurseSubmodules=no",
    "gc.auto=0",
    "maintenance.auto=false",
)
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # which also overrides core.askPass
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",  # its messages are read below
}
# git's other variables speak of another repository, or log what it sends.
_USERS_OWN = re.compile(r"GIT_(CONFIG_|SSH|SSL_|PROXY_|HTTP_|EXEC_PATH)")
_NO_SECRET = re.compile(
    r"(?i)PATH|SYSTEMROOT|WINDIR|TE?MP(DIR)?|\w+_PROXY|SSL_CERT_\w+|GIT_SSL_CA\w+|GIT_EXEC_PATH"
)
_REFUSED = re.compile(
    r"Authentication failed|could not read (Username|Password)|Permission denied|error: 40[13]|denied", re.I
)
_ABSENT = re.compile(
    r"not found|not appear to be a git repo|is this a git repo|error: 4(0[045]|10)|not our ref|unadvertised",
    re.I,
)
_POLL_SECONDS = 0.1


class GitError(SourceError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.is_refusal = bool(_REFUSED.search(cause))
        # Asking again would not help.
        self.is_lasting = self.is_refusal or bool(_ABSENT.search(cause)) or not git_program()


@dataclass(frozen=True)
class GitAccess:
    """What a command may use to reach a remote. By default, it can reach none."""

    protocols: str = ""
    is_anonymous: bool = True  # none of the user's git settings, logins or variables
    settings: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)


_NO_ACCESS = GitAccess()


class ScratchRepository:
    """It is bare and nothing is checked out, so no filter, attribute or submodule of a source has a say."""

    def __init__(self, subject: str, progress: Progress) -> None:
        self._subject, self._progress = subject, progress
        self._temporary = TemporaryDirectory(prefix="docshelf-git-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name)
        self._git = self._folder / "none"
        self._runs = 0

    def close(self) -> None:
        self._temporary.cleanup()

    def create(self, commit: str) -> None:
        """Start afresh, for objects with ids like this one."""
        shutil.rmtree(self._git, ignore_errors=True)  # Windows leaves its read-only packs until the end
        self._git = self._folder / f"git{self._runs}"
        hashed = GitAccess(variables={"GIT_DEFAULT_HASH": "sha256" if len(commit) == 64 else "sha1"})
        self.run("init", "--bare", "--template=", access=hashed)

    def lines(self, *arguments: str, access: GitAccess = _NO_ACCESS, end: bytes = b"\n") -> list[str]:
        listing = self.run(*arguments, access=access, is_listing=True).read_bytes()
        return [line.decode(errors="surrogateescape") for line in listing.split(end) if line]

    def run(
        self,
        *arguments: str,
        access: GitAccess = _NO_ACCESS,
        feed: Sequence[str] = (),
        is_listing: bool = False,
    ) -> Path:
        """Gives the file that holds its output. A pipe would stay open in any daemon that git starts."""
        if not (git := git_program()):
            raise GitError("git is not installed")
        self._runs += 1
        given, output, errors = (self._folder / f"{self._runs}.{name}" for name in ("in", "out", "err"))
        given.write_bytes("".join(f"{line}\n" for line in feed).encode())
        settings = [word for setting in (*_SETTINGS, *access.settings) for word in ("-c", setting)]
        with given.open("rb") as stdin, output.open("wb") as stdout, errors.open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    [git, *settings, *arguments],
                    cwd=self._folder,
                    env=self._environment(access),
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    # Without a terminal, ssh cannot ask for a passphrase or about a host's key.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
                )
            except OSError as error:
                raise GitError(f"git cannot be run ({error.strerror})") from error
        try:
            self._wait(process, [errors, *[output] * is_listing])
        finally:
            _stop(process)
        if process.returncode:
            raise GitError(_cause(errors.read_text(encoding="utf-8", errors="replace")))
        return output

    def _wait(self, process: "subprocess.Popen[bytes]", read_whole: list[Path]) -> None:
        """As for any download, the time limit starts anew with each megabyte."""
        megabytes, deadline = -1, 0.0
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            downloaded, size = _size(self._git / "objects"), _size(self._folder)
            UNPACKED_SIZE.check(size, self._subject)
            DOCUMENT_SIZE.check(
                max(file.stat().st_size for file in read_whole), f"A list from {self._subject}"
            )
            if process.returncode is not None:
                return
            if size // MB > megabytes:
                megabytes, deadline = size // MB, time.monotonic() + FETCH_TIME.value
            if time.monotonic() > deadline:
                raise FETCH_TIME.exceeded(f"The answer from {self._subject}")
            self._progress(Step("Downloading", downloaded))

    def _environment(self, access: GitAccess) -> dict[str, str]:
        if access.is_anonymous:
            kept = {name: value for name, value in os.environ.items() if _NO_SECRET.fullmatch(name)}
            # With an empty home, there is no .gitconfig and no .netrc.
            kept |= {"HOME": str(self._folder), "USERPROFILE": str(self._folder), "GIT_CONFIG_NOSYSTEM": "1"}
        else:
            kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or _USERS_OWN.match(k)}
        if certificates := os.environ.get("SSL_CERT_FILE"):
            kept.setdefault("GIT_SSL_CAINFO", certificates)
        own = {"GIT_DIR": str(self._git), "GIT_ALLOW_PROTOCOL": access.protocols}
        return {**kept, **_ENVIRONMENT, **own, **access.variables}


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)  # its transport too
        process.wait()


def _size(folder: Path) -> int:
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # git renames a pack once it is whole
                total += Path(place, name).stat().st_size
    return total


def _cause(errors: str) -> str:
    """The line that says most. The user's settings may have put a login in its address."""
    lines = [
        line
        for line in map(str.strip, errors.splitlines())
        if line and not line.lower().startswith(("warning:", "hint:", "remote:", "@"))
    ]
    telling = next((line for line in lines if _REFUSED.search(line) or "Host key verif" in line), "")
    line = re.sub(
        r"^(fatal|error): (unable to access '.*?': )?", "", telling or next(iter(lines), "git failed")
    )
    return printable(re.sub(r"//[^/\s]*@", "//", line))[:200].rstrip(".")
