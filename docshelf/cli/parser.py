"""The commands and their options. Each names its handler, which is imported only if it runs."""

import argparse
from pathlib import Path
from typing import Any, NoReturn, get_args

from docshelf import __version__
from docshelf.settings import DEFAULT_BUDGET
from docshelf.store.locations import without_passwords
from docshelf.types import WHOLE_SHELF, ContextFormat, Mode

_SOURCES = (
    "a file, folder or archive; a URL; pypi:NAME[==VERSION]; npm:NAME[@VERSION]; "
    "github:OWNER/REPO[@REF]; git:URL[@REF]; installed:NAME"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="docshelf",
        description="Answer questions about a library from its own documentation.",
        epilog='Try: docshelf ask -l pypi:click "How do I prompt for a password?"',
    )
    parser.add_argument("--version", action="version", version=f"docshelf {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _shelf_commands(commands)
    _reading_commands(commands)
    _asking_commands(commands)
    _picking_commands(commands)
    _mcp_command(commands)
    _serve_command(commands)
    _command(commands, "skill", "skill:run", "print a SKILL.md that teaches agents this command", json=False)
    completion = _command(
        commands, "completion", "libraries:completion", "print a shell completion script", json=False
    )
    completion.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"), help="your shell")
    return parser


def _shelf_commands(commands: Any) -> None:
    add = _command(commands, "add", "libraries:add", "fetch a library's docs and index them")
    add.add_argument("source", metavar="SOURCE", help=_SOURCES)
    add.add_argument("--name", help="what to call the library (default: taken from the source)")
    add.add_argument("--no-embed", action="store_true", help="stop once it is searchable by keyword")
    add.add_argument(
        "--no-follow",
        action="store_false",
        dest="follow",
        default=None,
        help="stay with the registry if a package has no docs",
    )
    add.add_argument(
        "--follow",
        action="store_true",
        default=None,
        help="undo an earlier --no-follow, or overrule DOCSHELF_FOLLOW=0",
    )
    add.add_argument(
        "--include", metavar="GLOB", action="append", help="take these files (repeatable; '' clears)"
    )
    add.add_argument(
        "--exclude", metavar="GLOB", action="append", help="leave these out (repeatable; '' clears)"
    )
    add.add_argument(
        "--embedder", metavar="MODEL", help="embed with this sentence-transformers model ('' clears)"
    )

    embed = _command(commands, "embed", "libraries:embed", "finish embedding, without fetching any document")
    embed.add_argument("library", metavar="LIBRARY", nargs="?", help="default: all")

    _command(commands, "list", "libraries:list_libraries", "list the libraries on the shelf")

    refresh = _command(commands, "refresh", "libraries:refresh", "fetch what has changed")
    refresh.add_argument("library", metavar="LIBRARY", nargs="?", help="default: all")

    remove = _command(commands, "remove", "libraries:remove", "take a library off the shelf")
    remove.add_argument("library", metavar="LIBRARY", help="a name, or NAME@VERSION")

    sync = _command(commands, "sync", "libraries:sync", "put the libraries of docshelf.toml on the shelf")
    sync.add_argument(
        "-y",
        "--yes",
        action="store_true",
        help="with no docshelf.toml, write one from the project's dependencies",
    )
    sync.add_argument(
        "--update",
        action="store_true",
        help="first write the project's versions and new dependencies into it",
    )
    sync.add_argument("--prune", action="store_true", help="also remove every library that it does not list")
    sync.add_argument("--no-embed", action="store_true", help="stop once they are searchable by keyword")
    for command in (add, refresh, sync):
        command.add_argument(
            "--force", action="store_true", help="accept a change that looks like an outage, and lose pages"
        )

    copy = _command(commands, "copy", "libraries:copy", "copy built libraries from one shelf to another")
    copy.add_argument("libraries", metavar="LIBRARY", nargs="+", help="a name, NAME@VERSION, or '*' for all")
    for option, name in (("--from", "source"), ("--to", "target")):
        copy.add_argument(
            option, metavar="SHELF", dest=name, help="a folder, or a postgresql:// URL (default: your shelf)"
        )

    _command(commands, "check", "libraries:check", "verify the shelf and rebuild damaged indexes")


def _reading_commands(commands: Any) -> None:
    toc = _command(commands, "toc", "reading:toc", "show a library's sections, with refs and token counts")
    toc.add_argument(
        "library", metavar="LIBRARY[/PATH]", help="a name or a source, and perhaps a folder or page of it"
    )
    toc.add_argument(
        "--depth",
        metavar="N",
        type=_whole,
        help="levels of headings; 0 for pages (default: all, or an overview if that is long and not --json)",
    )

    show = _command(commands, "show", "reading:show", "print sections")
    show.add_argument("refs", metavar="REF", nargs="+", help="a ref, a heading, or the end of a heading path")
    _library_option(show)

    search = _command(commands, "search", "reading:search", "find the passages that answer a question")
    search.add_argument("question", metavar="QUESTION", help="any text")
    _also_option(search)
    _scope_options(search)
    search.add_argument(
        "--limit", metavar="N", type=_positive, default=10, help="hits (default: %(default)s)"
    )
    search.add_argument("--mode", choices=get_args(Mode), default="hybrid", help="default: %(default)s")

    context = _command(commands, "context", "reading:context", "print the picks, then what search finds")
    context.add_argument("question", metavar="QUESTION", nargs="?", help="leave it out for the picks alone")
    _also_option(context)
    _context_options(context)
    context.add_argument(
        "--format", choices=get_args(ContextFormat), default="markdown", help="default: %(default)s"
    )

    changes = _command(commands, "changes", "changes:run", "tell what changed between two versions")
    changes.add_argument("library", metavar="LIBRARY", help="a name, pypi:NAME or npm:NAME")
    changes.add_argument("since", metavar="FROM", help="the version that you have")
    changes.add_argument("until", metavar="TO", nargs="?", help="default: the newest")
    changes.add_argument("--used", action="store_true", help="keep to the names that this project uses")
    _budget_option(changes)


def _asking_commands(commands: Any) -> None:
    ask = _command(commands, "ask", "ask:run", "answer a question, with citations")
    ask.add_argument("question", metavar="QUESTION", help="any text")
    _also_option(ask)
    _context_options(ask)
    ask.add_argument(
        "--explore", action="store_true", help="let the model search and read until it can answer"
    )
    ask.add_argument("--show-prompt", action="store_true", help="print the prompt, and send nothing")

    chat = _command(commands, "chat", "chat:run", "talk about the docs")
    _context_options(chat)
    chat.set_defaults(budget=None)  # a resumed chat has its own
    chat.add_argument(
        "--resume", metavar="ID", nargs="?", const="", help="go on with a saved chat (default: the latest)"
    )
    chat.add_argument("--list", action="store_true", help="list the saved chats")


def _picking_commands(commands: Any) -> None:
    picks = _command(commands, "picks", "picks:list_picks", "keep named sets of sections", json=False)
    actions = picks.add_subparsers(title="actions", metavar="ACTION", required=True)
    save = _command(actions, "save", "picks:save", "save sections as @NAME")
    save.add_argument("name", metavar="NAME", help="the set's name")
    save.add_argument("refs", metavar="REF", nargs="+", help="a ref, a heading, or @NAME")
    save.add_argument("--question", metavar="Q", help="the question that they answer, for `docshelf eval`")
    save.add_argument("--project", action="store_true", help="keep them in docshelf.toml, for the team")
    _library_option(save)
    _command(actions, "list", "picks:list_picks", "list the saved sets, and what has moved or gone")
    _command(actions, "remove", "picks:remove", "forget a saved set").add_argument(
        "name", metavar="NAME", help="the set's name"
    )

    compare = _command(commands, "compare", "evaluation:compare", "set picks and search side by side")
    compare.add_argument("question", metavar="QUESTION", help="any text")
    _also_option(compare)
    _context_options(compare)
    compare.add_argument("--no-answers", action="store_true", help="compare the contexts only")

    evaluate = _command(
        commands, "eval", "evaluation:evaluate", "score search on questions with known answers"
    )
    evaluate.add_argument(
        "questions",
        metavar="QUESTIONS.jsonl",
        nargs="?",
        help="default: the saved picks that have a question",
    )
    _library_option(evaluate)
    evaluate.add_argument(
        "--budget",
        metavar="TOKENS",
        type=_positive,
        default=DEFAULT_BUDGET,
        help="where misses and --min-recall are judged (default: %(default)s)",
    )
    evaluate.add_argument(
        "--min-recall", metavar="SHARE", type=float, default=0.0, help="fail below this recall, from 0 to 1"
    )
    for command in (compare, evaluate):
        command.add_argument("--html", metavar="FILE", type=Path, help="also write a report")


def _mcp_command(commands: Any) -> None:
    mcp = _command(commands, "mcp", "mcp:run", "serve the shelf to coding agents", json=False)
    mcp.add_argument(
        "--port",
        metavar="N",
        type=_port,
        help="serve streamable HTTP, not stdio (0: any free port)",
    )
    _server_options(mcp)


def _serve_command(commands: Any) -> None:
    serve = _command(
        commands, "serve", "serve:run", "serve the web page and MCP, to you or to a team", json=False
    )
    serve.add_argument(
        "--port", metavar="N", type=_port, help="default: 4417 or, if taken and with no --host, a free one"
    )
    _server_options(serve)
    _model_option(serve)


def _server_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--host",
        help="serve a team on this address: 0.0.0.0 with DOCSHELF_TOKEN, or 127.0.0.1 behind a proxy",
    )
    command.add_argument("--read-only", action="store_true", help="let clients change nothing")


