"""Results go to stdout and notices to stderr, with nothing in them that a terminal would obey."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict

from docshelf.cli.progress import display
from docshelf.text import printable


def emit(text: str) -> None:
    display.stop()
    print(printable(text), end="" if text.endswith("\n") else "\n")


def emit_json(value: object) -> None:
    display.stop()
    print(json.dumps(value, default=asdict, indent=2 if sys.stdout.isatty() else None))


def warn(text: str) -> None:
    display.stop()
    print(printable(text), file=sys.stderr)


def styled(text: str, style: str) -> str:
    """The text made printable, in bold or dim on a terminal. Write the result with `print`."""
    if not sys.stdout.isatty():
        return printable(text)
    from rich.style import Style

    return Style.parse(style).render(printable(text))


def table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> str:
    """Aligned columns. `right` names those that hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(widths[n]) if n in right else cell.ljust(widths[n]) for n, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )
