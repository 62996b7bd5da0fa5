"""Tool calls that a small model writes into its reply, where its server failed to pick them out."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from docshelf.assistant.json_replies import json_objects
from docshelf.assistant.messages import Json, OnText, ToolCall

# Of chat templates. Outside code, each starts a call wherever it stands.
_TAGS = ("<tool_call", "<|tool_call", "<function=", "<function_call", "<|python_tag|>", "[TOOL_CALLS]")
_FENCES = ("", "```", "```json", "```tool_code", "```tool_call")
_NAME_KEYS = ("name", "tool", "function", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
LEAD_IN = 300  # characters; after more than this, what looks like a call is an example in an answer
_PIECE = re.compile(r"`+|\n|[^`\n][^`\n<\[]*")
_ARGUMENTS = re.compile(r"""["'](arguments|parameters)["']\s*:""")
_PARAMETER = re.compile(r"<parameter=(\w+)>\s*([^<]*?)\s*<")


class CallFilter:
    """Passes text on as it comes, but holds back what may be a call until that is settled.

    With `bare`, a reply that is only `search(...)`, or only a tool's arguments, is a call too.
    """

    def __init__(self, tools: Sequence[Json], on_text: OnText, bare: bool) -> None:
        self._parameters = {tool["name"]: list(tool["input_schema"]["properties"]) for tool in tools}
        self._on_text, self._bare = on_text, bare
        self._held = ""
        self._passed = 0
        self._at_line_start = True
        self._code = ""  # the backticks that opened the code we are in

    def write(self, text: str) -> None:
        self._held += text
        position = 0
        while (piece := _PIECE.match(self._held, position)) and not self._may_be_call(position):
            self._pass(piece[0])
            position = piece.end()
        passed, self._held = self._held[:position], self._held[position:]
        if passed:
            self._on_text(passed)

    def close(self) -> list[ToolCall] | None:
        """None if the reply held no call; empty if it held one that cannot be read."""
        held, self._held = self._held, ""
        calls = list(self._calls_in(held)) if held else []
        is_plain = held.startswith(_TAGS) or (not self._passed and _ARGUMENTS.search(held[:LEAD_IN]))
        if is_plain or (calls and held.rstrip("`]\n ").endswith(("}", ")"))):
            return calls
        if held:
            self._on_text(held)
        return None

    def _pass(self, piece: str) -> None:
        if piece[0] == "`":
            self._code = piece if not self._code else "" if piece.startswith(self._code) else self._code
        elif piece == "\n" and len(self._code) < 3:
            self._code = ""
        self._at_line_start = piece == "\n" or (self._at_line_start and piece.isspace())
        self._passed += len(piece.strip())

    def _may_be_call(self, position: int) -> bool:
        if self._code or not self._parameters or self._held[position].isspace():
            return False
        openings: list[str] = list(_TAGS)
        if self._at_line_start and self._passed < LEAD_IN:
            heads = list(self._heads())
            openings += [fence + start + head for fence in _FENCES for start in ("", "[") for head in heads]
        text = "".join(self._held[position : position + 200].split()).replace("'", '"')
        return any(text.startswith(opening) or opening.startswith(text) for opening in openings)

    def _heads(self) -> Iterator[str]:
        yield from ('{"type":"function"', '{"function":{', '{"tool_call', '{"arguments":')
        for name, parameters in self._parameters.items():
            yield from (f'{{"{key}":"{name}"' for key in _NAME_KEYS)
            if self._bare and not self._passed:
                yield from (f"{name}(", f"{name}{{", *(f'{{"{each}":' for each in parameters))

    def _calls_in(self, text: str) -> Iterator[ToolCall]:
        named = re.search(rf"\b({'|'.join(map(re.escape, self._parameters))})\b(\(.*\))?", text, re.S)
        if named and named[2] and "{" not in text[: named.start()]:
            yield from self._as_python(named[1], named[0])
        elif named and (parameters := _PARAMETER.findall(text)):
            yield ToolCall("", named[1], dict(parameters))
        else:
            for data in json_objects(text):
                yield from self._as_json(data)

    def _as_python(self, name: str, source: str) -> Iterator[ToolCall]:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError):
            if isinstance(call := ast.parse(source, mode="eval").body, ast.Call):
                given = dict(zip(self._parameters[name], call.args, strict=False))
                given |= {keyword.arg: keyword.value for keyword in call.keywords}
                if set(given) <= set(self._parameters[name]):
                    yield ToolCall("", name, {key: ast.literal_eval(value) for key, value in given.items()})

    def _as_json(self, data: Json) -> Iterator[ToolCall]:
        name = next((data[key] for key in _NAME_KEYS if isinstance(data.get(key), str)), "")
        arguments = next((data[key] for key in _ARGUMENT_KEYS if key in data), None)
        if isinstance(arguments, str):
            arguments = next(json_objects(arguments), None)
        if name in self._parameters and isinstance(arguments, dict):
            yield ToolCall("", name, arguments)
        elif inner := data.get("function") or data.get("tool_call") or data.get("tool_calls"):
            for each in inner if isinstance(inner, list) else [inner]:
                yield from self._as_json(each) if isinstance(each, dict) else ()
        else:
            for tool, parameters in self._parameters.items():
                if set(data) <= set(parameters) and isinstance(data.get(parameters[0]), str):
                    yield ToolCall("", tool, data)
