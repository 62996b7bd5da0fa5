"""From a name as people write it to the definitions that it may mean."""

import re
from collections.abc import Iterator, Sequence

from docshelf.reading.names.asked import AskedName
from docshelf.reading.names.guides import Guides, abbreviates
from docshelf.reading.names.members import Meaning, attribute_type, member
from docshelf.reading.names.reference import ApiReference, Definition

_MOST_OWNERS = 4


def meanings(asked: AskedName, reference: ApiReference) -> list[Meaning]:
    """Likeliest first."""
    if asked.entry_point:
        module = reference.module(asked.entry_point)
        if not module:  # lodash/debounce
            return [Meaning(each) for each in reference.named(str(asked)) if str(asked) in each.aliases]
        found: Meaning | None = Meaning(module)
        for part in asked.parts:
            found = found and member(found.definition, part)
        return [found] if found else []
    return _resolved(asked.parts, reference)


def owners(parts: Sequence[str], reference: ApiReference) -> list[Definition]:
    """What the start of a dotted name may be, if it is written as the reference has it."""
    name = ".".join(parts)
    meant = _resolved(parts, reference)
    found = list(
        filter(None, (attribute_type(each) if each.attribute else each.definition for each in meant))
    )
    if len(parts) == 1:
        found = [each for each in found if each.short_name == name and not _is_field(each)]
    module = reference.module(name) or (_main_module(name, reference) if len(parts) == 1 else None)
    return list(dict.fromkeys([*filter(None, [module]), *found]))[:_MOST_OWNERS]


def closeness(meaning: Meaning, parts: Sequence[str]) -> tuple[int, ...]:
    """How well it fits the name as written. Lower is better."""
    found, name = meaning.through or meaning.definition, ".".join(parts)
    names = [meaning.name, *meaning.definition.aliases]
    return (
        bool(parts) and not spells(meaning, parts[-1]),
        found.is_legacy,
        len(parts) > 1 and not any(f".{each}".endswith(f".{name}") for each in names),
        len(parts) > 1 and name not in names,
        not found.is_exported and len(parts) == 1,
        len(parts) == 1 and bool(found.owner and found.owner.is_type),
        found.is_deprecated,
        bool(found.origin),
    )


def likelihood(meaning: Meaning, parts: Sequence[str]) -> tuple[int, ...]:
    """Lower is likelier. Of those that fit alike, it is the one nearest the main entry point."""
    found = meaning.through or meaning.definition
    return (
        *closeness(meaning, parts),
        not found.is_python and found.name.count(".") > 1,  # z.util.extend is no export of its own
        len(re.findall(r"[./]", found.module.removeprefix("@"))) - found.module.startswith("@"),
        len(found.node.headings),
        -(found.owner or found).node.tokens,  # the larger class is, as a rule, the one that people use
    )


def _resolved(parts: Sequence[str], reference: ApiReference) -> list[Meaning]:
    name, last = ".".join(parts), parts[-1]
    found = [Meaning(each) for each in reference.named(name)]
    found = [each for each in found if spells(each, last)] or (found if len(parts) == 1 else [])
    if len(parts) > 1:
        module = reference.module(name)
        found += [Meaning(module)] if module else []
        as_written = any(
            f".{each.name}".endswith(f".{name}") and not each.definition.is_legacy for each in found
        )
        if not as_written:
            found += filter(None, (member(owner, last) for owner in owners(parts[:-1], reference)))
        found.sort(key=lambda each: likelihood(each, parts))
        if (
            len(parts) == 2
            and not as_written
            and not parts[0][0].isupper()
            and not reference.module(parts[0])
        ):
            guessed = list(_of_variable(parts[0], last, reference))
            is_sure = found and any(each.short_name == parts[0] for each in owners(parts[:1], reference))
            found = found + guessed if is_sure else guessed + found
    else:
        found.sort(key=lambda each: likelihood(each, parts))
    first: dict[tuple[Definition, str], Meaning] = {}
    for each in found:
        first.setdefault((each.definition, each.attribute), each)
    return list(first.values())


def spells(meaning: Meaning, last: str) -> bool:
    return any(each.rpartition(".")[2] == last for each in (meaning.name, *meaning.definition.aliases))


def _is_field(found: Definition) -> bool:
    return bool(found.owner and found.owner.is_type and not found.is_type)


def _main_module(name: str, reference: ApiReference) -> Definition | None:
    """The module that the docs import under this name, as np."""
    if name[0].isupper():
        return None
    paths = (
        path[4:-3] for path in reference.catalog.store.paths(reference.library) if path.startswith("api/")
    )
    modules = {re.split(r"[./]", path)[-1]: path for path in sorted(paths, key=len, reverse=True)}
    short = [each for each in modules if len(name) <= 4 and each != name and abbreviates(name, each)]
    imported = Guides(reference).bound_to(name, "") if short else {}
    return next((reference.module(modules[each]) for each in short if each in imported), None)


def _of_variable(variable: str, name: str, reference: ApiReference) -> Iterator[Meaning]:
    """The members that app.get, res.json or df.merge stand for, by the docs' code or by the letters."""
    makers = [maker for maker, _ in Guides(reference).bound_to(variable, name).most_common(_MOST_OWNERS)]
    for maker in sorted(makers, key=lambda maker: maker.lower() != variable.replace("_", "").lower()):
        made = (each for each in owners([maker], reference) if not each.is_legacy)
        if found := next(filter(None, (member(each, name) for each in made)), None):
            yield found
    namesakes = [Meaning(each) for each in reference.named(name) if each.short_name == name]
    classes = [each for each in reference.named(variable.replace("_", "")) if each.is_type]
    near = [each for each in namesakes if abbreviates(variable, _holder_name(each.definition))]
    near += filter(None, (member(each, name) for each in classes[:_MOST_OWNERS]))
    yield from sorted(
        near,
        key=lambda each: (
            each.definition.is_legacy,
            _holder_name(each.definition).lower() != variable and each.through not in classes,
            likelihood(each, [variable, name]),
        ),
    )


def _holder_name(found: Definition) -> str:
    return found.owner.short_name if found.owner else re.split(r"[./]", found.module)[-1]
