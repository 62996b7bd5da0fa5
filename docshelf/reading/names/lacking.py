"""Saying that a version lacks a name, as surely as its docs allow."""

import builtins
import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from docshelf.reading.names.guides import Guides, GuideUse, abbreviates
from docshelf.reading.names.members import Meaning, is_built_in, lineage, member, member_names
from docshelf.reading.names.presentation import definition_of, members_of, summary_of
from docshelf.reading.names.reference import ApiReference, Definition
from docshelf.reading.names.resolution import likelihood
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.context.direct_answer import DirectAnswer

# The ends of file names and of domains.
_SUFFIXES = frozenset(
    "ai app cfg cjs co com conf css csv db dev env html ini io js json jsx lock log md mjs net org py "  # noqa: SIM905
    "pyi rst sh toml ts tsx txt vue xml yaml yml".split()
)
_GONE = re.compile(r"remov|no longer|renam|replac|deprecat|moved", re.IGNORECASE)
_UNLISTED = re.compile(r"more attributes are left out|` and [\d,]+ more|\[\w+: string\]|All of the package")
_NEXT_ENTRY = re.compile(r"(?=\n[-*+] )")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+")
_MOST_NEAR = 4
_MOST_LISTED = 60  # members. A longer list costs more than a search for the right one.
_MOST_HISTORY = 2  # passages
_CLOSE = 0.7
_A_SLIP = 0.85


class Removal(NamedTuple):
    version: str
    ref: str


def lacking_member(owner: Definition, name: str, *, has_failed: bool = False) -> DirectAnswer | None:
    """`has_failed` is for a name that an error says is missing."""
    reference, holders = owner.reference, lineage(owner).holders
    is_namespace = owner.is_module or owner.signature.startswith("namespace") or owner.is_default_export
    if not (owner.is_type or is_namespace) or name.startswith("_") or (name in _SUFFIXES and not has_failed):
        return None
    full = f"{owner.name}.{name}"
    if name in member_names(owner) or _is_built_in(owner, name):
        return None
    elsewhere = [Meaning(each) for each in reference.named(name) if each.short_name == name]
    elsewhere.sort(key=lambda each: likelihood(each, [name]))
    moved = [each for each in elsewhere if not (each.definition.owner and each.definition.owner.is_type)]
    # The changelog may speak of the namesake.
    has_moved = owner.is_module and any(not each.definition.is_legacy for each in moved)
    removal, doubt = None if has_moved else _removal(reference, full), _doubt(owner)
    if not has_failed and _is_documented(name, holders, by_name=bool(removal)):
        return None
    if doubt and not removal and not has_failed:
        notes = [f"The API reference of {reference.title} does not list `{full}`. It may {doubt}."]
    else:
        notes = [f"{reference.title} has no `{full}` in its public API."]
    names = member_names(owner)
    close = _closest(name, names, _CLOSE) or _sharing_a_word(name, names)
    within = list(filter(None, (member(owner, each) for each in close)))
    nearest = [*moved[:1], *within, *elsewhere[:1]] if owner.is_type else [*moved[:2], *within]
    history = [] if has_moved else _history(reference, name, removal, owner.short_name)
    return _told(notes, removal, nearest, history, owner)


def lacking_name(reference: ApiReference, name: str) -> DirectAnswer | None:
    """A name with no owner may be anyone's, so it takes a removal or a slip of the pen to say anything."""
    if is_in_use(reference, [name]) or not (names := reference.all_names()):
        return None
    removal = _removal(reference, name)
    close = _closest(name, [each.rpartition(".")[2] for each in names], _CLOSE if removal else _A_SLIP)
    nearest = [
        min(map(Meaning, found), key=lambda meaning: likelihood(meaning, [each]))
        for each in close
        if (found := reference.named(each))
    ]
    if not removal and not nearest:
        return None
    said = "has no" if removal else "does not list"
    notes = [f"{'' if removal else 'The API reference of '}{reference.title} {said} `{name}`."]
    return _told(notes, removal, nearest, _history(reference, name, removal, ""), None)


