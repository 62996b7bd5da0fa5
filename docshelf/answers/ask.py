"""Answers a question from the docs, with citations; or, with no model to ask, quotes them."""

import logging
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from docshelf import settings
from docshelf.answers.answer import Answer, quote, with_notes
from docshelf.answers.doc_tools import DocTools, as_text
from docshelf.answers.inquiry import Inquiry
from docshelf.answers.model_window import room_in, send_fitted
from docshelf.answers.prompts import SYSTEM, check_question, prompt_for
from docshelf.answers.suggest import Suggestion, propose
from docshelf.assistant.chat import Chat
from docshelf.assistant.json_replies import json_objects
from docshelf.assistant.messages import OnText, why_incomplete
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import Provider, UnavailableError
from docshelf.errors import ModelError
from docshelf.reading.reader import Reader
from docshelf.retrieval.context.budget import shortened
from docshelf.types import Context

_log = logging.getLogger("docshelf")


def ask(
    reader: Reader,
    question: str,
    picks: Sequence[str] = (),
    budget: int = settings.DEFAULT_BUDGET,
    model: Model = None,
    *,
    also: Sequence[str] = (),
    suggest: bool = False,
    explore: bool = False,
    cls: type | None = None,
    on_text: OnText | None = None,
    on_step: OnText | None = None,
) -> Any:
    """An Answer, or an instance of `cls`. `on_text` gets the text as it comes; `on_step`, a line a step."""
    check_question(question)
    provider = provider_for(model)
    suggestion = Suggestion()
    if suggest and not provider.obstacle():
        suggestion = propose(reader, question, budget, provider, picks, on_step)
    context = reader.context(question, suggestion.added_to(picks), budget, also=also)
    if explore:  # the rest of a small window is for what the model reads
        context = shortened(context, room_in(provider, sys.maxsize) // 2)
    tools = DocTools(reader, budget, on_step, explore=explore, citable=cls is None)
    if cls is not None:
        return _structured(context, question, provider, tools, cls)
    return answer_from(context, question, provider, on_text, tools).after(suggestion)


def answer_from(
    context: Context,
    question: str,
    model: Model = None,
    on_text: OnText | None = None,
    tools: DocTools | None = None,
) -> Answer:
    """From the context as it is, unless there are tools to find more with."""
    provider = provider_for(model)
    inquiry = Inquiry(question, provider, tools, on_text, cache=_is_sent_again(context, tools))
    started = time.perf_counter()
    try:
        reply = inquiry.answer(lambda sent: context)
    except UnavailableError as error:
        return quote(context, str(error), on_text)
    sent = with_notes(tools.reader, inquiry.context) if tools and tools.finds else inquiry.context
    return Answer.of(reply, sent, provider, started)


def show_prompt(
    reader: Reader,
    question: str,
    picks: Sequence[str] = (),
    budget: int = settings.DEFAULT_BUDGET,
    model: Model = None,
    *,
    also: Sequence[str] = (),
) -> str:
    """The first request that `ask` would send, without asking the model."""
    check_question(question)
    provider = provider_for(model)
    context = shortened(reader.context(question, picks, budget, also=also), room_in(provider, budget))
    for note in context.notes:
        _log.warning(note)
    return Inquiry(question, provider, DocTools(reader, budget)).preview(context)


def _is_sent_again(context: Context, tools: DocTools | None) -> bool:
    """Writing to the cache costs extra, and most questions take one request."""
    return bool(tools and tools.explores) or any(passage.picked for passage in context.passages)


def _structured(context: Context, question: str, provider: Provider, tools: DocTools, cls: type) -> Any:
    from docshelf.assistant.schemas import JsonSchema

    def send(fitted: Context) -> Any:
        prompt = [*as_text(fitted.passages), *prompt_for(question, ())]
        return Chat(provider, SYSTEM, cache=False).structured(prompt, cls)

    wanted, words = JsonSchema(cls), ""
    if tools.explores or provider.takes_tools():
        inquiry = Inquiry(question, provider, tools, cache=tools.explores, schema=wanted.schema)
        first = context
        reply = inquiry.answer(lambda sent: first)
        if reply.stop_reason != "max_steps" and not reply.complete:
            raise ModelError(why_incomplete(reply.stop_reason))
        context, words = with_notes(tools.reader, inquiry.context), inquiry.last_words
    for note in context.notes:  # the caller's class has no place for them
        _log.warning(note)
    for data in json_objects(words):
        with suppress(ValueError):
            return wanted.validate(data)
    return send_fitted(context, provider, send)[0]
