"""Lets a model with no native tools choose one action, as JSON."""

import json
from collections.abc import Iterable
from typing import Any

from docshelf.assistant.chat import Chat
from docshelf.assistant.messages import Json
from docshelf.assistant.providers import Model
from docshelf.assistant.tools import Toolbox, ToolSource

_NEXT_ACTION = """\
Choose the one action that best advances the goal. The actions, with the JSON Schema of their arguments, are:

{tools}

Reply with one JSON object and nothing else: {{"action": "its name", "arguments": {{...}}}}"""


def next_action(goal: str, tools: Iterable[ToolSource], model: Model = None) -> Any:
    """The validated action that the model chooses for the goal. Nothing has run: call its `run()`."""
    toolbox = Toolbox(tools)

    def chosen(data: Json) -> Any:
        name = next((data[key] for key in ("action", "name", "tool") if key in data), None)
        if not isinstance(name, str):
            raise ValueError('"action" must be the name of an action')
        beside = {key: value for key, value in data.items() if key not in ("action", "tool")}
        arguments = next(
            (data[key] for key in ("arguments", "args", "parameters", "input") if key in data), beside
        )
        return toolbox.find(name).bind(arguments)

    return _chooser(toolbox, model).read_json(f"Goal: {goal}", chosen)


def next_action_prompt(goal: str, tools: Iterable[ToolSource]) -> str:
    """What `next_action` would send."""
    return _chooser(Toolbox(tools), None).preview(f"Goal: {goal}")


def _chooser(toolbox: Toolbox, model: Model) -> Chat:
    return Chat(model, _NEXT_ACTION.format(tools="\n".join(map(json.dumps, toolbox.schemas))))
