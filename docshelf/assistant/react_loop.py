"""Lets a model with no native tools use them through plain text: thought, action, observation."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from docshelf.assistant.chat import Chat
from docshelf.assistant.json_replies import json_objects
from docshelf.assistant.messages import Json, Result, Usage, why_incomplete
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.tools import Tool, Toolbox, ToolSource
from docshelf.errors import DocshelfError, ModelError

_REACT = """\
Answer the question by working in turns. In each turn, either act:

Thought: what you need next
Action: name: input
PAUSE

or, once you know enough, answer:

Answer: your answer

Stop at PAUSE. The action's result comes back to you as an Observation; never write one yourself.

The actions are:

{tools}"""


# Models like to set the labels in bold.
_LABEL = re.compile(
    r"^[ \t*]*(?:(Thought|Action|Observation|(?:Final )?Answer)\**:\**|(PAUSE)\W*?$)", re.M | re.I
)
_FORMAT_REMINDER = "Write either `Action: name: input` and PAUSE, or `Answer: your answer`."


@dataclass(frozen=True, slots=True)
class ReactStep:
    thought: str
    action: str  # empty if the model neither acted nor answered
    input: str
    observation: str


@dataclass(frozen=True, slots=True)
class ReactRun:
    answer: str | None  # None if the turns ran out
    steps: tuple[ReactStep, ...]
    usage: Usage


def react(question: str, tools: Iterable[ToolSource], model: Model = None, max_turns: int = 5) -> ReactRun:
    """Lets the model think, act and observe until it answers, for `max_turns` turns at most."""
    if max_turns < 1:
        raise DocshelfError(f"max_turns is {max_turns}. Set it to 1 or more.")
    toolbox, provider = Toolbox(tools), provider_for(model)
    transcript = [f"Question: {question}"]
    steps: list[ReactStep] = []
    usage = Usage()
    for _ in range(max_turns):
        # A new chat each turn: replies are cut below, and Claude allows no edit to a history of its own.
        reply = Chat(provider, _react_system(toolbox), history=transcript)()
        usage += reply.usage
        kept, fields = _read_turn(reply.text)
        if not reply.complete and (kept == reply.text or "action" not in fields):
            raise ModelError(why_incomplete(reply.stop_reason))
        if "answer" in fields:
            return ReactRun(fields["answer"], tuple(steps), usage)
        name, _, given = (part.strip() for part in fields.get("action", "").partition(":"))
        name = name.strip("`*")
        observation = str(_act(toolbox, name, given) if name else Result(error=_FORMAT_REMINDER))
        steps.append(ReactStep(fields.get("thought", ""), name, given, observation))
        # Indented, a result's own lines cannot pass for the protocol's.
        transcript += [kept.strip() or "PAUSE", "Observation: " + observation.replace("\n", "\n  ")]
    return ReactRun(None, tuple(steps), usage)


def react_prompt(question: str, tools: Iterable[ToolSource]) -> str:
    """What `react` would send first."""
    return Chat(system=_react_system(Toolbox(tools))).preview(f"Question: {question}")


def _react_system(toolbox: Toolbox) -> str:
    entries = []
    for tool in toolbox.tools.values():
        only = _only_parameter(tool)
        schema = tool.parameters["properties"][only] if only else tool.parameters
        form = f"{only}, as plain text" if only else "a JSON object"
        entries.append(
            f"{tool.name}: {tool.schema['description']}\nInput: {form}. Schema: {json.dumps(schema)}"
        )
    return _REACT.format(tools="\n\n".join(entries))


def _read_turn(text: str) -> tuple[str, dict[str, str]]:
    """The text up to its first action's end, and its fields. Whatever follows that, the model made up."""
    labels = list(_LABEL.finditer(text))
    if not labels:
        return text, {"answer": text.strip()} if text.strip() else {}
    fields: dict[str, str] = {}
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=True):
        kind = (label[1] or label[2]).lower().removeprefix("final ")
        if kind in ("pause", "observation") or "action" in fields:
            return text[: label.start()] + "PAUSE", fields
        if kind == "answer":
            return text, {"answer": text[label.end() :].strip()}
        fields[kind] = text[label.end() : end].strip().removesuffix("PAUSE").strip()
    return text, fields


def _only_parameter(tool: Tool) -> str | None:
    names = list(tool.parameters["properties"])
    return names[0] if len(names) == 1 else None


def _act(toolbox: Toolbox, name: str, given: str) -> Result:
    tool = toolbox.tools.get(name)
    data = next(json_objects(given), None)
    only = tool and _only_parameter(tool)
    if not tool or not only:
        takes_none = tool and not tool.parameters["properties"]
        return toolbox.run(name, {} if takes_none else given if data is None else data)
    if data is not None and list(data) == [only]:
        return toolbox.run(name, data)
    value: Any = given.partition("\n")[0].strip()
    with suppress(ValueError):  # a quoted string, a number or a list; anything else is plain text
        parsed = json.loads(given)
        if isinstance(parsed, str) or not _takes_text(tool.parameters["properties"][only]):
            value = parsed
    return toolbox.run(name, {only: value})


def _takes_text(schema: Json) -> bool:
    return any(option.get("type") == "string" for option in schema.get("anyOf", [schema]))
