"""YAML and TOML as flat fields of text, such as `hero.tagline` and `features.0.title`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

Fields = Mapping[str, str]

_DEEPEST = 50  # YAML's scanner takes time in proportion to the depth for each token
_LONGEST_NAME = 200
_UNSTORABLE = re.compile("[\0\r\ud800-\udfff]")  # escapes can spell what decoding has removed


@dataclass(slots=True)
class _Collection:
    prefix: str
    is_list: bool
    count: int = 0
    key: str = ""


@lru_cache(16)  # every page of a site reads the same settings
def read_fields(text: str, *, is_toml: bool = False, takes_list: bool = False) -> Fields:
    """As far as the first mistake. A list or table is a field too, with no text."""
    found = _toml_fields(text) if is_toml else _yaml_fields(text, takes_list)
    return {name: _UNSTORABLE.sub("", value) for name, value in found}


def _toml_fields(text: str) -> Iterator[tuple[str, str]]:
    def flatten(prefix: str, value: object) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                name = f"{prefix}{key}"[:_LONGEST_NAME]
                yield name, "" if isinstance(inner, dict | list) else str(inner)
                yield from flatten(f"{name}.", inner)

    with suppress(tomllib.TOMLDecodeError, RecursionError):
        yield from flatten("", tomllib.loads(text))


def _yaml_fields(text: str, takes_list: bool) -> Iterator[tuple[str, str]]:
    import yaml

    around: list[_Collection] = []
    with suppress(yaml.YAMLError, ValueError):
        for event in yaml.parse(text, yaml.CBaseLoader):
            is_list, name = isinstance(event, yaml.SequenceStartEvent), ""
            if (is_list and not around and not takes_list) or len(around) > _DEEPEST:
                return
            if around and isinstance(event, yaml.NodeEvent):
                inner, value = around[-1], getattr(event, "value", "")
                if inner.is_list:
                    inner.key = str(inner.count)
                elif inner.count % 2 == 0:
                    inner.key, value = value, ""
                inner.count += 1
                name = (inner.prefix + inner.key)[:_LONGEST_NAME]
                yield name, value
            if isinstance(event, yaml.CollectionStartEvent):
                around.append(_Collection(name and f"{name}.", is_list))
            elif isinstance(event, yaml.CollectionEndEvent):
                around.pop()
