"""API objects as Markdown. Programs read these pages too, so every section has the same parts, in order:

1. a heading, whose text and anchor are the full name
2. one code fence with the signatures, and a blank line between each two but never within one
3. a line that starts with **Deprecated** or **Legacy**, if it or what holds it is
4. a line that starts with "Also exported as", if it has other names
5. the docs, or their opening and a link to the section that has the same ones
6. a line that starts with "Attributes:", for the attributes of which nothing is said
7. a subsection for each other member
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from docshelf.ingest.formats import writing
from docshelf.ingest.reference.model import ApiModule, ApiObject, Deprecation
from docshelf.text import encodable

_SHORT_DOCS = 160  # characters: up to here, a link would cost about as much as the words
_OPENING = re.compile(rf"(?![-*>|`]{{2}}|[-*>|] ).{{1,{_SHORT_DOCS}}}?(?:\.(?=\s+[A-Z])|(?=\n\n))", re.S)
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True, slots=True)
class ReferencePage:
    path: str
    file: str  # the module's source
    text: str
    definitions: Mapping[str, tuple[str, int]]  # the file and line of each section's object, by its anchor


def write_pages(modules: Iterable[ApiModule]) -> Iterator[ReferencePage]:
    """A page under api/ for each module that has anything to say."""
    modules = [
        replace(module, objects=tuple(_marked(obj, module.deprecation) for obj in module.objects))
        for module in modules
    ]
    holders = _holders_of_docs(modules)
    for module in modules:
        if not (module.objects or module.docs):
            continue
        path = f"api/{module.name}.md"
        objects = [_without_repeated_docs(obj, module.name, holders) for obj in module.objects]
        # The function `express` has the better claim to the anchor than the module that offers it.
        anchor = module.name + "-module" * any(obj.name == module.name for obj in objects)
        blocks = [
            writing.heading(1, writing.escape(module.name), anchor),
            write_deprecation(module.deprecation),
            module.docs,
            *(write_section(obj, module.language, 2) for obj in objects),
        ]
        definitions = {anchor: (module.file, 0)}
        definitions |= {obj.name: (obj.file or module.file, obj.line) for obj in _walk(objects)}
        yield ReferencePage(path, module.file, encodable(writing.join(blocks)) + "\n", definitions)


def write_section(obj: ApiObject, language: str, level: int, remarks: str = "") -> str:
    """An object with its members. `remarks` are a guide's own words about it."""
    code = "\n\n".join(_BLANK_LINES.sub("\n", signature.strip()) for signature in obj.signatures)
    bare = [signature for member in obj.members if _is_bare(member) for signature in member.signatures]
    blocks = [
        _heading(level, obj.name),
        writing.fence(code, language),
        write_deprecation(obj.deprecation),
        _listed("Also exported as", obj.aliases),
        obj.docs,
        remarks,
        _listed("Attributes:", bare),
        *(write_section(member, language, level + 1) for member in obj.members if not _is_bare(member)),
    ]
    return encodable(writing.join(blocks))


def write_deprecation(deprecation: Deprecation | None) -> str:
    if deprecation is None:
        return ""
    label, reason = "**Legacy**" if deprecation.is_legacy else "**Deprecated**", deprecation.reason.strip()
    if "```" in reason:
        return writing.join([label, reason])
    return f"{label}: {writing.one_line(reason)}" if reason else label


def section_address(start: str, module: str, name: str) -> str:
    """The link from the page of the module `start` to a section on that of `module`."""
    return f"{posixpath.relpath(f'/{module}.md', posixpath.dirname(f'/{start}'))}#{name}"


def _heading(level: int, name: str) -> str:
    return writing.heading(level, writing.escape(name), name)


def _listed(label: str, items: Iterable[str]) -> str:
    spans = ", ".join(map(writing.code_span, items))
    return spans and f"{label} {spans}"


def _is_bare(member: ApiObject) -> bool:
    """A heading each would be mostly noise for the fields and constants of a class that have no text."""
    return member.kind == "attribute" and not (member.docs or member.deprecation or member.members)


def _marked(obj: ApiObject, around: Deprecation | None) -> ApiObject:
    """A section is read alone, so it bears the mark of its module or class, though not the reason."""
    if _is_bare(obj):
        return obj
    mark = obj.deprecation or (around and Deprecation(is_legacy=around.is_legacy))
    return replace(obj, deprecation=mark, members=tuple(_marked(member, mark) for member in obj.members))


def _walk(objects: Iterable[ApiObject]) -> Iterator[ApiObject]:
    """Each object that has a section."""
    for obj in objects:
        yield obj
        yield from _walk(member for member in obj.members if not _is_bare(member))


def _holders_of_docs(modules: list[ApiModule]) -> dict[str, tuple[str, str]]:
    """For each long text, the module and name of the one section that gives it whole."""
    claims = [
        ((obj.deprecation is not None, obj.inherits_docs), obj.docs, module.name, obj.name)
        for module in modules
        for obj in _walk(module.objects)
        if len(obj.docs) > _SHORT_DOCS
    ]
    holders: dict[str, tuple[str, str]] = {}
    for _, docs, home, name in sorted(claims, key=lambda claim: claim[0]):
        holders.setdefault(docs, (home, name))
    return holders


def _without_repeated_docs(obj: ApiObject, module: str, holders: Mapping[str, tuple[str, str]]) -> ApiObject:
    docs = obj.docs
    home, name = holders.get(docs, (module, obj.name))
    if (home, name) != (module, obj.name):
        opening = _OPENING.match(docs)
        target = section_address(module, home, name)
        pointer = f"Documented at {writing.link(writing.code_span(name), target)}."
        docs = writing.join([opening[0] if opening and opening[0].count("`") % 2 == 0 else "", pointer])
    members = tuple(_without_repeated_docs(member, module, holders) for member in obj.members)
    return replace(obj, docs=docs, members=members)
