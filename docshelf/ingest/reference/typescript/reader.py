"""The reference of an npm package: a module for each entry point that has anything of its own."""

from collections import defaultdict
from dataclasses import replace

from docshelf.ingest.formats import writing
from docshelf.ingest.reference.model import ApiModule, ApiObject, Deprecation
from docshelf.ingest.reference.typescript import jsdoc
from docshelf.ingest.reference.typescript.descriptions import Describer
from docshelf.ingest.reference.typescript.homes import Homes
from docshelf.ingest.reference.typescript.offerings import Entry
from docshelf.ingest.reference.typescript.shapes import TypedProgram

_FEW_EXPORTS = 10  # an entry point with no more, and none of its own, is only another name for them
_ROUNDS = 2  # of unexported types: those that exports name, and those that they name


def read_modules(program: TypedProgram) -> list[ApiModule]:
    homes = Homes(program)
    entries, twins = _entries_with_pages(homes)
    descriptions = Describer(program, homes)
    objects = {entry: descriptions.at_home(entry.exports, entry) for entry in entries}
    for _ in range(_ROUNDS):
        for entry, obj in descriptions.unexported_types():
            objects[entry].append(obj)
    return [_module(entry, objects[entry], twins[entry], descriptions) for entry in entries]


def _entries_with_pages(homes: Homes) -> tuple[list[Entry], dict[Entry, list[str]]]:
    """And for each, the others that export just the same."""
    with_own = {home.entry for home in homes.of.values()}
    first: dict[frozenset[object], Entry] = {}
    entries, twins = [], defaultdict(list)
    for entry in homes.entries:
        original = first.setdefault(frozenset(entry.exports.items()), entry)
        if entry in with_own or (original is entry and len(entry.exports) > _FEW_EXPORTS):
            entries.append(entry)
        elif original in with_own or len(entry.exports) > _FEW_EXPORTS:
            twins[original].append(entry.specifier)
        else:
            for symbol in dict.fromkeys(entry.exports.values()):
                homes.aliases[symbol].append(entry.specifier)
    return entries, twins


def _module(entry: Entry, objects: list[ApiObject], twins: list[str], descriptions: Describer) -> ApiModule:
    comment = _comment_on(entry)
    reason = jsdoc.deprecation_of(comment, lambda name: "")
    docs = [
        jsdoc.render(comment, lambda name: ""),
        f"Also imported as {', '.join(map(writing.code_span, twins))}." if twins else "",
        descriptions.also_exported(entry.exports, entry),
    ]
    legacy = Deprecation("It is kept for programs written for an older version.", is_legacy=True)
    return ApiModule(
        name=entry.specifier,
        language="ts",
        file=entry.module.file.url,
        objects=tuple(_with_import(obj, entry) for obj in objects),
        docs=writing.join(docs),
        deprecation=Deprecation(reason) if reason is not None else legacy if entry.is_legacy else None,
    )


def _comment_on(entry: Entry) -> str:
    first = entry.module.declarations[0]
    opening = first.syntax.documented_within(-1, first.node.end_byte)[:1] if first.kind == "module" else []
    comments = (comment for place in opening for comment in first.syntax.docs_at(place))
    return next(filter(jsdoc.is_about_the_file, comments), first.comment)


def _with_import(obj: ApiObject, entry: Entry) -> ApiObject:
    """The heading says how to import any other name."""
    if obj.name not in (entry.default, entry.prefix):
        return obj
    clause = f"{{ {obj.name} }}" if obj.name == entry.prefix else obj.name
    statement = writing.code_span(f'import {clause} from "{entry.specifier}"')
    remark = (
        f"Holds all the exports: {statement}"
        if obj.name == entry.prefix
        else f"The default export: {statement}"
    )
    return replace(obj, docs=writing.join([remark, obj.docs]))
