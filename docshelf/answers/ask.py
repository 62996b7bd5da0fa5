"""Answers a question from the docs, with citations; or, with no model to ask, quotes them."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from docshelf import settings
from docshelf.answers.answer import Answer, quote
from docshelf.answers.explore import Explorer
from docshelf.answers.model_window import room_in, send_fitted
from docshelf.answers.prompts import SYSTEM, check_question, prompt_for
from docshelf.answers.suggest import Suggestion, propose
from docshelf.assistant.chat import Chat
from docshelf.assistant.messages import OnText, Reply, Usage
from docshelf.assistant.prompt_tags import tagged, title_of
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import NoToolsError, PromptTooLongError, Provider, UnavailableError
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
    context = reader.context(question, suggestion.added_to(picks), budget)
    spent = Usage()
    if explore and not provider.obstacle():
        explorer = Explorer(reader, budget, provider, on_step)
        started = time.perf_counter()
        try:
            reply = explorer.answer(question, context)
        except (NoToolsError, PromptTooLongError) as error:
            _log.warning("%s. Answering from what was found so far.", str(error).partition(". ")[0])
        else:
            if cls is None:
                if on_text:
                    on_text(reply.text)
                return Answer.of(reply, explorer.context, provider, started).after(suggestion)
        context, spent = explorer.context, explorer.usage
    if cls is not None:
        return _structured(context, question, provider, cls)
    answer = answer_from(context, question, provider, on_text).after(suggestion)
    return replace(answer, usage=answer.usage + spent)


def answer_from(
    context: Context, question: str, model: Model = None, on_text: OnText | None = None
) -> Answer:
    provider = provider_for(model)
    # Writing to the cache costs extra, and only picks are likely to be sent again.
    chat = Chat(provider, SYSTEM, cache=any(passage.picked for passage in context.passages))
    started = time.perf_counter()
    try:
        reply, sent = send_fitted(context, provider, partial(reply_to, chat, question, on_text))
    except UnavailableError as error:
        return quote(context, str(error), on_text)
    return Answer.of(reply, sent, provider, started)


def show_prompt(
    reader: Reader,
    question: str,
    picks: Sequence[str] = (),
    budget: int = settings.DEFAULT_BUDGET,
    model: Model = None,
) -> str:
    """What `ask` would send, without asking the model."""
    check_question(question)
    provider = provider_for(model)
    context = shortened(reader.context(question, picks, budget), room_in(provider, budget))
    for note in context.notes:
        _log.warning(note)
    return Chat(provider, SYSTEM).preview(prompt_for(question, context.passages))


def reply_to(chat: Chat, question: str, on_text: OnText | None, context: Context) -> Reply:
    return chat(prompt_for(question, context.passages), on_text=on_text)


def _structured(context: Context, question: str, provider: Provider, cls: type) -> Any:
    def send(fitted: Context) -> Any:
        # As plain text: Claude cannot both cite and keep to a schema.
        texts = [tagged("passage", p.text, ref=p.ref, title=title_of(p)) for p in fitted.passages]
        return Chat(provider, SYSTEM, cache=False).structured([*texts, *prompt_for(question, ())], cls)

    for note in context.notes:  # the caller's class has no place for them
        _log.warning(note)
    return send_fitted(context, provider, send)[0]
