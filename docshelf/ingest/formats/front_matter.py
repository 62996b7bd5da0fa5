"""The YAML or TOML that a page may start with."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from docshelf.text import encodable

_OPENING = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n")
_DEEPEST = 50  # YAML's scanner takes time in proportion to the depth for each token


def split_front_matter(text: str) -> tuple[str, str]:
    """The title in the front matter, and the rest. Prose between two rules is not front matter."""
    if not (opening := _OPENING.match(text)):
        return "", text
    closing = re.compile(rf"^(?:{re.escape(opening[1])}|\.\.\.)[ \t]*$", re.M).search(text, opening.end())
    if not closing:
        return "", text
    matter = text[opening.end() : closing.start()]
    fields = _toml_fields(matter) if opening[1] == "+++" else dict(_yaml_fields(matter))
    if matter.strip() and not fields:
        return "", text
    title = encodable(fields.get("title", "")).replace("\0", "")
    return " ".join(title.split()), text[closing.end() :].lstrip("\n")


def _toml_fields(matter: str) -> dict[str, str]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return {name: str(value) for name, value in tomllib.loads(matter).items()}
    return {}


def _yaml_fields(matter: str) -> Iterator[tuple[str, str]]:
    """The outermost fields, as far as the first mistake, with text for those that are text."""
    import yaml

    depth, name = 0, None
    with suppress(yaml.YAMLError, ValueError):
        for event in yaml.parse(matter, yaml.CBaseLoader):
            if (depth == 0 and isinstance(event, yaml.SequenceStartEvent)) or depth > _DEEPEST:
                return
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                value = getattr(event, "value", "")
                yield (value, "") if name is None else (name, value)
                name = value if name is None else None
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
