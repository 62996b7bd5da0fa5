"""The tools with which a model searches and reads the docs, and the limits on them."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from docshelf.advice import Notice
from docshelf.answers.prompts import toc_line
from docshelf.assistant.messages import Json, OnText, Result
from docshelf.assistant.prompt_tags import tagged, title_of
from docshelf.assistant.tool_runner import ToolRunner
from docshelf.errors import BudgetError, DocshelfError, NotFoundError, StoreError
from docshelf.reading.reader import WORDINGS, Reader
from docshelf.refs import Ref
from docshelf.retrieval.context.budget import build_context, joined
from docshelf.retrieval.context.formats import layout_of
from docshelf.settings import Limit
from docshelf.text import count_tokens
from docshelf.types import Context, Passage, Section

SEARCHES = 2  # for one question, unless it is explored
EXPLORE_STEPS = Limit("DOCSHELF_MAX_EXPLORE_STEPS", 8, "steps")
BUDGETS = 5  # all that the model reads, in multiples of the budget
NO_MORE = "No more can be searched or read. Answer now from what you have, and say what you could not find."
_SMALLEST_READ = 100


def _tool(name: str, description: str, required: Sequence[str], **properties: Json) -> Json:
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "input_schema": schema}


# Written out, for deriving them would make every question wait for Pydantic.
SEARCH = _tool(
    "search",
    "Search the documentation for passages that you have not seen yet.",
    ["query", "also"],
    query={"type": "string", "description": "What is missing, in other words than the question's"},
    also={
        "type": "array",
        "items": {"type": "string"},
        "description": "Always give one or two other wordings, as the docs would put it: likely names of "
        "functions, options or headings. A wrong guess costs little.",
    },
)
_TOC = _tool(
    "toc",
    "List sections with their refs and sizes, or only pages if there are too many sections.",
    [],
    within={"type": "string", "description": "The start of a ref, such as a page's; empty for all the docs"},
)
_READ = _tool(
    "read",
    "Read one section whole, with its subsections.",
    ["ref"],
    ref={"type": "string", "description": "A ref from a search or from the table of contents"},
)


class DocTools(ToolRunner):
    """For one question. Unless `citable`, passages are given as plain text."""

    def __init__(
        self,
        reader: Reader,
        budget: int,
        on_step: OnText | None = None,
        *,
        explore: bool = False,
        citable: bool = True,
    ) -> None:
        self.schemas = (SEARCH, _TOC, _READ) if explore else (SEARCH,)
        self.explores = explore
        self.steps = EXPLORE_STEPS.value if explore else SEARCHES
        self.finds: list[Context] = []
        self.reader, self._budget, self._on_step, self._citable = reader, budget, on_step, citable
        self._calls_left = sys.maxsize if explore else SEARCHES
        self._taken = 0  # tokens that the tools have given
        self.follow(build_context(()), (), 0, 0)

    def follow(self, first: Context, earlier: Sequence[Passage], room: int, talk: int) -> None:
        """Sets what the model sees before it calls a tool. `talk` is the size of a chat's other turns."""
        self._first, self._earlier = first, earlier
        self._free = room - talk - first.tokens
        # In a window that is full, this much may take the place of passages that did not answer.
        picks = [passage for passage in (*earlier, *first.passages) if passage.picked]
        self._spare = (room - _tokens(picks)) // 2

    @property
    def context(self) -> Context:
        """The first context and then each find, in the order by which citations count them."""
        return together([self._first, *self.finds])

    @property
    def is_spent(self) -> bool:
        return self._calls_left < 1 or self._left < min(_SMALLEST_READ, self._budget)

    @property
    def overflows(self) -> bool:
        return self._taken > max(self._free, 0)

    def run(self, name: str, arguments: object) -> Result:
        if self.is_spent:
            return Result(error=NO_MORE)
        try:
            found = self._dispatch(name, arguments)
        except StoreError:
            raise
        except DocshelfError as error:
            return Result(error=Notice(error).cause)  # the advice is for people
        self._calls_left -= 1
        return Result(found if self._citable or isinstance(found, str) else "\n\n".join(as_text(found)))

    def show(self, step: str) -> None:
        if self._on_step:
            self._on_step(" ".join(step.split())[:200])

    def _dispatch(self, name: str, arguments: object) -> Sequence[Passage] | str:
        if name not in (names := [schema["name"] for schema in self.schemas]):
            raise DocshelfError(f"Unknown tool {name!r}. The tools are: {', '.join(names)}.")
        match name, arguments:
            case "search", {"query": str(query), **rest} if query.strip():
                return self._search(query, _wordings(rest.get("also")))
            case "toc", {**rest}:
                return self._toc(str(rest.get("within") or ""))
            case "read", {"ref": str(ref)}:
                return self._read(ref)
        raise DocshelfError(f"Invalid arguments for {name}. Keep to its schema.")

    def _search(self, query: str, also: Sequence[str]) -> Sequence[Passage] | str:
        self.show(f"Searching for {'; '.join(dict.fromkeys([query, *also]))}")
        seen = [*self._earlier, *self.context.passages]
        found = self.reader.context(query, (), min(self._budget, self._left), exclude=seen, also=also)
        return self._take(found) or "Nothing new matches."

    def _toc(self, within: str) -> str:
        self.show(f"Reading the table of contents{f' of {within}' if within else ''}")
        sections = [section for section in self._contents if within.casefold() in section.ref.casefold()]
        if not sections:
            raise NotFoundError(f"No ref holds {within!r}. Leave it empty to see the pages.")
        room = min(max(self._budget, _SMALLEST_READ), self._left)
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
        self._taken += count_tokens(listing)
        return listing

    def _read(self, ref: str) -> Sequence[Passage] | str:
        self.show(f"Reading {ref}")
        section = self.reader.section(ref)
        if Ref.parse(section.ref).label not in self.reader.scope:
            raise NotFoundError(f"{ref} is not in the libraries that the question is about.")
        try:
            found = self.reader.context(None, [section.ref], self._left, exclude=self.context.passages)
        except BudgetError as error:
            raise BudgetError(
                f"{ref} has {section.tokens} tokens, and {self._left} are left. Read a subsection, or answer."
            ) from error
        return self._take(found) or "You have read this already."

    @cached_property
    def _contents(self) -> list[Section]:
        return self.reader.toc()

    @property
    def _left(self) -> int:
        fits = max(self._free, self._spare) - self._taken
        if not self.explores:  # a second search is not cut short by the first
            return max(fits, self._spare)
        return min(fits, BUDGETS * self._budget - self._first.tokens - self._taken)

    def _take(self, found: Context) -> Sequence[Passage]:
        self._taken += found.tokens
        self.finds.append(found)
        return found.passages


def as_text(passages: Sequence[Passage]) -> list[str]:
    """For a reply in JSON: Claude cannot both cite and keep to a schema."""
    return [tagged("passage", each.text, ref=each.ref, title=title_of(each)) for each in passages]


def together(contexts: Sequence[Context]) -> Context:
    """Every passage of each, even two of one section. The match is weak if none did better."""
    whole = contexts[0]
    for more in contexts[1:]:
        whole = holding([*whole.passages, *more.passages], joined(whole, more))
    return whole


def holding(passages: Sequence[Passage], context: Context) -> Context:
    text = layout_of("markdown").render(passages)
    return replace(context, text=text, tokens=count_tokens(text), passages=tuple(passages))


def _tokens(passages: Sequence[Passage]) -> int:
    return sum(count_tokens(passage.text) for passage in passages)


def _wordings(given: object) -> list[str]:
    """Small models send one string, or none, for a list."""
    listed = given if isinstance(given, list) else [given]
    return [each for each in listed if isinstance(each, str) and each.strip()][: WORDINGS.value]
