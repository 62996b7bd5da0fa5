"""JSON out of a model's reply."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_BRACE_OR_STRING = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'?""", re.DOTALL)


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The outermost objects, whatever prose or code fences surround them, with slips of syntax mended."""
    import json_repair

    for source in _in_braces(text):
        with suppress(ValueError, RecursionError):
            if isinstance(value := json_repair.loads(source), dict) and (value or not source[1:-1].strip()):
                yield value


def _in_braces(text: str) -> Iterator[str]:
    """One that is never closed is a fragment. Repairing that would pass half an answer off as a whole one."""
    position = 0
    while (start := text.find("{", position)) >= 0:
        depth = 0
        for piece in _BRACE_OR_STRING.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(piece[0], 0)
            if not depth:
                break
        else:
            return
        position = piece.end()
        yield text[start:position]
