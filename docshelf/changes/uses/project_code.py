"""Which of a library's objects, members and words the project's files use, and where."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from docshelf.changes.api_differences import FoundDifference, Subject
from docshelf.changes.report import CodeUse
from docshelf.changes.stored_api import ApiName, StoredApi
from docshelf.changes.uses.names import NameInCode
from docshelf.changes.uses.python import python_names
from docshelf.errors import DocshelfError, LimitError
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.files.selection import FileSelection
from docshelf.project.code_root import code_root
from docshelf.text import listing
from docshelf.types import SourceOptions

_PYTHON = (".py", ".pyi", ".pyw")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_CODE = re.compile(r"`[^`\n]+`|(?<![\w`])[\w$.]*(?:_|[a-z][A-Z]|[a-z]\.[a-z]{2}|\w\()[\w$.]*")
_DISTINCTIVE = re.compile(r"[A-Za-z\d]_|[a-z][A-Z]")  # a name that no other code is likely to have


class ProjectCode:
    def __init__(
        self, api: StoredApi, packages: Collection[str], is_python: bool, texts: Iterable[str]
    ) -> None:
        """`packages` are the library's names in imports. `texts` are those that will be asked about."""
        self.root = code_root()
        if self.root in (Path.home().resolve(), Path(self.root.anchor)):
            raise DocshelfError(
                f"{self.root} is no project. Ask for the used names from the project's folder."
            )
        self.notes: list[str] = []
        self._api, self._is_python = api, is_python
        self._packages = {*packages, *(_package_of(module, is_python) for module in api.exports)}
        self._places: dict[Subject, set[CodeUse]] = defaultdict(set)
        self._keywords: dict[CodeUse, set[str]] = defaultdict(set)
        self._words: dict[str, set[CodeUse]] = defaultdict(set)  # that are surely the library's
        self._loose: dict[str, set[CodeUse]] = defaultdict(set)  # attributes of values of unknown types
        self._written: dict[str, set[CodeUse]] = defaultdict(set)  # distinctive words, anywhere
        self.importers: set[str] = set()
        self._read({word for text in texts for word in code_words(text)})

    def uses_of(self, difference: FoundDifference) -> tuple[CodeUse, ...]:
        """Those that pass a parameter which changed come first."""
        found = {use for subject in difference.subjects for use in self._places.get(subject, ())}
        if difference.owner:
            is_at_large = difference.owner in self._places
            loose = self._loose.get(short := difference.name.rpartition(".")[2], ())
            found |= {use for use in loose if is_at_large or use.file in self.importers}
            found |= {use for use in self._written.get(short, ()) if not found and use.file in self.importers}
        parameters = set(difference.parameters)
        return _ordered(found, first=[use for use in found if parameters & self._keywords.get(use, set())])

    def uses_in(self, text: str) -> tuple[CodeUse, ...]:
        """Of the names that a text mentions."""
        words = code_words(text) - self._packages
        found = {use for word in words for use in self._words.get(word, ())}
        found |= {use for word in words for use in self._written.get(word, ())}
        members = words.intersection(re.findall(r"(?<=\.)[\w$]+|[\w$]+(?=\()", text))
        found |= {use for word in members for use in self._loose.get(word, ()) if use.file in self.importers}
        return _ordered(found)

    def _read(self, wanted: set[str]) -> None:
        folder = Folder(self.root, FileSelection(SourceOptions()))
        suffixes = _PYTHON if self._is_python else _JAVASCRIPT
        distinctive = {word for word in wanted if _DISTINCTIVE.search(word) and not word.startswith("__")}
        wanted = wanted | {word for package in self._packages for word in _WORD.findall(package)}
        unread = []
        for path in sorted(path for path in folder.paths if path.endswith(suffixes) and ".min." not in path):
            try:
                source = folder.load(path) or b""
                text = source.decode(errors="replace")
                words = wanted.intersection(_WORD.findall(text))
                self._note_written(path, text, words & distinctive)
                for name in self._names_in(source, path) if words else ():
                    self._note(name, path)
            except (OSError, SyntaxError, ValueError, RecursionError, LimitError):
                unread.append(path)
        if unread:
            self.notes.append(f"Could not read {listing(unread)} as code, so some uses may be missing.")

    def _names_in(self, source: bytes, path: str) -> list[NameInCode]:
        if self._is_python:
            return python_names(source)
        if not find_spec("tree_sitter"):
            raise DocshelfError("Reading JavaScript needs tree-sitter. Install docshelf with Python 3.14.")
        from docshelf.changes.uses.javascript import javascript_names

        return javascript_names(source, PurePosixPath(path).suffix)

    def _note_written(self, path: str, text: str, words: set[str]) -> None:
        """A setting or an option is used by being written, with no import."""
        for number, line in enumerate(text.split("\n") if words else (), 1):
            for word in words.intersection(_WORD.findall(line)):
                self._written[word].add(CodeUse(path, number, is_certain=False))

    def _note(self, name: NameInCode, path: str) -> None:
        sure, unsure = CodeUse(path, name.line), CodeUse(path, name.line, is_certain=False)
        if not name.module:
            self._loose[name.attributes[-1]].add(unsure)
            self._keywords[unsure].update(name.keywords)
        elif _package_of(name.module, self._is_python) in self._packages:
            self.importers.add(path)
            subjects, rest = self._resolved(name)
            for subject in subjects:
                self._places[subject].add(sure)
            self._keywords[sure].update(name.keywords)
            for option in self._options(subjects, name.keywords):
                self._places[option].add(sure)
            is_loose = bool(rest and subjects)
            if is_loose:
                self._note(name._replace(module=""), path)
            for word in (*name.attributes[-1:] * (not is_loose), *name.keywords):
                self._words[word].add(sure)

    def _options(self, called: Iterable[Subject], keys: Collection[str]) -> Iterator[ApiName]:
        """In JavaScript, the keys of an argument are members of its parameter's type."""
        for each in called if keys and not self._is_python else ():
            for owner in self._api.types_in(each) if isinstance(each, ApiName) else ():
                yield from filter(None, (self._api.member(owner, key) for key in keys))

    def _resolved(self, name: NameInCode) -> tuple[list[Subject], tuple[str, ...]]:
        """What it names, and the attributes that lead beyond what the reference has."""
        for module, attributes in self._readings(name):
            exports = self._api.exports.get(module, {})
            if len(attributes) > 1 and attributes[1] in exports and attributes[0] in self._api.namespaces:
                attributes = attributes[1:]
            if exports and not attributes:
                return [(module, "")], ()
            if exports and (found := exports.get(attributes[0])):
                member, rest = self._member(found, attributes[1:])
                return [member, *[(module, attributes[0])] * (member is found)], rest
        return [], name.attributes

    def _readings(self, name: NameInCode) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The ways to divide it into a module and the rest."""
        if not self._is_python:
            yield name.module, name.attributes
            return
        for count in range(len(name.attributes), -1, -1):
            yield ".".join((name.module, *name.attributes[:count])), name.attributes[count:]

    def _member(self, owner: ApiName, attributes: tuple[str, ...]) -> tuple[ApiName, tuple[str, ...]]:
        for count, short in enumerate(attributes):
            if not (member := self._api.reachable(owner, short)):
                return owner, attributes[count:]
            owner = member
        return owner, ()


def code_words(text: str) -> set[str]:
    """The names that it mentions: the last part of a dotted one, and each word of other code."""
    prose = "\n".join(text.split("```")[::2])  # an example uses much that has not changed
    spans = (re.sub(r"[\w$]+\.(?=[\w$])", "", span) for span in _CODE.findall(prose))
    return {word for span in spans for word in _WORD.findall(span)} - {"None", "True", "False", "default"}


def _package_of(module: str, is_python: bool) -> str:
    if is_python:
        return module.partition(".")[0]
    return "/".join(module.split("/")[: 1 + module.startswith("@")])


def _ordered(uses: set[CodeUse], first: Collection[CodeUse] = ()) -> tuple[CodeUse, ...]:
    kept = (use for use in uses if use.is_certain or CodeUse(use.file, use.line) not in uses)
    return tuple(sorted(kept, key=lambda use: (use not in first, not use.is_certain, use)))
