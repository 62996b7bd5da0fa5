"""pip's requirements files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docshelf.project.tool_files import read_text

_SHORT = {"-r": "requirement", "-c": "constraint", "-e": "editable", "-i": "index-url", "-f": "find-links"}
_OPTION = re.compile(r"""(?:^|\s)(?:--([\w-]+)|(-[a-z]))(?:[\s=]*(?!-)["']?([^\s"']+))?""")
_NAMES = ("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in")


class RequirementsLine(NamedTuple):
    file: Path
    option: str  # such as index-url; none for a requirement, and "constrained" for one that only narrows
    value: str


def requirements_files(folder: Path) -> list[Path]:
    return sorted({file for pattern in _NAMES for file in folder.glob(pattern)})


def read_requirements(file: Path, root: Path) -> list[RequirementsLine]:
    """Its requirements and options, with those of the files below `root` that it includes."""
    return list(_lines(file, root.resolve(), "", set()))


def _lines(file: Path, root: Path, kind: str, seen: set[Path]) -> Iterator[RequirementsLine]:
    file = Path(os.path.realpath(file))
    if file in seen or not file.is_relative_to(root):
        return
    seen.add(file)
    for line in read_text(file).replace("\\\n", "").replace("\0", "").splitlines():
        line = re.split(r"(?:^|\s)#", line)[0].strip()
        if line and not line.startswith("-"):
            yield RequirementsLine(file, kind, re.split(r"\s--", line)[0].strip())
            continue
        for long, short, value in _OPTION.findall(line):
            option = long or _SHORT.get(short, short)
            if option in ("requirement", "constraint"):
                included = kind if option == "requirement" else "constrained"
                yield from _lines(file.parent / value, root, included, seen)
            else:
                yield RequirementsLine(file, option, value)


def requirement_name(requirement: str) -> str:
    """The name that a requirement starts with. A path or a URL has none."""
    found = re.match(r"([A-Za-z0-9][\w.-]*)\s*(?:[\[(<>=!~;@]|$)", requirement)
    return found[1] if found else ""
