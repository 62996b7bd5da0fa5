"""A conversation with a model: one turn a call, or a loop of turns with tools."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from docshelf.assistant.citations import Footnotes
from docshelf.assistant.json_replies import json_objects
from docshelf.assistant.messages import (
    Citation,
    Json,
    Message,
    OnText,
    Part,
    Prompt,
    Reply,
    Result,
    ToolCall,
    ToolResult,
    Usage,
    passages_in,
    prompt_parts,
    why_incomplete,
)
from docshelf.assistant.prefill import ask_for_prefill, starting_with
from docshelf.assistant.prompt_tags import tagged, title_of
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import Cited, Finished, NoToolsError, PromptTooLongError, Request
from docshelf.assistant.providers.text_messages import plain_messages
from docshelf.assistant.tool_runner import ToolRunner
from docshelf.errors import DocshelfError, ModelError
from docshelf.text import encodable, printable
from docshelf.types import Passage

if TYPE_CHECKING:
    from docshelf.assistant.tools import Toolbox, ToolSource

T = TypeVar("T")
JSON_ATTEMPTS = 3
_NOT_RUN = Result(error="Not run, or interrupted.")
_ROLES: tuple[Literal["user", "assistant"], ...] = ("user", "assistant")


class Chat:
    """A history, and the model, system prompt and tools that go with it.

    A call that fails, is interrupted or is refused leaves the history as it was.
    """

    def __init__(
        self,
        model: Model = None,
        system: str | None = None,
        tools: "Iterable[ToolSource] | ToolRunner" = (),
        history: Sequence[str | Message] = (),
        *,
        max_tokens: int | None = None,
        cache: bool = True,
    ) -> None:
        if isinstance(history, str):
            raise DocshelfError(
                "The history is one string. Pass a list: the user's, the assistant's, and so on."
            )
        self.provider = provider_for(model)
        self.history = [
            entry if isinstance(entry, Message) else Message(role, prompt_parts(entry))
            for entry, role in zip(history, cycle(_ROLES))
        ]
        self.usage = Usage()
        self._runner = tools if isinstance(tools, ToolRunner) else None
        self._tools: Iterable[ToolSource] = () if isinstance(tools, ToolRunner) else tools
        schemas = (self._runner or self._toolbox).schemas if tools else ()
        self._template = Request(
            encodable(system or "").strip(), (), schemas, max_tokens=max_tokens, cache=cache
        )

    def __call__(
        self,
        prompt: Prompt | None = None,
        prefill: str | None = None,
        tool_choice: str | None = None,
        *,
        on_text: OnText | None = None,
        use_tools: bool = True,
    ) -> Reply:
        """One model turn. Runs the tools that it asks for; a call with no prompt sends their results."""
        parts = prompt_parts(prompt)
        if prefill and prefill.strip():
            parts += (ask_for_prefill(encodable(prefill)),)
        if tool_choice is not None:
            return self._force(tool_choice, parts, prefill, on_text)
        request = self._request(parts, use_tools=use_tools)
        try:
            reply, message = self._send(request, prefill, on_text)
        except NoToolsError:
            if prompt is not None:
                raise
            # It can still read the result of a call that was forced on it.
            reply, message = self._send(replace(request, use_tools=False), prefill, on_text)
        self._record(request, reply, message)
        return self.run_calls(reply, allowed=lambda call: use_tools)

    def send(
        self,
        prompt: Prompt | None = None,
        *,
        on_text: OnText | None = None,
        use_tools: bool = True,
        schema: Json | None = None,
        cited: Sequence[Citation] = (),
    ) -> Reply:
        """The first half of a turn, which `run_calls` ends. Its citations are numbered on from `cited`."""
        request = self._request(prompt_parts(prompt), use_tools=use_tools, schema=schema)
        reply, message = self._send(request, on_text=on_text, cited=cited)
        self._record(request, reply, message)
        return reply

    def run_calls(self, reply: Reply, allowed: Callable[[ToolCall], bool]) -> Reply:
        """Each call gets a result, come what may, so that the chat can go on."""
        calls = [replace(call, result=_NOT_RUN) for call in reply.tool_calls]
        results = [ToolResult.of(call, _NOT_RUN) for call in reply.tool_calls]
        try:
            for position, call in enumerate(reply.tool_calls):
                if reply.complete and allowed(call):  # a cut-off call may have half its arguments
                    result = (self._runner or self._toolbox).run(call.name, call.arguments)
                    calls[position] = replace(call, result=result)
                    results[position] = ToolResult.of(call, result)
        finally:
            if results:
                self.history.append(Message("user", tuple(results)))
        return replace(reply, tool_calls=tuple(calls))

    def toolloop(
        self,
        prompt: Prompt | None = None,
        max_steps: int = 10,
        trace: Callable[[Reply], object] | None = None,
        proceed: Callable[[Reply], object] | None = None,
        *,
        on_text: OnText | None = None,
    ) -> Reply:
        """Takes turns until the model asks for no tool, `max_steps` is reached or `proceed` says no."""
        if max_steps < 1:
            raise DocshelfError(f"max_steps is {max_steps}. Set it to 1 or more.")
        for step in range(max_steps):
            reply = self(prompt if step == 0 else None, on_text=on_text)
            if trace:
                trace(reply)
            if not reply.tool_calls or not reply.complete or (proceed and not proceed(reply)):
                break
        return reply

    def structured(self, prompt: Prompt | None, cls: type[T]) -> T:
        """A validated instance of a Pydantic model, a dataclass, or a class with an annotated `__init__`."""
        from docshelf.assistant.schemas import JsonSchema

        wanted = JsonSchema(cls)
        instance: T = self.read_json(
            [*prompt_parts(prompt), ask_for_json(wanted.schema)], wanted.validate, wanted.schema
        )
        return instance

    def read_json(self, prompt: Prompt, validate: Callable[[Json], T], schema: Json | None = None) -> T:
        """What `validate` makes of the reply's JSON. If it raises ValueError, the model tries again."""
        request = self._request(prompt_parts(prompt), use_tools=False, schema=schema)
        value, _, self.history[:] = self._send_for_json(request, validate)
        return value

    def preview(self, prompt: Prompt | None = None) -> str:
        """All that a call with this prompt would send, as text. Sends nothing."""
        request = self._request(prompt_parts(prompt))
        shown = []
        if self.provider.native_citations:
            messages = [replace(m, parts=tuple(map(_as_search_result, m.parts))) for m in request.messages]
            request = replace(request, messages=tuple(messages))
        for message in plain_messages(request):
            images = [f"({image.media_type})" for image in message.images]
            calls = [f"{call.name}({json.dumps(call.arguments)})" for call in message.calls]
            shown.append((message.role, "\n".join(filter(None, [*images, message.text, *calls]))))
        if request.tools:
            shown.insert(bool(request.system), ("tools", json.dumps(request.tools, indent=2)))
        return "\n\n".join(f"=== {role} ===\n{text}" for role, text in shown)

    @cached_property
    def _toolbox(self) -> "Toolbox":
        from docshelf.assistant.tools import Toolbox

        return Toolbox(self._tools)

    def _request(self, parts: tuple[Part, ...], **options: Any) -> Request:
        messages = (*self.history, Message("user", parts)) if parts else tuple(self.history)
        if not messages or messages[-1].role != "user":
            raise DocshelfError("There are no tool results to send. Pass a prompt.")
        return replace(self._template, messages=messages, **options)

    def _send(
        self,
        request: Request,
        prefill: str | None = None,
        on_text: OnText | None = None,
        cited: Sequence[Citation] = (),
    ) -> tuple[Reply, Message]:
        """One request. Counts its usage, and changes nothing else."""
        numbered = not self.provider.native_citations
        footnotes = Footnotes(list(passages_in(request.messages)), numbered, on_text, cited)
        written = []
        try:
            with closing(self.provider.stream(request)) as stream:
                for event in starting_with(prefill, stream) if prefill else stream:
                    match event:
                        case str():
                            written.append(event)
                            footnotes.write(event)
                        case Cited():
                            footnotes.cite(event.index, event.quote, event.ref)
                        case Finished():
                            end = event
        except PromptTooLongError as error:
            if written and on_text:  # too late to try again with less
                raise ModelError("Disregard that reply: the server cut its prompt.", error) from error
            raise
        self.usage += end.usage
        if end.stop_reason == "schema_enforcement_failed":
            raise ModelError(f"{self.provider.spec} could not keep to the schema. Try again, or simplify it.")
        text, own_text = footnotes.close(), encodable("".join(written))
        calls = () if end.stop_reason == "refusal" else end.calls
        citations, markers = tuple(footnotes.citations), tuple(footnotes.marker_offsets)
        reply = Reply(text, end.stop_reason, end.usage, calls, citations, footnotes.unverified, markers)
        parts: tuple[Part, ...] = (own_text, *calls) if own_text.strip() else calls
        return reply, Message("assistant", parts, end.blocks, end.dialect)

    def _send_for_json(
        self, request: Request, validate: Callable[[Json], T]
    ) -> tuple[T, Reply, list[Message]]:
        for _ in range(JSON_ATTEMPTS):
            reply, message = self._send(request)
            if not reply.complete:
                raise ModelError(why_incomplete(reply.stop_reason))
            faults = []
            for data in json_objects(message.text) if not reply.tool_calls else ():
                try:
                    return validate(data), reply, [*request.messages, message]
                except (ValueError, DocshelfError) as error:
                    faults.append(" ".join(str(error).split()).rstrip("."))
            fault = faults[0] if faults else "there is no JSON object in it"
            if message.text and not reply.tool_calls:
                correction = Message(
                    "user", (f"That reply is not valid: {fault}. Send the corrected JSON alone.",)
                )
                request = replace(request, messages=(*request.messages, message, correction))
        raise ModelError(
            f"{self.provider.spec} gave no valid reply ({printable(fault)[:300]}). Try a stronger model."
        )

    def _force(
        self, name: str, parts: tuple[Part, ...], prefill: str | None, on_text: OnText | None
    ) -> Reply:
        """Asks for the call. If the model will not or cannot make it, asks for the arguments as JSON."""
        tool = self._toolbox.find(name)
        request = self._request((*parts, f"Call the tool {name} now, and no other."), forced_tool=name)
        spent = self.usage
        try:
            reply, message = self._send(request, prefill)
        except NoToolsError:
            pass
        else:
            if not reply.complete or any(call.name == name for call in reply.tool_calls):
                if on_text and reply.text:  # not streamed, since it might have been thrown away
                    on_text(reply.text)
                self._record(request, reply, message)
                return self.run_calls(reply, allowed=lambda call: call.name == name)

        def checked(arguments: Json) -> Json:
            tool.bind(arguments)
            return arguments

        ask = f"Give the arguments for the tool {name}: {tool.schema['description']}"
        parts += (ask, ask_for_json(tool.parameters))
        request = self._request(parts, use_tools=False, schema=tool.parameters)
        arguments, reply, messages = self._send_for_json(request, checked)
        result = self._toolbox.run(name, arguments)
        self.history[:] = [
            *messages,
            Message("user", result.passages or (tagged("result", str(result), tool=name),)),
        ]
        call = ToolCall("", name, arguments, result)
        return Reply(prefill or "", "tool_use", self.usage - spent, (call,))

    def _record(self, request: Request, reply: Reply, message: Message) -> None:
        if reply.stop_reason != "refusal":
            self.history[:] = [*request.messages, message] if message.parts else request.messages


def ask_for_json(schema: Json) -> str:
    return f"Reply with one JSON object that fits this schema, and nothing else:\n{json.dumps(schema)}"


def _as_search_result(part: Part) -> Part:
    if isinstance(part, Passage):
        return tagged("search_result", part.text, source=part.ref, title=title_of(part))
    return part
