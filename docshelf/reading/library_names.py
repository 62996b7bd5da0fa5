"""The names under which questions, code and tracebacks know the shelf's libraries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from docshelf.reading.mentions import spellings
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow

_MOST_REMEMBERED = 10_000
_modules: dict[str, list[str]] = {}  # by generation


def code_names(store: LibraryTables, libraries: Sequence[LibraryRow]) -> list[tuple[str, ...]]:
    """Of each: its name, its package's, and those that it is imported by. PyYAML's is yaml."""
    modules = {row.id: _modules.get(row.generation) for row in libraries if _is_python(row)}
    if unread := [row for row in libraries if modules.get(row.id, ()) is None]:
        found: dict[int | None, list[str]] = {row.id: [] for row in unread}
        for id, module in store.top_modules(unread):
            found[id].append(module)
        if len(_modules) > _MOST_REMEMBERED:
            _modules.clear()
        _modules.update((row.generation, found[row.id]) for row in unread)
        modules |= found
    names = ([row.name, row.package, *(modules.get(row.id) or ())] for row in libraries)
    return [tuple(filter(None, dict.fromkeys(each))) for each in names]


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


def _is_python(library: LibraryRow) -> bool:
    return bool(library.package) and not library.family.startswith("npm:")
