"""Which paths git ignores, by all the rules in force in their folder."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from docshelf.ingest.files.ignore_rules import IgnoreRules
from docshelf.ingest.files.names import base_name, folders_of, parent

FOLDS_CASE = sys.platform in ("darwin", "win32")  # as their disks do by default
_ANY_NAME = "\x01" * 20  # which only a rule for everything matches


@dataclass(frozen=True, slots=True)
class RepositoryRules:
    exclude_files: list[bytes]  # the one that takes precedence first
    folds_case: bool = FOLDS_CASE
    tracks: Callable[[str], bool] = lambda path: False


class WorkTree(Protocol):
    """Files on disk or in an archive, by their paths from the top."""

    def gitignore(self, folder: str) -> bytes: ...

    def repository(self, folder: str) -> RepositoryRules | None:
        """Those of the repository that starts at this very folder."""

    def entries(self, folder: str) -> Iterable[str]: ...


@dataclass(frozen=True, slots=True)
class _InForce:
    files: tuple[tuple[str, IgnoreRules], ...] = ()  # each with its folder, the innermost first
    top: str = ""
    repository: RepositoryRules = RepositoryRules([])
    is_within_ignored: bool = False

    def matches(self, path: str) -> bool:
        verdicts = (rules.verdict(path.removeprefix(folder)) for folder, rules in self.files)
        return self.is_within_ignored or next((each for each in verdicts if each is not None), False)

    def ignores(self, path: str) -> bool:
        return self.matches(path) and not self.repository.tracks(path.removeprefix(self.top))

    def plus(self, folder: str, data: bytes) -> "_InForce":
        own = ((folder, IgnoreRules(data, self.repository.folds_case)),) if data else ()
        return replace(self, files=own + self.files)


class GitIgnores:
    """A folder that the user names is read even if ignored whole. Then only the rules within it count."""

    def __init__(self, tree: WorkTree, root: str, is_named: Callable[[str], bool]) -> None:
        """`root` is the source's folder in the tree. All other paths are relative to that."""
        self._tree, self._root, self._is_named = tree, root, is_named
        self._in_force: dict[str, _InForce] = {}
        self._ignored_whole: set[str] = set()

    @property
    def is_source_ignored(self) -> bool:
        self._rules_in(self._root)
        return self._root in self._ignored_whole

    def ignores(self, path: str) -> bool:
        whole = self._root + path
        if path.endswith("/") and self._is_named(path):
            self._rules_in(whole)
        return whole in self._ignored_whole or self._rules_in(parent(whole)).ignores(whole)

    def _rules_in(self, folder: str) -> _InForce:
        if folder not in self._in_force:
            for each in ("", *folders_of(folder)):
                if each not in self._in_force:
                    self._in_force[each] = self._enter(each)
        return self._in_force[folder]

    def _enter(self, folder: str) -> _InForce:
        own = self._tree.gitignore(folder)
        if repository := self._tree.repository(folder):
            rules = _InForce(top=folder, repository=repository)
            for data in (*reversed(repository.exclude_files), own):
                rules = rules.plus(folder, data)
            return rules
        outer = self._in_force[parent(folder)] if folder else _InForce()
        rules = replace(outer, is_within_ignored=outer.matches(folder)).plus(folder, own)
        is_named = folder.startswith(self._root) and (
            folder == self._root or self._is_named(folder.removeprefix(self._root))
        )
        if not is_named or not self._is_ignored_whole(folder, rules):
            return rules
        self._ignored_whole.add(folder)
        bare = replace(outer, files=(), is_within_ignored=False)
        return bare if self._is_ignored_whole(folder, within := bare.plus(folder, own)) else within

    def _is_ignored_whole(self, folder: str, rules: _InForce) -> bool:
        """By `site/`, or by `site/*` with no exception but for the likes of .gitkeep."""
        anything = folder + _ANY_NAME
        has_exceptions = not rules.is_within_ignored and any(
            file.makes_exceptions(anything.removeprefix(place)) for place, file in rules.files
        )
        if has_exceptions or not rules.matches(anything):
            return False
        visible = (path for path in self._tree.entries(folder) if not base_name(path).startswith("."))
        return all(map(rules.ignores, visible))
