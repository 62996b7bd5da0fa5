"""`docshelf chat`: a prompt for questions and slash commands."""

import codecs
import io
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from docshelf.answers.conversation import Conversation
from docshelf.answers.prompts import toc_line
from docshelf.cli.ask import show_answer
from docshelf.cli.output import emit, emit_json, warn
from docshelf.cli.progress import display
from docshelf.decoding import decode
from docshelf.errors import DocshelfError
from docshelf.shelf import Shelf
from docshelf.text import count_tokens, encodable

COMMANDS = {
    "/toc [TEXT]": "list the sections, or those whose ref or heading holds TEXT",
    "/pick REF": "send a section whole with the next question, and keep it",
    "/drop [REF]": "take a section, or all of them, out of the chat",
    "/context": "list what the model can see of the docs",
    "/usage": "show the tokens used so far",
    "/help": "show this list",
    "/quit": "leave; so does Ctrl-D. Ctrl-C stops only the reply",
}
_NAMES = [usage.split()[0] for usage in COMMANDS]


def run(shelf: Shelf, args: Namespace) -> int:
    if args.list:
        _list(shelf, args.json)
        return 0
    chat = shelf.chat(
        args.library, args.pick, args.budget, args.model, resume=args.resume, suggest=args.suggest
    )
    interactive = sys.stdin.isatty()
    if interactive:
        warn(f"Chatting with {chat.provider.spec}. /help lists the commands; Ctrl-D leaves.")
    if chat.turns:
        warn(f"Resumed chat {chat.id}. Last asked: {' '.join(chat.turns[-1].question.split())[:200]}")
    failed = False
    for line in filter(None, map(str.strip, _typed_lines(chat) if interactive else _piped_lines())):
        if line in ("/quit", "/exit"):
            break
        try:
            failed |= not _respond(chat, _decoded(line), args.json)
        except DocshelfError as error:
            warn(str(error))
            failed = True
        except KeyboardInterrupt:
            if not interactive:
                raise
            warn("Stopped. That question is not part of the chat.")
    if chat.is_saved:
        warn(f"Saved. To carry on: docshelf chat --resume {chat.id}")
    return 1 if failed and not interactive else 0


def _respond(chat: Conversation, line: str, as_json: bool) -> bool:
    name, _, argument = line.partition(" ")
    if not (name.startswith("/") and name[1:].isalpha()):  # a question may start with a path
        return show_answer(partial(chat.ask, line, on_step=warn), as_json).complete
    lines = _command(chat, name.lower(), argument.strip().strip("\"'"))
    emit_json({"command": name, "lines": lines}) if as_json else emit("\n".join(lines))
    return True


def _command(chat: Conversation, name: str, argument: str) -> list[str]:
    match name:
        case "/toc":
            lines = [line for line in map(toc_line, chat.toc()) if argument.casefold() in line.casefold()]
            return lines or ["No section matches."]
        case "/pick" | "/drop":
            if name == "/drop":
                chat.drop(argument or None)
            elif argument:
                chat.pick(argument)
            return [f"Picked: {', '.join(chat.picks) or 'nothing'}"]
        case "/context":
            seen = chat.passages
            lines = [
                f"{p.ref} | {'picked' if p.picked else 'searched'} | {count_tokens(p.text)} tokens"
                for p in seen
            ]
            sent = {passage.ref for passage in seen if passage.picked}
            lines += [
                f"{ref} | picked | goes with the next question" for ref in chat.picks if ref not in sent
            ]
            return lines or ["The model has seen none of the docs yet."]
        case "/usage":
            return [f"Tokens: {chat.usage}"]
        case "/help":
            return [f"{usage:<12} {meaning}" for usage, meaning in COMMANDS.items()]
    raise DocshelfError(f"There is no command {name}. /help lists them.")


def _typed_lines(chat: Conversation) -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.history import InMemoryHistory
    from prompt_toolkit.output import create_output

    session: PromptSession[str] = PromptSession(
        "> ",
        history=InMemoryHistory([turn.question for turn in chat.turns]),
        completer=WordCompleter(_NAMES, sentence=True),
        complete_while_typing=False,
        output=create_output(always_prefer_tty=True),
    )
    while True:
        display.stop()
        try:
            yield session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _piped_lines() -> Iterator[str]:
    """UTF-8 whatever the locale, unless a byte order mark says UTF-16, as from Windows PowerShell's `>`."""
    if isinstance(sys.stdin, io.TextIOWrapper) and isinstance(sys.stdin.buffer, io.BufferedReader):
        if sys.stdin.buffer.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            sys.stdin.reconfigure(encoding="utf-16", errors="replace", newline=None)
        else:
            sys.stdin.reconfigure(encoding="utf-8", errors="surrogateescape", newline=None)
    for line in sys.stdin:
        yield line.lstrip("\ufeff")


def _decoded(line: str) -> str:
    """A line that is not UTF-8 is read as a document in an old code page would be."""
    return line if encodable(line) == line else decode(line.encode(errors="surrogateescape"))


def _list(shelf: Shelf, as_json: bool) -> None:
    saved = shelf.saved_chats.list()
    if as_json:
        emit_json([{"id": id, "title": title, "updated": updated} for id, title, updated in saved])
    elif not saved:
        warn("There is no saved chat. Start one with `docshelf chat`.")
    else:
        for id, title, updated in saved:
            emit(f"{id}  {time.strftime('%Y-%m-%d %H:%M', time.localtime(updated))}  {title}")
