"""Other people's text inside a prompt, and JSON out of a reply."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from docshelf.types import Passage

# Our own tags, and the control tokens of local models' chat templates.
_MARKUP = re.compile(
    r"<(?=[|｜]|\s{0,9}/?\s{0,9}(?:passage|search_result|contents|result|(?:start|end)_of_turn)\b|/s>)", re.I
)
_IN_ATTRIBUTE = str.maketrans({"<": "&lt;", '"': "&quot;", "\n": " "})
_JSON_PIECE = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'?""", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r"""("(?:[^"\\]|\\.)*+"?)|,(?=\s*[}\]])""", re.DOTALL)


def tagged(tag: str, text: str, **attributes: object) -> str:
    """The text between tags that it cannot close or imitate."""
    labels = "".join(f' {name}="{str(value).translate(_IN_ATTRIBUTE)}"' for name, value in attributes.items())
    return f"<{tag}{labels}>\n{_MARKUP.sub('&lt;', text)}\n</{tag}>"


def title_of(passage: Passage) -> str:
    return " > ".join(passage.headings) or passage.page


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The outermost objects in a reply, whatever prose or code fences surround them."""
    position = 0
    while (start := text.find("{", position)) >= 0:
        depth = 0
        for piece in _JSON_PIECE.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(piece[0], 0)
            if not depth:
                break
        else:
            return  # never closed: what is inside is a fragment, not an answer
        position = piece.end()
        if isinstance(value := _read(text[start:position]), dict):
            yield value


def _read(source: str) -> Any:
    """Allows what models get wrong most: raw newlines, a last comma, Python's quotes and constants."""
    try:
        return json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", source), strict=False)
    except (ValueError, RecursionError):
        try:
            return json.loads(json.dumps(ast.literal_eval(source)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
