"""What a project's own files say it depends on."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docshelf.project.tool_files import read_json, read_text, read_toml
from docshelf.specs import python_name

_REQUIREMENT_FILES = ("requirements.in", "requirements.txt", "requirements/base.txt")
_NOT_FROM_REGISTRY = re.compile(r"[:/]")  # workspace:, file:, git URLs, OWNER/REPO and aliases


def python_dependencies(root: Path) -> dict[str, str]:
    """The names of the direct dependencies, each with the version that pins it, if one does."""
    project = read_toml(root / "pyproject.toml")
    lines = project.get("project", {}).get("dependencies", [])
    poetry = project.get("tool", {}).get("poetry", {}).get("dependencies", {})
    lines = lines or [name for name in poetry if name != "python"]
    for name in _REQUIREMENT_FILES:
        lines = lines or list(_requirements(root / name, root, set()))
    sources = poetry | project.get("tool", {}).get("uv", {}).get("sources", {})
    elsewhere = {
        python_name(name)
        for name, source in sources.items()
        if isinstance(source, dict) and source.keys() & {"path", "git", "url", "workspace"}
    }
    # The registry's package of such a name may be a stranger's.
    return {name: pin for name, pin in _named(lines) if name not in elsewhere}


def python_pins(root: Path) -> dict[str, str]:
    declared = read_toml(root / "pyproject.toml").get("project", {}).get("dependencies", [])
    lines = [*declared, *_requirements(root / "requirements.txt", root, set())]
    return {name: pin for name, pin in _named(line for line in lines if "==" in line) if pin}


def _named(requirements: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each registry package's name, with its version if it is pinned."""
    for line in requirements:
        from packaging.requirements import InvalidRequirement, Requirement

        with suppress(InvalidRequirement):  # a path or URL, which names no package
            if not (requirement := Requirement(line)).url:
                pins = [part.version for part in requirement.specifier if part.operator in ("==", "===")]
                yield python_name(requirement.name), next((pin for pin in pins if "*" not in pin), "")


def node_dependencies(root: Path) -> list[str]:
    listed = read_json(root / "package.json").get("dependencies") or {}
    return [
        name
        for name, wanted in listed.items()
        if not _NOT_FROM_REGISTRY.search(str(wanted).replace("catalog:", ""))
    ]


def _requirements(file: Path, root: Path, seen: set[Path]) -> Iterator[str]:
    file = file.resolve()
    if file in seen or not file.is_relative_to(root.resolve()):
        return
    seen.add(file)
    for line in read_text(file).replace("\\\n", " ").splitlines():
        line = re.split(r"(?:^|\s)#|\s--", line)[0].strip()
        if included := re.match(r"(?:-r|--requirement)[\s=]*(.+)", line):
            yield from _requirements(file.parent / included[1], root, seen)
        elif line and not line.startswith("-"):
            yield line
