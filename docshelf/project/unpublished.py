"""The names that a project takes from a path, a workspace, a repository or a URL.

A registry is never asked for one: the name may be a secret, and a package of that name a stranger's.
"""

import os
import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from docshelf.advice import Advice, Do
from docshelf.errors import SourceError
from docshelf.project.declared import poetry_development_tables
from docshelf.project.environment import find_environment, node_package, python_package
from docshelf.project.node_locks import is_registry_range, locked_node_package
from docshelf.project.python_locks import locked_python_package
from docshelf.project.requirements_files import read_requirements, requirement_name, requirements_files
from docshelf.project.tool_files import listed, read_json, read_text, read_toml, table
from docshelf.project.workspaces import declared_range, node_members, uv_members, wanted_range
from docshelf.specs import Spec, is_archive, python_name

_SOURCE_KEYS = {"path", "git", "url", "file", "workspace"}


class _Declaration(NamedTuple):
    file: Path  # that says so
    folder: Path | None = None  # that holds the package
    alias_of: str = ""


def _adding(source: str) -> Advice:
    return Advice(Do.ADD_SOURCE, f"Run `docshelf add {shlex.quote(source)}`.", source=source)


class Unpublished:
    def __init__(self, folders: list[Path]) -> None:
        """`folders` are the project's, the nearest first."""
        self._folders = folders
        self._start = next(iter(folders), None)

    def __contains__(self, spec: Spec) -> bool:
        return self._declaration(spec) is not None

    def refuse(self, spec: Spec) -> None:
        if not (declaration := self._declaration(spec)):
            return
        name, installed = spec.target, f"installed:{spec.target}"
        if python_package(name, find_environment(self._start)) or node_package(name, self._start):
            advice = _adding(installed)
        elif declaration.alias_of:
            advice = _adding(declaration.alias_of)
        elif declaration.folder and any(declaration.folder.glob("README*")):
            advice = _adding(os.path.normpath(declaration.folder))
        else:
            advice = Advice(
                Do.INSTALL_AND_ADD, f"Install it and run `docshelf add {installed}`.", source=installed
            )
        raise SourceError(
            f"This project does not take {name} from a registry (see {declaration.file}), so none was asked.",
            advice,
            "To get a published package of that name, add it from outside the project.",
        )

    def _declaration(self, spec: Spec) -> _Declaration | None:
        return next(self._node(spec.target) if spec.kind == "npm" else self._python(spec.target), None)

    def _node(self, name: str) -> Iterator[_Declaration]:
        roots = (f for f in self._folders if self._node_members[f] or (f / "pnpm-workspace.yaml").exists())
        root = next(roots, None)
        for folder, package in self._node_packages.items():
            if (declared := declared_range(name, package)) is None:
                continue
            wanted, is_around = wanted_range(name, declared, root or folder), folder in self._folders
            if not is_registry_range(name, wanted) and (is_around or not wanted.startswith("npm:")):
                alias = wanted if re.fullmatch(r"npm:[\w@/.^~+-]+", wanted) else ""
                path = re.sub(r"^(file|link|portal):", "", wanted)
                yield _Declaration(folder / "package.json", self._member(name) or folder / path, alias)
            if is_around:  # the nearest package has spoken, whatever the others take
                break
        for folder in self._folders:
            if locked := locked_node_package(name, folder, self._start):
                if not locked.from_registry:
                    yield _Declaration(folder, self._member(name))
                return
        if member := self._member(name):
            yield _Declaration(member / "package.json", member)
        for folder, package in self._node_packages.items():
            if package.get("name") == name and package.get("private") and not declared_range(name, package):
                yield _Declaration(folder / "package.json", folder)

    def _member(self, name: str) -> Path | None:
        members = (member for members in self._node_members.values() for member in members)
        return next((each for each in members if self._node_packages[each].get("name") == name), None)

    @cached_property
    def _node_members(self) -> dict[Path, list[Path]]:
        return {folder: node_members(folder) for folder in self._folders}

    @cached_property
    def _node_packages(self) -> dict[Path, dict[str, Any]]:
        folders = [*self._folders, *(each for members in self._node_members.values() for each in members)]
        return {folder: read_json(folder / "package.json") for folder in folders}

    def _python(self, name: str) -> Iterator[_Declaration]:
        if name in self._python_declared:
            yield self._python_declared[name]
        if name in map(_python_project_name, self._folders):
            return  # A project is installed from its own folder, and may be published all the same.
        for folder in self._folders:
            if (locked := locked_python_package(name, folder, self._start)) and not locked.from_registry:
                yield _Declaration(folder)
        environment = find_environment(self._start)
        # Only the project's own: conda's packages all claim to be from a path.
        is_own = environment and environment.parent in self._folders and (environment / "pyvenv.cfg").exists()
        if (
            is_own
            and (found := python_package(name, environment))
            and read_text(found[0] / "direct_url.json")
        ):
            yield _Declaration(found[0] / "direct_url.json")

    @cached_property
    def _python_declared(self) -> dict[str, _Declaration]:
        members = [member for folder in self._folders for member in uv_members(folder)]
        found = [
            (_python_project_name(each), _Declaration(each / "pyproject.toml", each)) for each in members
        ]
        for folder in dict.fromkeys([*self._folders, *members]):
            found += _in_pyproject(folder / "pyproject.toml")
            found += _in_tables(folder / "Pipfile", list(read_toml(folder / "Pipfile").values()))
            for file in requirements_files(folder):
                lines = read_requirements(file, self._folders[-1])
                wanted = (line for line in lines if line.option in ("", "editable", "constrained"))
                found += [each for line in wanted for each in _in_requirement(line.file, folder, line.value)]
        return {python_name(name): declaration for name, declaration in reversed(found)}


