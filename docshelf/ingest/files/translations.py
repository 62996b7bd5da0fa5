"""Telling translations from folders that merely have a two-letter name."""

import re
from collections import defaultdict
from collections.abc import Collection

# Languages that docs are translated into. Codes that mostly mean other things (io, os, ts) are not here.
_LANGUAGE = re.compile(
    r"(ar|az|bg|bn|ca|cn|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|kr|nl|no|pl|pt|ro|ru|sk|sv|ta|th|"
    r"tr|tw|uk|ur|vi|yo|zh)([-_]([a-z]{2}|han[st]))?",
    re.I,
)
_UNMISTAKABLE = re.compile(r"(zh|ja|ko|fr|ru|pt)([-_].+)?|..[-_]han[st]|..[-_][A-Z]{2}")
_COLLECTIONS = frozenset({"i18n", "l10n", "locale", "locales", "translations"})
_SUFFIXED = re.compile(r"(.+?)[._-](..(?:[-_]\w{2,4})?)(\.\w+)")


def translations(documents: Collection[str]) -> list[str]:
    """The files, and folders with a final slash, that repeat other documents in another language."""
    present = set(documents)
    found = [path for path in documents if _translates_a_sibling(path, present)]
    # For each folder that has subfolders named like languages: the documents below each of those.
    groups: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path in documents:
        parts = path.split("/")
        for depth, name in enumerate(parts[:-1]):
            if _LANGUAGE.fullmatch(name) or _mirrors_english(parts, depth, present):
                groups["".join(f"{part}/" for part in parts[:depth])][name].add("/".join(parts[depth + 1 :]))
    for parent, languages in groups.items():
        found += [f"{parent}{name}/" for name in _translated_folders(parent, languages, present)]
    # Docs that exist in one other language only are the originals.
    return found if any(not path.startswith(tuple(found)) for path in documents) else []


def _mirrors_english(parts: list[str], depth: int, present: set[str]) -> bool:
    """Any code counts, for a folder that has the same page as en/ beside it."""
    is_code = len(parts[depth]) == 2 and parts[depth].isalpha() and not parts[-1].startswith("index.")
    return is_code and "/".join([*parts[:depth], "en", *parts[depth + 1 :]]) in present


def _translates_a_sibling(path: str, present: set[str]) -> bool:
    found = _SUFFIXED.fullmatch(path)
    if not found or not _LANGUAGE.fullmatch(found[2]) or _is_english(found[2]):
        return False
    # user_id.md beside user.md is no translation; guide.id.md and README_id.md are.
    marked = (
        path[len(found[1])] == "." or found[1].lower().endswith("readme") or _UNMISTAKABLE.fullmatch(found[2])
    )
    return bool(marked) and not present.isdisjoint([found[1] + found[3], f"{found[1]}.en{found[3]}"])


def _translated_folders(parent: str, languages: dict[str, set[str]], present: set[str]) -> list[str]:
    others = [name for name in languages if not _is_english(name)]
    if len(others) < len(languages) or parent.rstrip("/").rpartition("/")[2] in _COLLECTIONS:
        return others

    def mirrors_parent(name: str) -> bool:
        shared = [page for page in languages[name] if parent + page in present]
        # Any folder may have an index, so that alone proves little.
        return len(shared) > (0 if _UNMISTAKABLE.fullmatch(name) else max(1, len(languages[name]) // 2))

    return [name for name in others if mirrors_parent(name)]


def _is_english(name: str) -> bool:
    return name.lower().startswith("en")