def removed_name(reference: ApiReference, parts: Sequence[str]) -> DirectAnswer | None:
    """On the changelog's word alone. With an owner, it must name that too, or the name may be another's."""
    name, word = ".".join(parts), _whole(parts)
    mentions = Guides(reference).mentions(parts[-1], "removed", *parts[-2:-1])
    is_told = any(each.is_history and word.search(each.chunk.text) for each in mentions)
    if not (removal := _removal(reference, name) if is_told else None):
        return None
    history = _history(reference, parts[-1], removal, "".join(parts[-2:-1]))
    return _told([f"{reference.title} has no `{name}`."], removal, [], history, None) if history else None


def is_in_use(reference: ApiReference, parts: Sequence[str]) -> bool:
    """Whether the docs speak of it as something that there is."""
    word = _whole(parts)
    return any(_documents(each, word) for each in Guides(reference).mentions(parts[-1], generated=True))


def _whole(parts: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){re.escape('.'.join(parts[-2:]))}(?![\w$])", re.IGNORECASE)


def default_export_of(module: Definition) -> DirectAnswer:
    """For an error that shows a module to have been imported in the wrong way."""
    if found := [
        each for each in module.members.values() if each.is_default_export or each.holds_all_exports
    ]:
        return DirectAnswer([definition_of(Meaning(found[0]))])
    advice = f'Import by name: `import {{ NAME }} from "{module.name}"`.'
    notes = [f"In {module.reference.title}, `{module.name}` has no default export. {advice}"]
    return DirectAnswer([members_of(module, _MOST_LISTED)], notes)


def lacking_parameter(meaning: Meaning, name: str) -> DirectAnswer | None:
    found = meaning.definition
    parameters = re.findall(r"[(,] ?(\w+)(?=[:,)]| =)", found.signature)
    if not name or not parameters or name in parameters or "**" in found.signature:
        return None
    notes = [f"In {found.reference.title}, `{found.name}` has no parameter `{name}`."]
    if removal := _removal(found.reference, f"{found.name}.{name}"):
        notes.append(f"It was removed in {removal.version} ({removal.ref}).")
    if close := _closest(name, parameters, _CLOSE):
        notes.append(f"Nearest: {', '.join(f'`{each}`' for each in close)}.")
    return DirectAnswer(
        [*_history(found.reference, name, removal, found.short_name), summary_of(meaning)], [" ".join(notes)]
    )


def _told(
    notes: list[str],
    removal: Removal | None,
    nearest: Sequence[Meaning],
    history: Sequence[Candidate],
    owner: Definition | None,
) -> DirectAnswer:
    if removal:
        notes.append(f"It was removed in {removal.version} ({removal.ref}).")
    if nearest:
        notes.append(f"Nearest: {', '.join(dict.fromkeys(map(_spelled_out, nearest)))}.")
    shown = [summary_of(each) for each in nearest[:1]]
    if not shown and not history and owner and owner.members:
        shown = [members_of(owner, _MOST_LISTED)]
    return DirectAnswer([*history, *shown], [" ".join(notes)], weak=True)


def _spelled_out(meaning: Meaning) -> str:
    """Its name, with the entry point where the name does not tell that."""
    found = meaning.definition
    is_plain = found.is_python or found.is_module or found.module.count("/") <= found.module.startswith("@")
    remarks = [f"in {found.module}"] * (not is_plain) + ["legacy"] * found.is_legacy
    remarks += ["deprecated"] * found.is_deprecated
    return f"`{meaning.name}`" + f" ({', '.join(remarks)})" * bool(remarks)


def _doubt(owner: Definition) -> str:
    """How it could have the name all the same."""
    holders, unknown = lineage(owner)
    if foreign := [base for base in unknown if not (owner.is_python and is_built_in(base))]:
        return f"be inherited from `{foreign[0]}`"
    texts = (block for holder in holders for block in holder.blocks)
    if any("__getattr__" in holder.members for holder in holders):
        return "be made at run time"
    return "be one of the names that are left out" if any(map(_UNLISTED.search, texts)) else ""


def _is_built_in(owner: Definition, name: str) -> bool:
    if not owner.is_python:
        return name in ("constructor", "prototype", "toString", "valueOf", "hasOwnProperty", "default")
    bases = [getattr(builtins, base) for base in lineage(owner).unknown if is_built_in(base)]
    return any(hasattr(base, name) for base in bases)


