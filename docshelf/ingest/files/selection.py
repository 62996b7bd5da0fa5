"""Which files of a folder, repository or package are its documentation."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile

from docshelf.errors import SourceError
from docshelf.ingest.files.git_ignores import FOLDS_CASE
from docshelf.ingest.files.guides import PAPERWORK_NAMES
from docshelf.ingest.files.left_out import HIDDEN, PAPERWORK, LeftOut
from docshelf.ingest.files.names import base_name, composed, folders_of, parent
from docshelf.ingest.files.translations import translations
from docshelf.ingest.files.unread_formats import is_document
from docshelf.ingest.files.versions import other_versions
from docshelf.ingest.formats.suffixes import format_of
from docshelf.types import SourceOptions


class SelectionScope(Enum):
    FOLDER = auto()  # every document
    CHECKOUT = auto()  # every document but fixtures, translations, templates and the project's paperwork
    RELEASE = auto()  # the README and the docs


_PROJECT_FILES = frozenset({".git", "pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod"})
_BUILD_FILES = _PROJECT_FILES | {"mkdocs.yml", "mkdocs.yaml", "book.toml"}
_DOCS = re.compile(r"docs?([-_].+)?|.+[-_]docs?|documentation|guides?|manual|tutorials?|wiki|book", re.I)
_EXAMPLES = re.compile(r"examples?|samples?|demos?", re.I)
_INSTALLED = re.compile(r"node_modules|bower_components|(site|dist)-packages")
_VENDORED = re.compile(r"_?vendor(ed)?|_?vendored[-_].+|_?(third|3rd)[-_]?party", re.I)
_SITE_SETTINGS = [
    f"{folder}{name}.{suffix}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "config")
    for suffix in ("toml", "yaml", "yml", "json")
] + ["pelicanconf.py"]
_BUILT = re.compile(r"_build|_site|_sources|_static|_templates|_themes?|__pycache__|__MACOSX|htmlcov")
_MAYBE_BUILT = frozenset({"build", "dist", "site", "target"})
_FIXTURES = re.compile(r"_*(tests?|testing|fixtures?|test[-_]?data|snapshots|e2e)_*", re.I)
_PAPERWORK = re.compile(rf"({PAPERWORK_NAMES})([-_.].*)?", re.I)
_TEMPLATE = re.compile(r"(^|/)_?(templates|overrides|layouts|(custom_)?themes?|partials|includes)/", re.I)
# Of Sphinx, Javadoc, rustdoc, Doxygen and JSDoc.
_LISTING = re.compile(
    r"((^|/)(_modules/.+|src-html/.+|index-all|index-files/.+|genindex(-[^/]+|/index)?|py-modindex(/index)?)"
    r"|(^|/)src/.+\.rs|_8\w{1,4}_source|(^|/)[\w-]+_[\w.-]+\.[cm]?js)\.html$"
)
_README = re.compile(r"readme(\.\w+)?", re.I)
_LITERAL = re.compile(r"(?:[^\\*?\[]|\\.)+")
_ANY = re.compile(r"\*+(\.\w+)?")
_OUTSIDE = "outside the docs"


def is_readme(path: str) -> bool:
    return bool(_README.fullmatch(path.rpartition("/")[2]))


def is_module(path: str) -> bool:
    """Whether a file of a source distribution may be part of what gets installed."""
    *folders, name = path.split("/")
    tooling = name in ("setup.py", "noxfile.py", "conftest.py") or any(map(_FIXTURES.fullmatch, folders))
    return name.endswith((".py", ".pyi")) and not tooling and not in_docs(path)


def scope_of(exists: Callable[[str], bool]) -> SelectionScope:
    if exists("PKG-INFO"):
        return SelectionScope.RELEASE
    return SelectionScope.CHECKOUT if any(map(exists, _PROJECT_FILES)) else SelectionScope.FOLDER


def in_docs(path: str) -> bool:
    # examples/tutorial/ is a sample program, while docs/examples/ is part of the docs.
    folders = takewhile(lambda folder: not _EXAMPLES.fullmatch(folder), path.split("/")[:-1])
    return any(map(_DOCS.fullmatch, folders))


def matcher(patterns: Iterable[str], folds_case: bool = False) -> Callable[[str], bool]:
    """A test of paths against globs in the syntax of .gitignore."""

    def spelled(text: str) -> str:
        return composed(text.lower() if folds_case else text)

    if not (patterns := [re.sub(r"^(!?)\./", r"\1", spelled(pattern)) for pattern in patterns]):
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise SourceError(f"A glob is not valid ({error}). Write it as in .gitignore.") from error
    return lambda path: spec.match_file(spelled(path))


class FileSelection:
    def __init__(self, options: SourceOptions) -> None:
        self._options = options
        self.globs = (options.include, options.exclude)
        self._included = matcher(options.include)
        self.excluded = matcher(options.exclude, FOLDS_CASE)
        self.passed_over: set[str] = set()  # the documents that the default filters have taken out
        self.left_out = LeftOut(options, self.excluded)

    def wanted(self, path: str) -> bool:
        """Whether --include and --exclude let the path through."""
        return (self._included(path) or not self._options.include) and not self.excluded(path)

    def lifts_filters(self, path: str) -> bool:
        return self._spells_out(path) or any(fnmatchcase(base_name(path), part) for part in self._wildcards)

    def leaves_out(self, path: str, reason: str | None, example: str = "") -> bool:
        """Apply a default filter to a file or folder, unless an --include glob names it."""
        if not reason or self.lifts_filters(path):
            return False
        self.left_out.page(path, reason, example)
        return True

    def names(self, path: str, on_the_way_to: str = "") -> bool:
        """Whether the user has asked for a private file or folder. A project's file cannot."""
        return not self._options.by_project and self._spells_out(path, on_the_way_to)

    def _spells_out(self, path: str, on_the_way_to: str = "") -> bool:
        """Whether an --include glob spells out a file or folder, and also takes the file beyond it."""
        globs = self._spelled_out.get(composed(base_name(path)), ())
        is_file = on_the_way_to and not on_the_way_to.endswith("/")
        return any(start(path) and (not is_file or whole(on_the_way_to)) for start, whole in globs)

    @cached_property
    def _spelled_out(self) -> dict[str, list[tuple[Callable[[str], bool], Callable[[str], bool]]]]:
        """By each name without a wildcard: its glob as far as that name, and the whole glob."""
        found = defaultdict(list)
        for glob in self._options.include:
            parts = glob.removeprefix("./").split("/")
            for count, part in enumerate(parts, 1):
                if _LITERAL.fullmatch(part):
                    start = "/" * (count == 1 and any(parts[1:])) + "/".join(parts[:count])
                    found[composed(re.sub(r"\\(.)", r"\1", part))].append((matcher([start]), matcher([glob])))
        return found

    @cached_property
    def _wildcards(self) -> list[str]:
        # "*.md" asks for Markdown, not for the Markdown in node_modules.
        parts = [part for glob in self._options.include if glob[:1] != "!" for part in glob.split("/")]
        everything = ["*"] if "**" in self._options.include else []
        return everything + [part for part in parts if not (_LITERAL.fullmatch(part) or _ANY.fullmatch(part))]

    def choose(self, paths: Collection[str], scope: SelectionScope, under: str = "") -> list[str]:
        """The documents among the paths, or in the one file or folder that `under` names."""
        if under in paths:
            return [under]
        if under:
            # The user named this folder, so only what lies below it is judged.
            inner = {path.removeprefix(f"{under}/") for path in paths if path.startswith(f"{under}/")}
            return [f"{under}/{path}" for path in self.choose(inner, scope_of(inner.__contains__))]
        documents = sorted(path for path in paths if is_document(path) and self.wanted(path))
        found = documents
        documents = self._filter_folders(documents, paths, scope)
        documents = [
            path for path in documents if not self.leaves_out(path, _file_reason(path, scope, paths))
        ]
        if scope is not SelectionScope.FOLDER:
            documents = self._without(translations(documents), "translations", documents)
        documents = self._without(other_versions(documents), "other versions", documents)
        self.passed_over.update(set(found).difference(documents))
        if scope is SelectionScope.RELEASE and any(map(in_docs, documents)):
            is_asked_for = matcher(glob for glob in self._options.include if glob != "*")
            documents = [
                path
                for path in documents
                if _is_published(path) or is_asked_for(path) or not self.leaves_out(path, _OUTSIDE)
            ]
        return documents

    def _without(self, units: list[str], reason: str, documents: list[str]) -> list[str]:
        left = {unit for unit in units if self.leaves_out(unit, reason)}
        return [path for path in documents if not left or left.isdisjoint([path, *folders_of(path)])]

    def _filter_folders(
        self, documents: list[str], paths: Collection[str], scope: SelectionScope
    ) -> list[str]:
        dropped: dict[str, bool] = {}

        def is_dropped(folder: str, document: str) -> bool:
            if folder not in dropped:
                reason = folder_reason(folder, paths.__contains__, scope)
                dropped[folder] = self.leaves_out(folder, reason, example=document)
            return dropped[folder]

        return [
            path for path in documents if not any(is_dropped(folder, path) for folder in folders_of(path))
        ]

    def notes(self) -> list[str]:
        return self.left_out.notes()


