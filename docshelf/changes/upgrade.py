"""One upgrade: its API differences, changelog entries and guide sections, each as a line to be written."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from docshelf import settings
from docshelf.advice import Advice, Do, Notice
from docshelf.changes.api_differences import FoundDifference, api_differences
from docshelf.changes.budgeting import CLASSES, ReportLine
from docshelf.changes.changelogs import Changelog, ReleaseSection
from docshelf.changes.entries import NoteItem, narrowed, opening
from docshelf.changes.migration_guides import GuidePart, guide_parts
from docshelf.changes.report import ApiDifference, ChangelogEntry, CodeUse, GuideSection
from docshelf.changes.stored_api import StoredApi
from docshelf.changes.uses.project_code import ProjectCode, code_words
from docshelf.changes.versions import Versions
from docshelf.changes.wording import EntryKind, entry_kind, is_category, is_declared_breaking, may_surprise
from docshelf.project.code_root import project_registries
from docshelf.refs import Ref, section_url
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.types import Node, Passage

_ENTRY_LENGTHS = (130, 420)  # characters of an entry's shorter forms
_GUIDE_LENGTHS = (260, 900)
_NAMES_IN_A_LINE = 12
_PLACES = 4  # in the project's code, for each line


class _Note(NamedTuple):
    section: ReleaseSection
    piece: NoteItem
    kind: EntryKind


@dataclass
class Upgrade:
    catalog: Catalog
    versions: Versions
    used: bool = False
    asked_about: Collection[str] = ()  # names in a question
    _urls: dict[int | None, dict[str, str]] = field(default_factory=dict)

    def lines(self) -> list[ReportLine]:
        if self._code and not self._code.importers:
            return []
        return [*self._api_lines(), *self._entry_lines(), *self._guide_lines()]

    def notes(self) -> list[str]:
        """What could not be told, and why."""
        name, since, until, old, new, noted = self.versions
        notes = [*self._code.notes] if self._code else []
        if self._code and not self._code.importers:
            return [*notes, f"No code in {self._code.root} imports {name}."]
        if not self._changelog.releases:
            notes.append(Notice(name, str(noted.version), "has no changelog.", _where_else(noted)))
        elif not self._notes:
            notes.append(f"The changelog has no entry after {since} and up to {until}.")
        if old and new and noted.package and not (self._old_api.exports and self._new_api.exports):
            lacking = new if self._old_api.exports else old
            notes.append(f"The APIs were not compared, since {name} {lacking.version} has no API reference.")
        return notes

    @cached_property
    def _changelog(self) -> Changelog:
        return Changelog(self.catalog.store, self.versions.noted)

    @cached_property
    def _old_api(self) -> StoredApi:
        return StoredApi(self.catalog.store, self.versions.old or self.versions.noted)

    @cached_property
    def _new_api(self) -> StoredApi:
        return StoredApi(self.catalog.store, self.versions.new or self.versions.noted)

    @cached_property
    def _differences(self) -> list[FoundDifference]:
        if not (self.versions.old and self.versions.new and self._old_api.exports and self._new_api.exports):
            return []
        # A name that is only lent on request, with a warning, is in no reference. The changelog knows better.
        said = {
            kind: {word for each in self._notes if each.kind == kind for word in code_words(each.piece.text)}
            for kind in ("deprecated", "breaking")
        }
        lent = said["deprecated"] - said["breaking"] if self._new_api.is_python else set()
        found = [
            each.as_deprecated() if each.kind == "removed" and each.name.rpartition(".")[2] in lent else each
            for each in api_differences(self._old_api, self._new_api)
        ]
        return sorted(
            found, key=lambda each: each.described.module.count(".") + each.described.module.count("/")
        )

    @cached_property
    def _notes(self) -> list[_Note]:
        since, until = self.versions.since, self.versions.until
        notes: dict[str, _Note] = {}
        for section, piece in _joined(self._changelog.entries(lambda each: since < each.release <= until)):
            kind = entry_kind(piece.text, (*section.headings, piece.label))
            # The notes of a release often repeat those of its candidates.
            notes.setdefault(piece.text, _Note(section, piece, kind))
        return list(notes.values())

    @cached_property
    def _guide(self) -> list[GuidePart]:
        told = {(each.path, each.node.start) for each in self._changelog.sections}
        since, until = self.versions.since, self.versions.until
        return list(guide_parts(self.catalog.store, self.versions.noted, since, until, told))

    @cached_property
    def _code(self) -> ProjectCode | None:
        if not self.used:
            return None
        row = self.versions.noted
        is_python = self._old_api.is_python if self._old_api.exports else _seems_python(row)
        texts = [f"`{each.name}`" for each in self._differences]
        texts += [each.piece.text for each in self._notes] + [each.text for each in self._guide]
        package = row.package or row.name
        return ProjectCode(self._old_api, {package, package.replace("-", "_")}, is_python, texts)

    def _api_lines(self) -> Iterator[ReportLine]:
        groups: dict[tuple[object, ...], list[tuple[FoundDifference, tuple[CodeUse, ...]]]] = defaultdict(
            list
        )
        for each in self._differences:
            uses = self._code.uses_of(each) if self._code and each.kind != "added" else ()
            if uses or not (self._code or each.is_doubtful):
                is_apart = not each.detail and self._class_of(
                    each
                )  # a mere list is cut where it gets obscure
                key = each.described.path, each.kind, each.detail, each.breaking, is_apart, uses
                groups[key].append((each, uses))
        for group in groups.values():
            for start in range(0, len(group), _NAMES_IN_A_LINE):
                yield self._api_line(
                    [each for each, _ in group[start : start + _NAMES_IN_A_LINE]], group[0][1]
                )

    def _api_line(self, found: Sequence[FoundDifference], uses: tuple[CodeUse, ...]) -> ReportLine:
        first = found[0]
        row = (self.versions.old if first.is_gone else self.versions.new) or self.versions.noted
        place = self._place(row, first.described.path, None, (1, 1))
        parts = [
            ApiDifference(
                each.name, each.kind, each.detail, each.breaking, f"{place.ref}#{each.described.anchor}", uses
            )
            for each in found
        ]
        names = ", ".join(f"`{each.name}`" for each in found)
        if first.kind == "changed":
            text = f"- {names}: {first.detail}"
        else:
            text = f"- {first.kind.capitalize()} {names}" + f": {first.detail}" * bool(first.detail)
        text += _where(uses)
        kind = min(map(self._class_of, found), key=list(CLASSES).index)
        return ReportLine(kind, place, "", (text, text, text), parts, self._is_wanted(text, uses))

    def _class_of(self, difference: FoundDifference) -> str:
        if not difference.breaking:
            return f"api {difference.kind}"
        parts = difference.name.split(".")
        is_at_the_top = len(parts) <= 2 and (self._old_api.is_python or difference.kind == "changed")
        is_known = self._code or is_at_the_top or self._documented.issuperset(parts[-2:])
        return "api breaking" if is_known else "api obscure"

    @cached_property
    def _documented(self) -> set[str]:
        """The words of the old version's guides, which tell the names that people are likely to use."""
        store, old = self.catalog.store, self.versions.old or self.versions.noted
        told = {
            each.path for each in Changelog(store, old).sections if not each.path.lower().startswith("readme")
        }
        pages = (store.page(old, path) for path in store.written_pages(old) if path not in told)
        words = {word for page in pages if page for word in set(page.text.split())}
        return set(re.findall(r"[\w$]+", " ".join(words)))

    def _entry_lines(self) -> Iterator[ReportLine]:
        for section, piece, kind in self._notes:
            uses = self._uses_in(piece.text, kind) if kind != "other" else ()
            # A break that names nothing, such as a dropped platform, may concern anyone.
            if self._code and not uses and (kind != "breaking" or code_words(piece.text)):
                continue
            is_guessed = not is_declared_breaking(piece.text, (*section.headings, piece.label))
            place = self._place(self.versions.noted, section.path, section.node, piece.lines)
            # Under "Removed", an entry may be a bare name.
            title = piece.label or "".join(section.headings[-1:])
            says_removed = is_category(title) and "remov" in title.lower()
            told = narrowed(piece.text, self._uses_in) if uses else piece.text
            item = "- " + told.replace("\n", "\n  ")
            yield ReportLine(
                kind="likely breaking" if kind == "breaking" and is_guessed else kind,
                place=place,
                remark=str(section.release) + ", removed" * says_removed,
                forms=_forms(item, _ENTRY_LENGTHS, uses),
                parts=[ChangelogEntry(str(section.release), kind, piece.text, place.ref, uses)],
                is_wanted=self._is_wanted(piece.text, uses),
                is_minor=kind == "changed" and not may_surprise(piece.text),
            )

    def _guide_lines(self) -> Iterator[ReportLine]:
        for path, node, text in self._guide:
            title = node.headings[-1] if node.headings else path
            uses = self._uses_in(whole := f"{title}\n{text}")
            if uses or not self._code:
                place = self._place(self.versions.noted, path, node, (node.start, node.end))
                yield ReportLine(
                    kind="guide",
                    place=place,
                    remark="",
                    forms=_forms(text, _GUIDE_LENGTHS, uses),
                    parts=[GuideSection(title, text, place.ref, uses)],
                    is_wanted=self._is_wanted(whole, uses),
                    is_minor=not may_surprise(whole),
                )

    def _uses_in(self, text: str, kind: EntryKind = "breaking") -> tuple[CodeUse, ...]:
        if not self._code:
            return ()
        if kind in ("added", "fixed"):
            return self._code.uses_in(text)
        # "The `proxies` argument is gone" concerns whoever calls what had it.
        parameters = {use for word in code_words(text) for use in self._callers.get(word, ())}
        return self._code.uses_in(text) or tuple(sorted(parameters))

    @cached_property
    def _callers(self) -> dict[str, set[CodeUse]]:
        found: dict[str, set[CodeUse]] = defaultdict(set)
        for each in self._differences:
            for parameter in each.parameters if each.breaking and self._code else ():
                assert self._code
                found[parameter].update(self._code.uses_of(each))
        return found

    def _is_wanted(self, text: str, uses: Sequence[CodeUse]) -> bool:
        is_asked = self.asked_about and not code_words(text).isdisjoint(self.asked_about)
        return bool(is_asked) or any(use.is_certain for use in uses)

    def _place(self, row: LibraryRow, path: str, node: Node | None, lines: tuple[int, int]) -> Passage:
        if row.id not in self._urls:
            self._urls[row.id] = {page: url for page, url, _ in self.catalog.store.page_sizes(row)}
        anchor, headings = (node.anchor, node.headings) if node else ("", ())
        ref, url = Ref(self.catalog.label(row), path, anchor), section_url(self._urls[row.id][path], anchor)
        return Passage(
            str(ref), path, headings, "", url, (lines[0] + bool(node), lines[1]), version=row.version
        )


