"""Write docs/cli.md from the command line's own definitions. A test fails if it is out of date."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from docshelf.cli.parser import build_parser

PAGE = Path(__file__).parents[1] / "docs/cli.md"
INTRODUCTION = """\
# Command line

This page lists every command and option.
If you are new to docshelf, start with the [quickstart](quickstart.md).

Results go to stdout, and progress and notices go to stderr. `--json` prints the same fields as the
[Python API](python.md#results).
The exit status is 0 for success, 1 for a failure, 2 for wrong usage, and 130 after Ctrl-C.

<!-- Written by scripts/cli_reference.py. Change the parser, and run that again. -->
"""


def commands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    if not groups:
        yield parser
    for group in groups:
        for command in group.choices.values():
            yield from commands(command)


def row(action: argparse.Action) -> str:
    choices = action.choices and "\\|".join(action.choices)
    value = "" if action.nargs == 0 else choices or action.metavar or action.dest.upper()
    value = {"?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}.get(action.nargs, value)
    name = " ".join(filter(None, [", ".join(action.option_strings), value]))
    return f"| `{name}` | {(action.help or '') % vars(action)} |"


def page() -> str:
    parts = [INTRODUCTION]
    for command in commands(build_parser()):
        rows = [row(action) for action in command._actions if action.dest != "help"]
        parts.append(
            "\n".join(
                [
                    f"## {command.prog}\n\n{command.description}\n",
                    "| Argument | Meaning |",
                    "|---|---|",
                    *rows,
                    "",
                ]
            )
        )
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