def folder_reason(
    folder: str, exists: Callable[[str], bool], scope: SelectionScope = SelectionScope.FOLDER
) -> str | None:
    """Why a folder, given with its final slash, holds no documentation."""
    name, above = base_name(folder), parent(folder)
    if name.startswith("."):
        return HIDDEN
    if name.endswith((".egg-info", ".dist-info")):
        return PAPERWORK
    # Gradle's subprojects are the project's own; Meson's are its dependencies.
    is_vendored = _VENDORED.fullmatch(name) or (name == "subprojects" and exists(f"{above}meson.build"))
    if _INSTALLED.fullmatch(name) or (is_vendored and not in_docs(above)):
        return "vendored"
    if _BUILT.fullmatch(name) or (name in _MAYBE_BUILT and _is_output(above, name, exists)):
        return "built"
    if scope is not SelectionScope.FOLDER and _FIXTURES.fullmatch(name) and not in_docs(above):
        return "tests and fixtures"
    return None


def _is_output(parent: str, name: str, exists: Callable[[str], bool]) -> bool:
    # docs/build/ may as well be a guide to building, and site/ the source of a website.
    if exists(f"{parent}{name}/html/index.html"):
        return True
    written = any(exists(f"{parent}{name}/{file}") for file in ("index.md", "index.rst", "package.json"))
    return not written and any(exists(parent + file) for file in _BUILD_FILES)