def _joined(entries: Iterator[tuple[ReleaseSection, NoteItem]]) -> list[tuple[ReleaseSection, NoteItem]]:
    """Under a heading that names one change, the paragraphs in a row are one entry."""
    joined: list[tuple[ReleaseSection, NoteItem]] = []
    for section, piece in entries:
        has_topic = section.headings and not is_category(section.headings[-1])
        if has_topic and joined and joined[-1][0] is section and not (piece.is_item or joined[-1][1].is_item):
            earlier = joined.pop()[1]
            piece = earlier._replace(
                text=f"{earlier.text}\n{piece.text}", lines=(earlier.lines[0], piece.lines[1])
            )
        joined.append((section, piece))
    return joined


def _forms(text: str, lengths: tuple[int, int], uses: Sequence[CodeUse]) -> tuple[str, str, str]:
    where = _where(uses)
    return opening(text, lengths[0]) + where, opening(text, lengths[1]) + where, text + where


def _where(uses: Sequence[CodeUse]) -> str:
    places = [f"{use.file}:{use.line}{'' if use.is_certain else ' (perhaps)'}" for use in uses[:_PLACES]]
    more = f" and {len(uses) - _PLACES} more" * (len(uses) > _PLACES)
    return f"\n  Used at {', '.join(places)}{more}" if uses else ""


def _seems_python(row: LibraryRow) -> bool:
    if row.family.startswith(("pypi:", "npm:")):
        return row.family.startswith("pypi:")
    return project_registries() != ["npm"]


def _where_else(row: LibraryRow) -> Advice | str:
    if row.family.startswith(("pypi:", "npm:")) and not (row.source_options.follow and settings.follow()):
        command = shlex.join(["docshelf", "add", row.source, "--name", row.name, "--follow"])
        text = f"Its repository may have one, which `{command}` gets."
        return Advice(Do.ADD_WITH_LINKS, text, source=row.source, name=row.name)
    return "Its release notes may be on its site or its repository's page of releases."
