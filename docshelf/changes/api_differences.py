"""What differs between the API references of two versions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from docshelf.changes.entries import opening, tidied
from docshelf.changes.report import DifferenceKind
from docshelf.changes.signatures import signature_changes
from docshelf.changes.stored_api import ApiName, StoredApi
from docshelf.text import counted

Subject = ApiName | tuple[str, str]  # an object, or one of its names as a module and a name within that
_REASON_LENGTH = 120
_BUILT_IN = ("message", "name", "stack", "cause", "toString", "valueOf")
_UNLISTED = "no longer in the public API"


@dataclass(frozen=True, slots=True)
class FoundDifference:
    name: str
    kind: DifferenceKind
    detail: str
    breaking: bool
    described: ApiName  # the section to cite: in the old version if it is gone
    subjects: tuple[Subject, ...]  # in the old version: what code must use to be concerned
    parameters: tuple[str, ...] = ()
    owner: ApiName | None = None  # in the old version, for a member
    is_doubtful: bool = False  # told only if used: a module that merely imported a name may do so still

    @property
    def is_gone(self) -> bool:
        return self.kind in ("removed", "moved") or self.detail == _UNLISTED

    def as_deprecated(self) -> "FoundDifference":
        return replace(self, kind="deprecated", detail=_UNLISTED, breaking=False)


def api_differences(old: StoredApi, new: StoredApi) -> list[FoundDifference]:
    found = _TwoApis(old, new).differences()
    return [each for each in found if not (each.described.is_stub and each.kind in ("removed", "added"))]


def _is_alias(each: ApiName) -> bool:
    return bool(each.signatures) and each.signatures[0].startswith("type ")


class _TwoApis:
    def __init__(self, old: StoredApi, new: StoredApi) -> None:
        self._old, self._new = old, new
        self._seen: set[ApiName] = set()
        self._successors: dict[ApiName, ApiName] = {}
        places = [
            (module, short, each) for module in old.exports for short, each in old.exports[module].items()
        ]
        for module, short, each in sorted(places, key=lambda place: place[0] != place[2].module):
            if found := new.exports.get(module, {}).get(short):
                self._successors.setdefault(each, found)
        self._packages = {module.rpartition(".")[0] or module for module in old.exports}
        self._kept = set(self._successors.values())

    def differences(self) -> Iterator[FoundDifference]:
        for module, exports in self._old.exports.items():
            lost = {
                short: each
                for short, each in exports.items()
                if each.is_exported and short != "default" and not self._still_offers(module, short)
            }
            if len(lost) > 1 and not self._is_module(module):
                yield self._module_gone(module, lost)
            else:
                yield from filter(None, (self._gone(module, short, each) for short, each in lost.items()))
            if "default" in exports and self._is_module(module) and not self._new.is_python:
                yield from self._default_gone(module, exports["default"])
        for before, after in self._successors.items():
            yield from self._compared(before, after, None)
        yield from self._options_gone()
        yield from self._added()

    def _is_module(self, module: str) -> bool:
        return bool(self._new.exports.get(module))

    def _still_offers(self, module: str, short: str) -> bool:
        exports = self._new.exports.get(module, {})
        if found := exports.get(short):
            return found.is_exported
        if module in self._new.partly_listed and self._new.named.get(short):
            return True
        if self._new.is_python:
            return self._is_module(f"{module}.{short}")
        return bool("default" in exports and self._new.reachable(exports["default"], short))

    def _module_gone(self, module: str, lost: dict[str, ApiName]) -> FoundDifference:
        homes = Counter(found.module for each in lost.values() if (found := self._new_home(each)))
        home, count = homes.most_common(1)[0] if homes else ("", 0)
        detail = f"a module of {counted(len(lost), 'name')}"
        if count:
            detail += f"; {'all' if count == len(lost) else count} can be imported from `{home}`"
        subjects = ((module, ""), *((module, short) for short in lost))
        kind: DifferenceKind = "moved" if count == len(lost) else "removed"
        return FoundDifference(module, kind, detail, True, next(iter(lost.values())), subjects)

    def _default_gone(self, module: str, before: ApiName) -> Iterator[FoundDifference]:
        exports = self._new.exports[module]
        if self._new.namespaces.isdisjoint(exports) and module not in self._new.partly_listed:
            short = before.short_name
            detail = f'write `import {{ {short} }} from "{module}"`' * self._still_offers(module, short)
            subjects = ((module, "default"),)
            yield FoundDifference(self._spelled(module, "default"), "removed", detail, True, before, subjects)

    def _options_gone(self) -> Iterator[FoundDifference]:
        """A caller passes options without naming their type, so its going or renaming says nothing."""
        if self._new.is_python:
            return
        known = {short for named in self._new.named.values() for each in named for short in each.members}
        for before in dict.fromkeys(each for named in self._old.named.values() for each in named):
            if before not in self._successors:
                for member in (each for short, each in before.members.items() if short not in known):
                    yield FoundDifference(
                        member.name, "removed", "", True, member, (member,), is_doubtful=True
                    )

    def _gone(self, module: str, short: str, each: ApiName) -> FoundDifference | None:
        is_own_name = (module, short) == (each.module, each.short_name)
        name = each.name if is_own_name else self._spelled(module, short)
        if home := self._new_home(each):
            target = home.name if self._new.is_python else home.module
            detail = f"now `{target}`" if self._new.is_python else f"now in `{target}`"
            if not self._new.is_python and target == module:
                if not home.is_exported:
                    return FoundDifference(name, "removed", "no longer exported", True, each, (each,))
                detail = f"now `{home.name}`"
            is_doubtful = self._new.is_python and not is_own_name and module not in self._packages
            return FoundDifference(
                name, "moved", detail, True, each, ((module, short),), is_doubtful=is_doubtful
            )
        return FoundDifference(name, "removed", "", True, each, (each,)) if is_own_name else None

    def _spelled(self, module: str, short: str) -> str:
        return f"{module}.{short}" if self._new.is_python else f'import("{module}").{short}'

    def _new_home(self, each: ApiName) -> ApiName | None:
        if each in self._successors:
            return self._successors[each]
        namesakes = self._new.named.get(each.short_name, [])
        fresh = [found for found in namesakes if found not in self._kept and found.is_exported]
        return next((found for found in fresh if found.mark != "Legacy"), None)

    def _compared(self, before: ApiName, after: ApiName, owner: ApiName | None) -> Iterator[FoundDifference]:
        if before in self._seen:
            return
        self._seen.add(before)
        changes = signature_changes(before.signatures, after.signatures, self._new.is_python)
        for breaking in (True, False):
            if told := [change for change in changes if change.breaking == breaking]:
                detail = "; ".join(change.text for change in told)
                parameters = tuple(name for change in told for name in change.parameters)
                yield FoundDifference(
                    before.name, "changed", detail, breaking, after, (before,), parameters, owner
                )
        # A member bears the mark of its class, without the reason.
        is_inherited = owner and not after.reason and self._successors.get(owner, after).mark
        if after.mark == "Deprecated" != before.mark and not is_inherited:
            reason = opening(tidied(after.reason), _REASON_LENGTH)
            yield FoundDifference(before.name, "deprecated", reason, False, after, (before,), (), owner)
        yield from self._members(before, after)

    def _members(self, before: ApiName, after: ApiName) -> Iterator[FoundDifference]:
        # What became an alias or a computed type has members that the reference cannot list.
        is_listed = any(each.members for each in self._new.lineage(after)) or (
            bool(after.signatures) and after.signatures[0].startswith("class ")
        )
        if _is_alias(after) and not _is_alias(before):
            is_listed = False
        for short, member in before.members.items():
            found = self._new.reachable(after, short)
            if found and found.only_raises <= member.only_raises:
                yield from self._compared(member, found, before)
            elif is_listed and not short.startswith("_") and not self._is_told_elsewhere(member):
                yield FoundDifference(member.name, "removed", "", True, member, (member,), (), before)
        for short, member in after.members.items():
            is_new = not (short.startswith("_") or member.only_raises or self._old.member(before, short))
            if is_new and self._new.exports.get(member.module, {}).get(short) is not member:
                yield FoundDifference(member.name, "added", "", False, member, (before,))

    def _is_told_elsewhere(self, member: ApiName) -> bool:
        """The members of a default export are also the module's. Some others come with the language."""
        if not self._new.is_python and member.short_name in _BUILT_IN:
            return True
        return self._old.exports.get(member.module, {}).get(member.short_name) is member

    def _added(self) -> Iterator[FoundDifference]:
        moved = {self._new_home(each) for exports in self._old.exports.values() for each in exports.values()}
        for module, exports in self._new.exports.items():
            fresh = [
                each
                for each in dict.fromkeys(exports.values())
                if each.module == module and each not in moved and each.is_exported and not each.mark
            ]
            if len(fresh) > 1 and not self._old.exports.get(module):
                yield FoundDifference(module, "added", "a module", False, fresh[0], ())
            else:
                yield from (FoundDifference(each.name, "added", "", False, each, ()) for each in fresh)
