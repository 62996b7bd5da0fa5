"""Lets the model search and read the docs until it can answer."""

from dataclasses import replace
from functools import cached_property

from docshelf.answers.answer import with_notes
from docshelf.answers.model_window import room_in
from docshelf.answers.prompts import SYSTEM, prompt_for, toc_line
from docshelf.assistant.chat import Chat
from docshelf.assistant.messages import OnText, Reply, Usage
from docshelf.assistant.prompt_tags import tagged
from docshelf.assistant.providers.base import Provider
from docshelf.errors import BudgetError, NotFoundError
from docshelf.reading.reader import Reader
from docshelf.refs import Ref
from docshelf.retrieval.context.budget import build_context, joined, shortened
from docshelf.settings import Limit
from docshelf.text import count_tokens
from docshelf.types import Context, Passage, Section

STEPS = Limit("DOCSHELF_MAX_EXPLORE_STEPS", 8, "steps")
BUDGETS = 5  # all that the model reads, in multiples of the budget
_SMALLEST_READ = 100
_HOW = (
    "\n- The first excerpts come from one search. If they fall short, search in other words, "
    "look through the table of contents, and read sections. Answer as soon as you can."
)
_TIME_IS_UP = "No more can be read. Answer now from what you have, and say what you could not find."


class Explorer:
    def __init__(self, reader: Reader, budget: int, provider: Provider, on_step: OnText | None) -> None:
        self.context = build_context(())  # all that the model has been sent
        self._reader, self._budget, self._on_step = reader, budget, on_step
        self._left = min(BUDGETS * budget, room_in(provider))
        self._chat = Chat(provider, SYSTEM + _HOW, [self.search, self.toc, self.read])

    @property
    def usage(self) -> Usage:
        return self._chat.usage

    def answer(self, question: str, first: Context) -> Reply:
        self.context = first = shortened(first, self._left // 2)
        self._left -= first.tokens
        prompt = prompt_for(question, first.passages)
        reply = self._chat.toolloop(prompt, STEPS.value, proceed=lambda _: self._left >= _SMALLEST_READ)
        if reply.stop_reason == "tool_use":
            self._show("Reached the limit of steps or tokens")
            reply = self._chat(_TIME_IS_UP, use_tools=False)
        if reply.stop_reason == "tool_use":
            reply = replace(reply, stop_reason="max_steps")
        return replace(reply, usage=self.usage)

    def search(
        self,
        query: str,  # A question, a few words or an identifier
    ) -> list[Passage] | str:
        """Search the documentation. Gives the best passages that you have not seen yet."""
        self._show(f"Searching for {query}")
        budget = self._allowance(self._budget // 2)
        found = self._reader.context(query, (), budget, exclude=self.context.passages)
        return self._take(found) or "Nothing new matches."

    def toc(
        self,
        within: str = "",  # The start of a ref, such as a page's; empty for all the documentation
    ) -> str:
        """List sections with their refs and sizes, or only pages if there are too many sections."""
        self._show(f"Reading the table of contents{f' of {within}' if within else ''}")
        sections = [section for section in self._contents if within.casefold() in section.ref.casefold()]
        if not sections:
            raise NotFoundError(f"No ref holds {within!r}. Leave it empty to see the pages.")
        room = self._allowance(self._budget)
        lines = list(map(toc_line, sections))
        if count_tokens("\n".join(lines)) > room:
            pages = list(dict.fromkeys(str(Ref.parse(section.ref).page) for section in sections))
            lines = pages if len(pages) > 1 else lines
        shown: list[str] = []
        for line in lines:
            room -= count_tokens(line) + 1
            if room < 0:
                shown.append(f"... and {len(lines) - len(shown)} more. Narrow `within`.")
                break
            shown.append(line)
        listing = tagged("contents", "\n".join(shown))
        self._left -= count_tokens(listing)
        return listing

    def read(
        self,
        ref: str,  # A ref from a search or from the table of contents
    ) -> list[Passage] | str:
        """Read one section whole, with its subsections."""
        self._show(f"Reading {ref}")
        section = self._reader.section(ref)
        if Ref.parse(section.ref).label not in self._reader.scope:
            raise NotFoundError(f"{ref} is not in the libraries that the question is about.")
        if any(passage.picked and passage.ref == section.ref for passage in self.context.passages):
            return "You have read this already."
        try:
            return self._take(self._reader.context(None, [section.ref], self._allowance(self._left)))
        except BudgetError as error:
            raise BudgetError(
                f"{ref} has {section.tokens} tokens, and {self._left} are left. Read a subsection, or answer."
            ) from error

    @cached_property
    def _contents(self) -> list[Section]:
        return self._reader.toc()

    def _allowance(self, wanted: int) -> int:
        if self._left < _SMALLEST_READ:
            raise BudgetError(_TIME_IS_UP)
        return min(max(wanted, _SMALLEST_READ), self._left)

    def _take(self, found: Context) -> list[Passage]:
        self._left -= found.tokens
        self.context = with_notes(self._reader, joined(self.context, found))
        return list(found.passages)

    def _show(self, step: str) -> None:
        if self._on_step:
            self._on_step(" ".join(step.split())[:200])
