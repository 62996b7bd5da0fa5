"""What a git repository on this computer says about ignored files, apart from its .gitignore files."""

import os
import shutil
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from docshelf.ingest.files.names import composed

ReadSettings = Callable[[Path], bytes]  # reads a small file, and notes that the source depends on it

# A repository's settings can name programs. Of the two commands used, only `ls-files` would start one: the
# file system monitor, or a transport to fetch what a partial clone lacks.
_RUN_NOTHING = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-pager")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_SECONDS = 20


def git_program() -> str:
    """Windows, and a PATH with "." in it, would find a program that came with the source."""
    git = shutil.which("git") or ""
    return git if Path(git).is_absolute() else ""


def is_repository(folder: Path) -> bool:
    """A submodule or a linked work tree has a file that says where its .git folder is."""
    return os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git/HEAD")  # noqa: PTH113 (never raises)


def top_of(folder: Path) -> Path | None:
    """The top of the work tree that holds a folder. Failing a sound one, any .git marks it."""
    folders = (folder, *folder.parents)
    marked = (each for each in folders if os.path.lexists(each / ".git"))
    return next(filter(is_repository, folders), None) or next(marked, None)


class Repository:
    """Without a git that can read it, nothing counts as tracked and every setting has its default."""

    def __init__(self, top: Path, read: ReadSettings, watch: Callable[[Path], None]) -> None:
        self._top, self._watch = top, watch
        self._own = top / ".git"
        if os.path.isfile(self._own):  # noqa: PTH113
            self._own = _follow(top, read(self._own).removeprefix(b"gitdir:")) or self._own
        linked = os.path.lexists(self._own / "commondir")
        shared = (linked and _follow(self._own, read(self._own / "commondir"))) or self._own
        home = os.environ.get("HOME") or os.path.expanduser("~")  # noqa: PTH111
        personal = Path(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "git")
        for file in (os.environ.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig", personal / "config"):
            watch(Path(file))
        settings = self._settings()
        self.folds_case = settings.get("core.ignorecase", "no").lower() not in ("false", "no", "off", "0")
        excludes = os.path.expanduser(settings.get("core.excludesfile", personal / "ignore"))  # noqa: PTH111
        self.exclude_files = [read(shared / "info/exclude"), read(top / excludes) if excludes else b""]

    def tracks(self, path: str) -> bool:
        """Whether a file, or anything in a folder, is in the index. git ignores no such file."""
        tracked, path = self._tracked, self._key(path)
        following = tracked[(position := bisect_left(tracked, path)) : position + 1]
        return bool(following) and following[0].startswith(path)

    def _key(self, path: str) -> str:
        """With a final slash, since a submodule is listed as a file is."""
        return composed(path.lower() if self.folds_case else path).rstrip("/") + "/"

    @cached_property
    def _tracked(self) -> list[str]:
        self._watch(self._own / "index")
        return sorted(map(self._key, self._git("ls-files", "-z")))

    def _settings(self) -> dict[str, str]:
        fields = self._git("config", "--list", "--show-origin", "-z")
        for origin in set(fields[::2]):
            if origin.startswith("file:"):
                self._watch(self._top / origin.removeprefix("file:"))
        return {name: value for name, _, value in (field.partition("\n") for field in fields[1::2])}

    def _git(self, *arguments: str) -> list[str]:
        import subprocess

        if not (git := git_program()):
            return []
        # Within a hook, GIT_INDEX_FILE and the like speak of another repository.
        kept = {
            k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")
        }
        command = [git, *_RUN_NOTHING, f"--git-dir={self._own}", f"--work-tree={self._top}", *arguments]
        with suppress(OSError, subprocess.SubprocessError):
            result = subprocess.run(
                command,
                cwd=self._top,
                env=kept | _ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=True,
            )
            return os.fsdecode(result.stdout).split("\0")[:-1]
        return []


def _follow(folder: Path, pointer: bytes) -> Path | None:
    target = pointer.decode(errors="replace").strip().partition("\0")[0]
    return Path(os.path.realpath(folder / target)) if target else None