def _command(
    commands: Any, name: str, handler: str, summary: str, *, json: bool = True
) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )
    command.set_defaults(handler=handler, usage_error=command.error)
    if json:
        command.add_argument("--json", action="store_true", help="print the result as JSON")
    return command


def _library_option(command: Any, default: str = "all") -> None:
    command.add_argument(
        "-l",
        "--library",
        action="append",
        help=f"a name, or a source to add on first use (repeatable; default: {default})",
    )


def _also_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--also",
        metavar="TEXT",
        action="append",
        default=[],
        help="the question in the words that the docs probably use (repeatable)",
    )


def _scope_options(command: argparse.ArgumentParser) -> None:
    either = command.add_mutually_exclusive_group()
    _library_option(either, "those that the question names, else the project's, else all")
    either.add_argument(
        "--all", action="store_const", dest="library", const=[WHOLE_SHELF], help="search the whole shelf"
    )


def _context_options(command: argparse.ArgumentParser) -> None:
    _scope_options(command)
    command.add_argument(
        "--pick",
        metavar="REF",
        action="append",
        default=[],
        help="put this section first, whole; @NAME is a saved set (repeatable)",
    )
    command.add_argument(
        "--suggest", action="store_true", help="let the model pick from the table of contents"
    )
    _budget_option(command)
    _model_option(command)


def _budget_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--budget",
        metavar="TOKENS",
        type=_positive,
        default=DEFAULT_BUDGET,
        help=f"default: {DEFAULT_BUDGET}",
    )


def _model_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--model",
        metavar="SPEC",
        help="anthropic:ID, bedrock:ID, vertex:ID, openai:ID or ollama:ID (default: DOCSHELF_MODEL)",
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
