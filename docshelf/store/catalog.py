"""One consistent view of the shelf, in which names mean libraries and refs mean sections."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from docshelf.advice import Advice, Do
from docshelf.errors import NotFoundError
from docshelf.project.working_folder import serves_many_projects
from docshelf.refs import Ref, section_url
from docshelf.store.generations import Generations
from docshelf.store.libraries import LibraryTables, SectionRow
from docshelf.store.library_row import LibraryRow, version_order
from docshelf.text import count_tokens, encodable, folded, heading_key, listing
from docshelf.types import Library, Node, Page, Passage, Section

if TYPE_CHECKING:
    from docshelf.project.in_use import Project, VersionInUse

_PACKAGE = re.compile(r"(@?[^@=]+)(?:(?:@|==)(.+))?")


class Catalog:
    def __init__(self, store: LibraryTables, files: Generations) -> None:
        self.store = store
        self._files = files
        self.holdings = store.holdings()
        self.libraries = self.holdings.rows
        self._by_id, self._versions = self.holdings.by_id, self.holdings.by_name
        self._current: dict[str, LibraryRow] = {}  # filled on demand, since it may take the project's files

    def label(self, library: LibraryRow) -> str:
        if serves_many_projects():  # another client may add a newer version at any time
            return library.exact_label
        current = self._current_of(library.name.casefold())
        return library.name if current.id == library.id else f"{library.name}@{library.version}"

    def in_use(self, library: LibraryRow) -> "VersionInUse":
        return self._project.version_of(library.name, library.family)

    def labelled(self) -> dict[str, LibraryRow]:
        return {self.label(library): library for library in self.libraries}

    def describe(self, row: LibraryRow) -> Library:
        embedded = self._files.has_vectors(row.generation)
        names = row.name, row.version, self.label(row), row.source
        return Library(*names, row.pages, row.tokens, row.refreshed, embedded, row.generation)

    def find(self, label: str) -> LibraryRow | None:
        name, at, version = label.casefold().partition("@")
        if not at:
            return self._current_of(name) if name in self._versions else None
        return next((row for row in self._versions.get(name, ()) if row.version.casefold() == version), None)

    def label_of_package(self, text: str) -> str:
        """A package's label from any spelling that its registry takes: @scope/name@1.0, Some_Name==1.0."""
        found = _PACKAGE.fullmatch(text.strip())
        name, version = found.groups("") if found else ("", "")
        rows = self.holdings.of_package(name)
        return next((f"{row.name}@{version}".removesuffix("@") for row in rows), "")

    def label_of_source(self, spec: str) -> str | None:
        """The library that came from this source, or that holds the very version which it pins.

        The label has the version, so that it means that one whatever the project uses.
        """
        rows = [row for row in self.holdings.of_source(spec) if not row.other_machine]
        exact = [row for row in rows if row.source == spec]
        pinned = [row for row in rows if spec == row.source_of(row.version)]
        return next((row.exact_label for row in exact or pinned or rows), None)

    def library(self, label: str) -> LibraryRow:
        if library := self.find(label) or self.find(self.label_of_package(label)):
            return library
        from difflib import get_close_matches

        labels = {each.casefold(): each for each in self.labelled()}
        names = labels | {
            row.name.casefold(): row.name for row in self.libraries
        }  # a label may have a version
        close = [names[each] for each in get_close_matches(label[:200].casefold(), names, cutoff=0.7)]
        known = f"It holds {listing(list(labels.values()))}." * bool(labels)
        known = f"Perhaps you meant {' or '.join(close)}." if close else known
        raise NotFoundError(
            f"No library, file or folder is called {label!r} on this shelf.",
            known,
            Advice(Do.ADD, "Add one with `docshelf add SOURCE`."),
        )

    def scope(self, labels: Sequence[str]) -> list[LibraryRow]:
        """The named libraries, or else the current version of each."""
        if not labels and not self.libraries:
            raise NotFoundError(
                "The shelf is empty.",
                Advice(Do.ADD, "Add a library with `docshelf add pypi:NAME`, or a folder."),
            )
        return list(dict.fromkeys(map(self.library, labels))) or list(map(self._current_of, self._versions))

    def pages(self, label: str) -> list[Section]:
        label = self.label(library := self.library(label))
        return [
            Section(str(Ref(label, path)), path, (), tokens, url)
            for path, url, tokens in self.store.page_sizes(library)
        ]

    def toc(self, label: str, page: str | None = None) -> list[Section]:
        label = self.label(library := self.library(label))
        return [_section(label, row) for row in self.store.sections(library, page)]

    def section(self, ref: str, labels: Sequence[str] = ()) -> Section:
        return self._section(self._resolve(ref, labels))

    def passage(self, ref: str, labels: Sequence[str] = ()) -> Passage:
        """A section with its subsections, verbatim."""
        row = self._resolve(ref, labels)
        section, node = self._section(row), row.node
        page = self.store.page(library := self._by_id[row.library], row.path)
        assert page is not None
        lines = page.text.split("\n")
        text = "\n".join(lines[node.start : node.end]) + ("\n" if node.end < len(lines) else "")
        last_line = node.start + text.rstrip("\n").count("\n") + 1
        return Passage(
            section.ref,
            row.path,
            node.headings,
            text,
            section.url,
            (node.start + 1, last_line),
            True,
            version=library.version,
        )

    def _section(self, row: SectionRow) -> Section:
        return _section(self.label(self._by_id[row.library]), row)

    def _current_of(self, name: str) -> LibraryRow:
        if name not in self._current:
            self._current[name] = self._choose_version(self._versions[name])
        return self._current[name]

    def _choose_version(self, versions: list[LibraryRow]) -> LibraryRow:
        """The version in use, else the newest. An unversioned library has no other name, so it keeps it."""
        if len(versions) == 1 or not versions[0].version:
            return versions[0]

        def is_in_use(row: LibraryRow) -> bool:
            used = self.in_use(row)
            return row.holds(used.listed or used.had)

        return max(
            versions,
            key=lambda row: (is_in_use(row), not row.is_for_comparison, version_order(row.version), row.id),
        )

    @cached_property
    def _project(self) -> "Project":
        from docshelf.project.in_use import current_project

        return current_project()

    def _resolve(self, text: str, labels: Sequence[str]) -> SectionRow:
        """The text may be a ref, a heading path, or a ref without its library."""
        text, scope = encodable(text), self.scope(labels)
        ref, unlabelled = Ref.parse(text), Ref.parse(f"/{text}")
        named = self.find(ref.label)
        found = (
            (named and self._at(named, ref))
            or self._under_heading(text, scope)
            or [row for library in scope for row in self._at(library, unlabelled)]
            or (named and self._in_any_case(named, ref))
            or []
        )
        if len(found) == 1:
            return found[0]
        if found:
            refs = listing([self._section(row).ref for row in found])
            raise NotFoundError(f"{text!r} matches {len(found)} sections. Give one of: {refs}.")
        near = self._nearest(text, [named] if named else scope)
        hint = f"Candidates: {listing(near)}." if near else ""
        raise NotFoundError(
            f"No section matches {text[:200]!r}.",
            hint,
            Advice(Do.FIND_REFS, "`docshelf toc LIBRARY` lists them all."),
        )

    def _at(self, library: LibraryRow, ref: Ref) -> list[SectionRow]:
        if ref.anchor and (rows := list(self.store.sections(library, ref.path))):
            exact = [row for row in rows if row.node.anchor == ref.anchor]
            return exact or [row for row in rows if folded(row.node.anchor) == folded(ref.anchor)]
        # What looked like an anchor may be part of a file's name.
        page = self.store.page(library, f"{ref.path}#{ref.anchor}" if ref.anchor else ref.path)
        return [SectionRow(library.id or 0, page.path, page.url, _whole(page))] if page else []

    def _in_any_case(self, library: LibraryRow, ref: Ref) -> list[SectionRow]:
        paths = (known for known in self.store.paths(library) if folded(known) == folded(ref.path))
        return [row for known in paths for row in self._at(library, ref._replace(path=known))]

    def _nearest(self, text: str, scope: Sequence[LibraryRow]) -> list[str]:
        from difflib import get_close_matches

        page_rows = [row for library in scope for row in self.store.sections(library, Ref.parse(text).path)]
        rows = page_rows or [row for library in scope for row in self.store.sections(library)]
        if "/" in text and not page_rows:
            names = {row.path.rpartition("/")[2].casefold(): row for row in reversed(rows)}
        else:
            names = {row.node.headings[-1].casefold(): row for row in rows if row.node.headings}
        wanted = re.split(r"[>#]" if page_rows else r"[>/]", text)[-1].strip().casefold()[:200]
        close = get_close_matches(wanted, names, n=3) + [name for name in names if wanted and wanted in name]
        return [self._section(names[name]).ref for name in list(dict.fromkeys(close or names))[:5]]

    def _under_heading(self, text: str, scope: Sequence[LibraryRow]) -> list[SectionRow]:
        key = heading_key(text)
        # A title may hold ">" itself, so any tail of the path can be the last heading.
        parts = key.split(" > ")[-20:]
        titles = [" > ".join(parts[start:]) for start in range(len(parts))]
        ids = {library.id for library in scope}
        rows = [
            row
            for row in self.store.sections_titled(titles)
            if row.library in ids
            and any(
                key == heading_key(" > ".join(row.node.headings[n:])) for n in range(len(row.node.headings))
            )
        ]
        # The method `group_by` is not the module `Group_By`.
        as_written = " ".join(text.replace("`", "").split())
        return [row for row in rows if as_written.endswith(row.node.headings[-1])] or rows


def _section(label: str, row: SectionRow) -> Section:
    _, path, url, node = row
    ref = str(Ref(label, path, node.anchor))
    return Section(ref, path, node.headings, node.tokens, section_url(url, node.anchor))


def _whole(page: Page) -> Node:
    return Node("", (), 0, page.text.count("\n") + 1, count_tokens(page.text))
