"""One question put to a model, which may look further in the docs before it answers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from docshelf.answers.doc_tools import NO_MORE, DocTools, as_text, holding, together
from docshelf.answers.model_window import room_in, send_fitted
from docshelf.answers.prompts import prompt_for, system_for
from docshelf.answers.turns import Turn, forgetting, history_of, passages_of
from docshelf.assistant.chat import Chat, ask_for_json
from docshelf.assistant.messages import Json, OnText, Prompt, Reply, ToolCall, Usage
from docshelf.assistant.providers.base import NoToolsError, PromptTooLongError, Provider, RejectedError
from docshelf.assistant.written_calls import LEAD_IN, CallFilter
from docshelf.settings import DEFAULT_BUDGET
from docshelf.types import Context, Passage

Retrieve = Callable[[Sequence[Passage]], Context]  # the first context, given what the model sees already


class Inquiry:
    """With no `tools`, or a model that takes none, it is one request. `schema` asks for JSON."""

    def __init__(
        self,
        question: str,
        provider: Provider,
        tools: DocTools | None,
        on_text: OnText | None = None,
        *,
        turns: Sequence[Turn] = (),
        budget: int = DEFAULT_BUDGET,
        cache: bool = True,
        schema: Json | None = None,
    ) -> None:
        self.turns = turns  # of a chat, less what had to make room
        self.usage = Usage()  # of every request, even if a later one fails
        self._question, self._provider, self._on_text = question, provider, on_text
        self._budget, self._cache, self._schema = budget, cache, schema
        # To explore is to ask for tools outright, so an earlier refusal is put to the test.
        self._tools = tools if tools and (tools.explores or provider.takes_tools()) else None
        self._watched = self._tools.schemas if self._tools and not provider.keeps_tools else ()
        self._is_last = False  # no more calls are run
        self._shown: list[str] = []
        self._markers: list[int] = []  # in all that was shown
        self._said: list[str] = []  # each reply's own words, with its own numbers for the passages
        self._written: list[ToolCall] | None = None  # the calls that the last reply wrote as text
        self._reply = Reply("", "", Usage())
        self._requests = 0

    def preview(self, context: Context) -> str:
        return self._new_chat().preview(self._prompt(context))

    def answer(self, retrieve: Retrieve) -> Reply:
        """Its text is all that was streamed, with any words that came before a call."""
        self._begin(retrieve)
        if self._tools and not self._look_further(self._tools):
            self._begin_again(retrieve, self._tools)
        is_unanswered = self._reply.complete and (self._reply.tool_calls or self._written is not None)
        reason = "max_steps" if is_unanswered else self._reply.stop_reason
        text, markers = "".join(self._shown), tuple(self._markers)
        return replace(self._reply, text=text, markers=markers, stop_reason=reason, usage=self.usage)

    @property
    def turn(self) -> Turn | None:
        """What a chat keeps, if there was an answer: what was found goes with the question, and no call."""
        if not self._said[-1].strip() or self._reply.stop_reason == "refusal" or self._reply.tool_calls:
            return None
        turn = Turn(self._question, "\n\n".join(filter(None, self._said)), self.context.passages)
        if self._requests > 1:  # thinking is tied to the very messages that it followed
            return turn
        last = self._chat.history[-1]
        return replace(turn, blocks=last.blocks, dialect=last.dialect, weak=self._tells_weak(self.context))

    def _begin(self, retrieve: Retrieve) -> None:
        provider = self._provider
        try:
            self._open(retrieve)
        except (NoToolsError, RejectedError) as error:
            if not self._tools or self._shown or not provider.may_be_for_tools(error):
                raise
            explores, self._tools, self._watched = self._tools.explores, None, ()
            self._open(retrieve)
            if not self._schema or isinstance(error, NoToolsError):  # else it may be the two together
                provider.refused_tools(error)
            if explores:
                logging.getLogger("docshelf").warning(
                    "%s has no native tools. Answering from what was found so far.", provider.spec
                )
        else:
            if self._tools and self._tools.explores:
                provider.tool_refusal.forget()

    def _look_further(self, tools: DocTools) -> bool:
        """Sends the results of calls until there is an answer. False if this exchange cannot reach one."""
        for step in range(1, tools.steps + 1):
            if not self._reply.tool_calls or not self._reply.complete or self._is_last:
                break
            if tools.overflows:
                return False
            self._is_last = step == tools.steps or tools.is_spent
            if self._is_last and tools.explores:
                tools.show("Reached the limit of steps or tokens")
            shown = len(self._shown)
            try:
                self._send(None)
            except (PromptTooLongError, NoToolsError, RejectedError) as error:
                can_mend = isinstance(error, PromptTooLongError) or self._provider.may_be_for_tools(error)
                if not can_mend or len(self._shown) > shown:
                    raise
                return False
            self.context = tools.context
        if not self._reply.complete:
            return True
        if self._written and not self._is_last:
            for call in self._written:
                tools.run(call.name, call.arguments)
        return bool(self._said[-1].strip()) and not self._reply.tool_calls

    def _begin_again(self, retrieve: Retrieve, tools: DocTools) -> None:
        """Asks afresh, with no call in the history. The latest finds come first, for the last may not fit."""
        found = [replace(each, picked=False) for find in reversed(tools.finds) for each in find.passages]

        def with_finds(sent: Sequence[Passage]) -> Context:
            first = retrieve(sent)
            picks = [each for each in first.passages if each.picked]
            new = [each for each in found if not any(each.text in pick.text for pick in picks)]
            rest = [p for p in first.passages if not p.picked and not any(p.text in n.text for n in new)]
            return holding([*picks, *new, *rest], together([first, *tools.finds]))

        self._is_last = True
        if not self._provider.keeps_tools:
            self._tools = None
        self._open(with_finds)

    def _open(self, retrieve: Retrieve) -> None:
        """Makes room by forgetting earlier passages, then earlier turns, then some of the new passages."""
        while True:
            room, earlier = room_in(self._provider), passages_of(self.turns)
            context = retrieve(earlier)
            try:
                # A little talk is worth more than the last passages: a follow-up makes no sense without it.
                if not earlier and self._talk <= min(room, self._budget) // 3:
                    send_fitted(context, self._provider, self._send_first, self._talk)
                    return
                if self._talk + context.tokens <= room:
                    self._send_first(context)
                    return
            except PromptTooLongError:
                if not self._talk:
                    raise
            self.turns = forgetting(self.turns)

    def _send_first(self, context: Context) -> None:
        self.context, self._chat = context, self._new_chat()
        if self._tools:
            self._tools.follow(context, passages_of(self.turns), room_in(self._provider), self._talk)
        self._send(self._prompt(context))

    def _send(self, prompt: Sequence[str | Passage] | None) -> None:
        """One request. The calls that it brings are run once its words are out."""
        chat, tools = self._chat, self._tools
        parts: Prompt | None = prompt
        # Only where the tools stay in view: some servers refuse a user's words straight after a result.
        if self._is_last and self._provider.keeps_tools:
            parts = [*(prompt or ()), NO_MORE]
        calls = CallFilter(self._watched, self._show, bare=bool(tools) and not self._schema)
        start, cited = len(self._shown), self._reply.citations
        reply = chat.send(
            parts,
            on_text=calls.write if self._on_text else None,
            use_tools=not self._is_last,
            schema=None if self._puts_tools_first else self._schema,
            cited=cited,
        )
        self.usage += reply.usage
        self._requests += 1
        if not self._on_text:
            calls.write(reply.text)
        self._written = calls.close()
        self._reply = replace(reply, unverified=reply.unverified + self._reply.unverified)
        own = next((m.text for m in chat.history[-1:] if m.role == "assistant"), "")
        self._said.append(own if self._written is None else "")
        if reply.tool_calls or self._written is not None:
            self._end_lead_in(start, is_cited=len(reply.citations) > len(cited))
        before, kept = len("".join(self._shown[:start])), len("".join(self._shown[start:]).rstrip())
        self._markers += [before + offset for offset in reply.markers if offset < kept]
        chat.run_calls(reply, allowed=lambda call: not self._is_last)

    @property
    def last_words(self) -> str:
        """As the model wrote them, if they are a whole answer."""
        return self._said[-1] if self._reply.complete and not self._reply.tool_calls else ""

    @property
    def _puts_tools_first(self) -> bool:
        """Where a schema would rule calls out, it is only asked for, if a call is likely to be needed."""
        if not self._tools or self._is_last or self._provider.has_tools_under_schema:
            return False
        return self._tools.explores or self.context.weak

    @property
    def _talk(self) -> int:
        return sum(turn.tokens for turn in self.turns)

    def _new_chat(self) -> Chat:
        system = system_for(bool(self._tools), bool(self._tools and self._tools.explores))
        return Chat(self._provider, system, self._tools or (), history_of(self.turns), cache=self._cache)

    def _prompt(self, context: Context) -> Sequence[str | Passage]:
        if self._schema is None:
            return prompt_for(self._question, context.passages, self._tells_weak(context))
        asked = prompt_for(self._question, (), self._tells_weak(context))
        return [*as_text(context.passages), *asked, ask_for_json(self._schema)]

    def _tells_weak(self, context: Context) -> bool:
        return context.weak and bool(self._tools) and not self._is_last

    def _end_lead_in(self, start: int, is_cited: bool) -> None:
        """Words before a call are a paragraph of the answer. A mere "Let me look" goes, if nobody saw it."""
        words = "".join(self._shown[start:])
        if not self._on_text and not is_cited and len(words) < LEAD_IN:
            del self._shown[start:]
        elif words.strip() and not words.endswith("\n\n"):
            self._show("\n" if words.endswith("\n") else "\n\n")

    def _show(self, text: str) -> None:
        self._shown.append(text)
        if self._on_text:
            self._on_text(text)
