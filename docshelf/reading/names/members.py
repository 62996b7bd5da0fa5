"""The members of a class, a namespace or a variable, with those that it inherits."""

import builtins
import re
from typing import NamedTuple

from docshelf.reading.names.reference import Definition

_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
_TYPE_NAME = re.compile(r"[A-Za-z_$][\w$.]*")
_WITHOUT_MEMBERS = frozenset({"Generic", "Protocol", "ABC"})
_DEEPEST_TYPE = 8
_MOST_ANCESTORS = 60


class Meaning(NamedTuple):
    definition: Definition
    attribute: str = ""  # a field of it that has no section of its own
    through: Definition | None = None  # the heir or the variable by which it was asked for

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.definition.name, self.attribute)))


class Lineage(NamedTuple):
    holders: list[Definition]  # nearest first
    unknown: list[str]  # the bases that the reference does not describe


def member(owner: Definition, name: str) -> Meaning | None:
    if owner.is_module and (found := _offered(owner, name)):
        return Meaning(found)
    for holder in lineage(owner).holders:
        through = None if holder is owner else owner
        if found := holder.members.get(name):
            return Meaning(found, through=through)
        if name in holder.attributes:
            return Meaning(holder, name, through)
        for passed, module in holder.passed_on():
            if passed == name and (found := _offered(module, name)):
                return Meaning(found)
    return None


def member_names(owner: Definition) -> list[str]:
    return list(
        dict.fromkeys(
            name
            for holder in lineage(owner).holders
            for name in (*holder.members, *holder.attributes, *(passed for passed, _ in holder.passed_on()))
        )
    )


def lineage(owner: Definition) -> Lineage:
    holders, unknown = [owner], []
    for holder in holders:  # which grows
        found = list(holder.reference.at(holder.more_members_at))
        if holder.holds_all_exports:
            found += filter(None, [holder.reference.module(holder.module)])
        found += filter(None, map(holder.reference.module, holder.listed("The exports of")))
        for name in _bases(holder):
            qualifier, _, short = name.rpartition(".")
            base = None if holder.is_python and is_built_in(name) else type_named(name, holder)
            found += filter(None, [base])
            # httpcore.Response may be another class than the package's own Response.
            is_sure = base and not (holder.is_python and qualifier and not _is_in(qualifier, base))
            if not is_sure and short not in _WITHOUT_MEMBERS:
                unknown.append("dict" if short == "TypedDict" else name)
        holders += [each for each in dict.fromkeys(found) if each not in holders][
            : _MOST_ANCESTORS - len(holders)
        ]
    return Lineage(holders, list(dict.fromkeys(unknown)))


def attribute_type(meaning: Meaning) -> Definition | None:
    """Its annotation, or the class that it is made from: `str = Accessor('str', StringMethods)`."""
    names = re.findall(r"\b[A-Z]\w+", meaning.definition.attributes[meaning.attribute])
    ordered = names if ":" in meaning.definition.attributes[meaning.attribute] else reversed(names)
    return next(filter(None, (type_named(name, meaning.definition) for name in ordered)), None)


def is_built_in(base: str) -> bool:
    return isinstance(getattr(builtins, base, None), type)


def type_named(name: str, near: Definition) -> Definition | None:
    """The type that a signature means by this name."""
    found = near.reference.named(name) or near.reference.named(name.rpartition(".")[2])
    types = [
        each
        for each in found
        if each is not near
        and each.short_name == name.rpartition(".")[2]
        and each.is_type
        and each.is_legacy <= near.is_legacy
    ]
    return min(types, key=lambda each: (each.page is not near.page, not each.is_legacy), default=None)


def _is_in(module: str, found: Definition) -> bool:
    return any(f".{module}." in f".{name}" for name in (found.name, *found.aliases))


def _offered(module: Definition, name: str) -> Definition | None:
    """What a module offers under a name, though it may be described elsewhere."""
    reference = module.reference
    if module.is_python:
        full = f"{module.name}.{name}"
        known = (each for each in reference.named(full) if full in (each.name, *each.aliases))
        return module.members.get(name) or next(known, None) or reference.module(full)
    # An entry point may hold everything in one object: z, express, _.
    within = (each.members.get(name) for each in module.members.values() if each.is_default_export)
    renamed = (
        each for each in module.members.values() if name in (a.rpartition(".")[2] for a in each.aliases)
    )
    return module.members.get(name) or next(filter(None, within), None) or next(renamed, None)


def _bases(holder: Definition) -> list[str]:
    """What a type extends, or the type that a variable has or a function returns."""
    if other := holder.listed("Another name for"):
        return other
    code = holder.signature.replace("=>", "→").replace("->", "→")
    for _ in range(_DEEPEST_TYPE):
        code = _BRACKETED.sub("", code)
    if holder.is_type:
        clauses = re.findall(r"(?:# bases:|\sextends|^type \S+ =) (.*)", code, re.M)
        return [
            name for clause in clauses for name in _TYPE_NAME.findall(clause.partition(" implements ")[0])
        ]
    typed = re.search(r"(?::|→| =) +['\"]?([A-Za-z_$][\w$.]*)", code)
    return [typed[1]] if typed else []
