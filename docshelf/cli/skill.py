"""`docshelf skill`: prints the Agent Skill."""

from argparse import Namespace
from pathlib import Path

from docshelf.cli.output import emit
from docshelf.shelf import Shelf

_PACKAGE = Path(__file__).parents[1]
_SKILL = "skills/docshelf/SKILL.md"


def run(shelf: Shelf, args: Namespace) -> int:
    # Skill installers look at the top of a repository. A wheel carries the same file inside the package.
    folder = _PACKAGE if (_PACKAGE / _SKILL).exists() else _PACKAGE.parent
    emit((folder / _SKILL).read_text(encoding="utf-8"))
    return 0
