"""`docshelf ask`: streams an answer, then its sources."""

import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from docshelf.answers.answer import Answer, versions_line
from docshelf.assistant.messages import OnText, version_remark
from docshelf.cli.notices import notify, tell_once
from docshelf.cli.output import emit, emit_json, warn
from docshelf.cli.progress import display
from docshelf.fences import markdown_blocks
from docshelf.shelf import Shelf
from docshelf.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_QUOTE_WIDTH = 160


def run(shelf: Shelf, args: Namespace) -> int:
    tell_once()
    given = (args.question, args.library, args.pick, args.budget, args.model)
    if args.show_prompt:
        if args.suggest or args.explore:
            args.usage_error("--show-prompt sends nothing, so it cannot go with --suggest or --explore")
        prompt = shelf.show_prompt(*given, also=args.also)
        emit_json({"prompt": prompt}) if args.json else emit(prompt)
        return 0

    def ask(on_text: OnText | None) -> Answer:
        return shelf.ask(
            *given, also=args.also, suggest=args.suggest, explore=args.explore, on_text=on_text, on_step=warn
        )

    return 0 if show_answer(ask, args.json).complete else 1


def show_answer(ask: Callable[[OnText | None], Answer], as_json: bool) -> Answer:
    if as_json:
        answer = ask(None)
        emit_json(answer)
    else:
        stream = _RenderedStream() if sys.stdout.isatty() else _PlainStream()
        try:
            answer = ask(stream.write)
        except BaseException as error:
            if stream.close():
                emit(f"\n[Incomplete: {'stopped' if isinstance(error, KeyboardInterrupt) else 'failed'}]")
            raise
        stream.close()
        _show_sources(answer)
    sys.stdout.flush()
    for note in answer.notes:
        notify(note)
    return answer


def _show_sources(answer: Answer) -> None:
    lines = [] if answer.complete else ["", f"[Incomplete: {answer.stop_reason}]"]
    lines += ["", "Sources:"] if answer.citations else []
    for number, citation in enumerate(answer.citations, 1):
        lines += [f"[{number}] {citation.ref}{version_remark(citation)}", f"    {citation.url}"]
        if citation.quote and not answer.quotations:
            quote = " ".join(citation.quote.split())
            lines.append(f'    "{quote[:_QUOTE_WIDTH]}{"..." * (len(quote) > _QUOTE_WIDTH)}"')
    lines += [] if answer.quotations else ["", *versions_line(answer.versions), f"Tokens: {answer.usage}"]
    if lines:
        emit("\n".join(lines))


class _PlainStream:
    def __init__(self) -> None:
        self._last = ""

    def write(self, text: str) -> None:
        display.stop()
        print(printable(text.replace("\r", "")), end="", flush=True)
        self._last = text or self._last

    def close(self) -> bool:
        """Whether anything was written."""
        if self._last and not self._last.endswith("\n"):
            print()
        return bool(self._last)


class _RenderedStream:
    """Redraws only the block being written: a terminal cannot redraw what has scrolled away."""

    def __init__(self) -> None:
        from docshelf.cli.markdown import TerminalMarkdown

        self._markdown = TerminalMarkdown
        self._text = ""
        self._live: Live | None = None

    def write(self, text: str) -> None:
        self._text += text.replace("\r", "")
        if self._live is None:  # not before: progress bars may be on the screen until now
            from rich.console import Console
            from rich.live import Live

            display.stop()
            self._live = Live(
                console=Console(), get_renderable=lambda: self._markdown(self._text), transient=True
            )
            self._live.start()
        *finished, last = markdown_blocks(self._text)
        if finished and not last[0].isspace():  # an indented block belongs to the list item before it
            self._text = last
            self._live.console.print(self._markdown("".join(finished)), "")

    def close(self) -> bool:
        if self._live:
            text, self._text = self._text, ""
            self._live.stop()
            self._live.console.print(self._markdown(text))
        return self._live is not None
