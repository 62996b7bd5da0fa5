"""What autodoc, autosummary and mkdocstrings put in a page. Without an object's source, its name remains."""

from collections.abc import Callable

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import ApiObjects, Conversion
from docshelf.ingest.formats.members import Members


def qualify(name: str, conversion: Conversion, module: str | None = None) -> str:
    """A name as written in a directive, within the current class or module."""
    module = conversion.module if module is None else module
    if owner := conversion.owner:
        return f"{owner}.{name.removeprefix(owner + '.').removeprefix(owner.rpartition('.')[2] + '.')}"
    return f"{module}.{name}" if module and not name.startswith(module + ".") else name


def describe(name: str, members: Members, conversion: Conversion, extra: Callable[[], str] = str) -> str:
    """An object under its heading. `extra` gives the page's own words about it."""
    name, api = _find(name, conversion)
    if api:
        return api.describe(name, members, conversion, extra)
    heading = conversion.subheading(name, name)
    with conversion.describing(name):
        return writing.join([heading, extra()])


def describe_module(name: str, members: Members, conversion: Conversion) -> str:
    """A module with no heading of its own, as `automodule` has it."""
    conversion.uses_api = True
    if conversion.api and conversion.api.has(name):
        return conversion.api.describe_module(name, members, conversion)
    return writing.code_span(name)


def summarise(names: list[str], conversion: Conversion, in_full: bool) -> str:
    """A list of objects. `in_full` stands in for the page that Sphinx would make for each."""
    items, descriptions = [], []
    for written in names:
        name, api = _find(written, conversion)
        if api and in_full:
            descriptions.append(api.describe(name, Members(listed=api.is_module(name)), conversion, str))
        else:
            summary = api.summary(name, conversion) if api else ""
            items.append(writing.code_span(name) + (summary and f": {summary}"))
    return writing.join([writing.bullets(items), *descriptions])


def _find(name: str, conversion: Conversion) -> tuple[str, ApiObjects | None]:
    """The full name, and the source code that has it."""
    conversion.uses_api = True
    candidates = (qualify(name, conversion), f"{conversion.module}.{name}", name)
    for candidate in candidates:
        if conversion.api and conversion.api.has(candidate):
            return candidate, conversion.api
    return candidates[0], None
