"""Functions, Pydantic models and actions as tools for a model."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from docshelf.assistant.messages import Json, Result
from docshelf.assistant.providers.text_messages import function_form
from docshelf.assistant.schemas import JsonSchema, call_with, description_of, name_of
from docshelf.assistant.tool_runner import ToolRunner
from docshelf.errors import DocshelfError

ToolSource = Callable[..., Any]


class Action(BaseModel):
    """A tool as a class: the docstring describes it, the fields are its arguments, `run` does the work."""

    @abstractmethod
    def run(self) -> Result: ...


@dataclass(frozen=True, slots=True)
class FunctionAction:
    """A function with validated arguments, not yet called."""

    function: ToolSource
    arguments: Json

    def run(self) -> Result:
        return _as_result(call_with(self.function, self.arguments))


class Tool:
    def __init__(self, source: ToolSource) -> None:
        if not callable(source):
            raise DocshelfError(
                f"{source!r} cannot be a tool. Pass a function, a Pydantic model or an Action."
            )
        self.name = name = name_of(source)
        description = description_of(source)
        if not description:
            raise DocshelfError(f"The tool {name} has no description. Give it a docstring.")
        if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
            raise DocshelfError(
                f"{name} cannot name a tool. Use up to 64 ASCII letters, digits and underscores."
            )
        if inspect.iscoroutinefunction(source) or inspect.iscoroutinefunction(getattr(source, "run", None)):
            raise DocshelfError(f"The tool {name} is async. Wrap it in a plain function.")
        if inspect.isabstract(source):
            raise DocshelfError(f"The action {name} cannot run. Give it a run() method.")
        self._source = source
        self._arguments = JsonSchema(source)
        self.parameters = {
            key: value for key, value in self._arguments.schema.items() if key != "description"
        }
        self.schema: Json = {"name": name, "description": description, "input_schema": self.parameters}

    def bind(self, arguments: object) -> Any:
        """An instance of the tool's class, or a FunctionAction. Raises ValueError for bad arguments."""
        try:
            valid = self._arguments.validate(arguments)
        except ValueError as error:
            raise ValueError(f"Invalid arguments for {self.name}: {error}") from error
        return valid if isinstance(self._source, type) else FunctionAction(self._source, valid)


class Toolbox(ToolRunner):
    def __init__(self, sources: Iterable[ToolSource] | ToolSource) -> None:
        self.tools: dict[str, Tool] = {}
        for tool in map(Tool, [sources] if callable(sources) else sources):
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise DocshelfError(f"Two tools are called {tool.name}. Rename one.")
        self.schemas = tuple(tool.schema for tool in self.tools.values())

    def find(self, name: str) -> Tool:
        if name not in self.tools:
            raise DocshelfError(f"Unknown tool {name!r}. The tools are: {', '.join(self.tools) or 'none'}.")
        return self.tools[name]

    def run(self, name: str, arguments: object) -> Result:
        """Never raises for the model's mistakes or the tool's: the model is told, and can try again."""
        try:
            action = self.find(name).bind(arguments)
            # A model with nothing to run is a form to fill in: the filled form is the result.
            result = _as_result(action.run() if isinstance(action, Action | FunctionAction) else action)
            str(result)  # content that cannot be sent must fail here, not in every later request
        except DocshelfError as error:
            return Result(error=str(error))
        except Exception as error:
            return Result(error=f"{type(error).__name__}: {error}")
        return result


def tool_schema(function_or_model: ToolSource, format: Literal["anthropic", "openai"] = "anthropic") -> Json:
    """The definition of a tool, as Anthropic's or OpenAI's API takes it."""
    if format not in ("anthropic", "openai"):
        raise DocshelfError(f"{format!r} is not a schema format. Use 'anthropic' or 'openai'.")
    schema = Tool(function_or_model).schema
    return function_form(schema) if format == "openai" else schema


def _as_result(value: object) -> Result:
    return value if isinstance(value, Result) else Result(value)
