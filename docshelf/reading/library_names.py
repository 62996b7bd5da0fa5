"""The names under which questions, code and tracebacks know the shelf's libraries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from docshelf.reading.mentions import spellings
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow

_MOST_REMEMBERED = 1024
_modules: dict[str, tuple[str, ...]] = {}  # by generation


def code_names(store: LibraryTables, library: LibraryRow) -> tuple[str, ...]:
    """Its name, its package's, and those that it is imported by: PyYAML's is yaml."""
    if not library.package or library.family.startswith("npm:"):
        return tuple(filter(None, dict.fromkeys([library.name, library.package])))
    if (modules := _modules.get(library.generation)) is None:
        if len(_modules) > _MOST_REMEMBERED:
            _modules.clear()
        modules = _modules[library.generation] = _top_modules(store, library)
    return tuple(dict.fromkeys([library.name, library.package, *modules]))


def by_spelling(names: Iterable[tuple[str, tuple[str, ...]]]) -> Mapping[str, Sequence[str]]:
    """From each library's code names, the libraries that a spelling means."""
    return _by_spelling(tuple(names))


@lru_cache(16)
def _by_spelling(libraries: tuple[tuple[str, tuple[str, ...]], ...]) -> Mapping[str, Sequence[str]]:
    exact: dict[str, dict[str, None]] = defaultdict(dict)
    loose: dict[str, dict[str, None]] = defaultdict(dict)
    for library, names in libraries:
        for key, others in map(spellings, names):
            exact[key][library] = None
            for other in others:
                loose[other][library] = None
    # click means the library of that name, though click-7 holds that package too.
    own = {spellings(library)[0]: [library] for library, _ in libraries}
    return {key: list(found) for key, found in (loose | exact).items()} | own


def _top_modules(store: LibraryTables, library: LibraryRow) -> tuple[str, ...]:
    pages = (path for path in store.paths(library) if path.startswith("api/") and path.count("/") == 1)
    tops = {path.removeprefix("api/").partition(".")[0]: path for path in pages}
    return tuple(top for top, path in tops.items() if '"reference":' in (store.stamp(library, path) or ""))