def _python_project_name(folder: Path) -> str:
    project = read_toml(folder / "pyproject.toml")
    name = table(project, "project").get("name") or table(project, "tool", "poetry").get("name")
    setup = read_text(folder / "setup.cfg") + "\n" + read_text(folder / "setup.py")
    in_setup = re.search(r"""(?m)^name *= *([\w.-]+)$|\bname *= *["']([\w.-]+)["']""", setup)
    return python_name(str(name or (in_setup and (in_setup[1] or in_setup[2])) or ""))


def _in_pyproject(file: Path) -> Iterator[tuple[str, _Declaration]]:
    document = read_toml(file)
    project, uv, poetry = (
        table(document, "project"),
        table(document, "tool", "uv"),
        table(document, "tool", "poetry"),
    )
    if any(str(each).startswith("Private ::") for each in listed((poetry | project).get("classifiers"))):
        yield _python_project_name(file.parent), _Declaration(file, file.parent)
    yield from _in_tables(file, [table(uv, "sources"), *poetry_dependency_tables(poetry)])
    for group in (
        project.get("dependencies"),
        *table(project, "optional-dependencies").values(),
        *table(document, "dependency-groups").values(),
        *table(document, "tool", "pdm", "dev-dependencies").values(),
        uv.get("dev-dependencies"),
        uv.get("override-dependencies"),
    ):
        for requirement in listed(group):
            yield from _in_requirement(file, file.parent, str(requirement).removeprefix("-e").strip())


def poetry_dependency_tables(poetry: dict[str, Any]) -> list[dict[str, Any]]:
    return [table(poetry, "dependencies"), *poetry_development_tables(poetry)]


def _in_tables(file: Path, tables: list[Any]) -> Iterator[tuple[str, _Declaration]]:
    for name, sources in (item for each in tables for item in table(each).items()):
        for source in map(table, listed(sources)):
            if any(map(source.get, _SOURCE_KEYS)):
                yield (
                    name,
                    _Declaration(file, file.parent / str(source["path"]) if "path" in source else None),
                )


def _in_requirement(file: Path, base: Path, requirement: str) -> Iterator[tuple[str, _Declaration]]:
    name = requirement_name(requirement)
    if name and not is_archive(name):
        if "@" in requirement.partition(";")[0]:
            yield name, _Declaration(file)
        return
    address = re.split(r"[\[;]", requirement)[0].strip()
    if egg := re.search(r"[#&]egg=([\w.-]+)", address):
        yield egg[1], _Declaration(file)
    elif is_archive(last := re.split(r"[/\\]", re.split(r"[#?]", address)[0].rstrip("/"))[-1]):
        yield re.split(r"-\d", last)[0], _Declaration(file)
    elif re.match(r"(git|hg|svn|bzr)\+", address):  # a repository is mostly named after its package
        yield last.partition("@")[0].removesuffix(".git"), _Declaration(file)
    else:
        folder = Path(os.path.normpath(base / re.sub(r"^file:(///\$\{PROJECT_ROOT\}/|//)?", "", address)))
        if folder != base:
            yield _python_project_name(folder), _Declaration(file, folder)
