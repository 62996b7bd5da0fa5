"""Write docs/cli.md from the command line's own definitions. A test fails if it is out of date."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from docshelf.cli.parser import build_parser

PAGE = Path(__file__).parents[1] / "docs/cli.md"
INTRODUCTION = """\
# Command line

Results go to stdout; progress and warnings go to stderr.
`--json` prints the fields of the [Python API](python.md).
The exit status is 0, 1 for a failure, 2 for wrong usage, or 130 after Ctrl-C.
For completion, add `eval "$(docshelf completion bash)"` to your shell's start-up file.

This page is written by `scripts/cli_reference.py`.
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
