"""A small toolkit for language models: conversations, tools, agents and structured answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docshelf.assistant.chat import Chat
from docshelf.assistant.messages import Citation, Message, Reply, Result, ToolCall, Usage

if TYPE_CHECKING:
    from docshelf.assistant.action_choice import next_action, next_action_prompt
    from docshelf.assistant.react_loop import react, react_prompt
    from docshelf.assistant.tools import Action, tool_schema

__all__ = [
    "Action",
    "Chat",
    "Citation",
    "Message",
    "Reply",
    "Result",
    "ToolCall",
    "Usage",
    "next_action",
    "next_action_prompt",
    "react",
    "react_prompt",
    "tool_schema",
]


def __getattr__(name: str) -> Any:
    # The rest needs Pydantic, which a plain question should not wait for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "react_loop" if "react" in name else "action_choice" if "next_action" in name else "tools"
    return getattr(import_module(f"{__name__}.{module}"), name)