def _file_reason(path: str, scope: SelectionScope, paths: Collection[str]) -> str | None:
    name = path.rpartition("/")[2]
    if name.startswith("."):
        return HIDDEN
    if _is_listing(path, paths):
        return "source listings and indexes"
    if scope is not SelectionScope.FOLDER and _TEMPLATE.search(path) and format_of(path) == "html":
        return "templates"
    if scope is SelectionScope.FOLDER or in_docs(path) or is_readme(path):
        return None
    if "/" not in path and _PAPERWORK.fullmatch(name):
        return PAPERWORK
    if format_of(path) == "html" and _is_site_content(path, paths):
        return None
    return "data files" if "/" in path and format_of(path) in ("html", "text", "pdf", None) else None


def _is_site_content(path: str, paths: Collection[str]) -> bool:
    sites = (parent(folder) for folder in folders_of(path) if base_name(folder) == "content")
    return any(site + name in paths for site in sites for name in _SITE_SETTINGS)


def _is_listing(path: str, paths: Collection[str]) -> bool:
    if _LISTING.search(path):
        return True
    return base_name(path) == "search.html" and f"{parent(path)}searchindex.js" in paths


def _is_published(path: str) -> bool:
    return "/" not in path or in_docs(path) or (is_readme(path) and path.startswith("packages/"))