def _is_documented(name: str, holders: Sequence[Definition], *, by_name: bool) -> bool:
    """Whether the docs speak of it as a thing of this owner, or of one that they do not name.

    Against the changelog's word, only the owner's own name counts.
    """
    reference, word = holders[0].reference, re.escape(name)
    names = [re.split(r"[./]", holder.name)[-1] for holder in holders]
    if any(re.search(rf"(?<![\w$]){word}\??[:=]", holder.signature) for holder in holders):
        return True  # a parameter, which is often kept as an attribute
    is_defined = any(each.short_name == name for each in reference.named(name))
    use = re.compile(rf"([\w$]+)\.{word}(?![\w$])|from ([\w.]+) import [\w, ]*\b{word}\b|[`.]{word}(?:`|\()")
    for mention in Guides(reference).mentions(name, *names[:1], generated=True):
        for found in use.finditer(f"{mention.chunk.headings[-1:]} {mention.chunk.text}"):
            receiver = found[1] or (found[2] or "").rpartition(".")[2]
            is_its = receiver in names or abbreviates(receiver, names[0])
            is_anyones = not is_defined and not holders[0].is_module
            if (receiver in names if by_name else is_its or is_anyones) and _documents(mention, use):
                return True
    return False


def _documents(mention: GuideUse, name: re.Pattern[str]) -> bool:
    parts = [*mention.chunk.headings[-1:], *mention.chunk.parts]
    return not mention.is_history and any(name.search(part) and not _GONE.search(part) for part in parts)


def _closest(name: str, names: Sequence[str], cutoff: float) -> list[str]:
    plain = {each.lower().replace("_", ""): each for each in names if not each.startswith("_")}
    wanted = name.lower().replace("_", "")
    close = get_close_matches(wanted, plain, _MOST_NEAR, cutoff)
    longer = sorted((each for each in plain if len(wanted) > 3 and wanted in each), key=len)
    return [plain[each] for each in dict.fromkeys(close + longer * (cutoff == _CLOSE))][:_MOST_NEAR]


def _sharing_a_word(name: str, names: Sequence[str]) -> list[str]:
    """A guessed name often has the right noun: isoformat for to_iso, enum for nativeEnum."""
    words = [word.lower() for word in _NAME_WORD.findall(name) if len(word) > 2][::-1]
    found = (sorted((each for each in names if each.lower().startswith(word)), key=len) for word in words)
    return sorted(
        next(filter(None, found), [])[:_MOST_NEAR], key=lambda each: each[0].isupper() != name[0].isupper()
    )


def _removal(reference: ApiReference, name: str) -> Removal | None:
    from docshelf.changes.removals import release_that_removed

    found = release_that_removed(reference.catalog, reference.library, name)
    return Removal(*found) if found else None


def _history(reference: ApiReference, name: str, removal: Removal | None, owner: str) -> list[Candidate]:
    """What the changelog and the migration guide say of its going."""
    is_word = bool(re.fullmatch("[A-Z]?[a-z]+", name))
    before = rf"(?:`|\b{re.escape(owner)}\.)" if owner and is_word else r"(?<![\w$])"
    word = re.compile(rf"{before}{re.escape(name)}(?![\w$])")
    found = []
    for mention in Guides(reference).mentions(name, "removed", owner):
        if not mention.is_history:
            continue
        titles = " ".join(mention.chunk.headings[-2:])
        entries = (entry for part in mention.chunk.parts for entry in _NEXT_ENTRY.split(part))
        if word.search(titles) and _GONE.search(titles + mention.chunk.text):
            found.append(mention.candidate())
        elif told := [each for each in entries if word.search(each) and _GONE.search(titles + each)]:
            found.append(mention.candidate(told))

    def order(each: Candidate) -> tuple[bool, ...]:
        is_cited = bool(removal and each.passage.ref == removal.ref)
        return (
            not is_cited,
            "migrat" not in each.passage.ref.lower(),
            "remov" not in each.passage.text.lower(),
        )

    return sorted(found, key=order)[:_MOST_HISTORY]
