"""How docshelf.toml differs from what the project depends on and has installed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docshelf.project.declared import declared_families
from docshelf.project.environment import project_folders
from docshelf.project.lock_files import locked_node_version, locked_python_version
from docshelf.project.manifest_entries import direct_dependencies, listed_libraries
from docshelf.project.tool_files import read_toml, table
from docshelf.project.version_ranges import allows
from docshelf.project.versions import node_version, python_version
from docshelf.project.workspaces import node_members, uv_members
from docshelf.specs import Spec, package_name, parse_spec, python_name
from docshelf.types import Drift


def find_drift(manifest: Path) -> list[Drift]:
    root = manifest.parent.resolve()
    listed = {each.name: parse_spec(each.source) for each in listed_libraries(manifest)}
    packages = {name: spec for name, spec in listed.items() if spec.kind in ("pypi", "npm")}
    return [*_other_versions(packages, root), *_unlisted(listed, root), *_unused(packages, root)]


def _other_versions(packages: dict[str, Spec], root: Path) -> Iterator[Drift]:
    """A second version that is listed beside the project's is there on purpose."""
    for family in dict.fromkeys(spec.family for spec in packages.values()):
        entries = {name: spec for name, spec in packages.items() if spec.family == family}
        name = min(entries, key=lambda each: each.lower() != package_name(entries[each].target))
        spec = entries[name]
        had = (python_version if spec.kind == "pypi" else node_version)(spec.target, root)
        if had and not any(_covers(each, had) for each in entries.values()):
            # No registry has a build such as 2.1+cpu, whose docs are those of 2.1.
            yield Drift("version", name, str(spec), str(replace(spec, version=had.partition("+")[0])))


def _covers(spec: Spec, had: str) -> bool:
    if spec.kind == "npm" and re.fullmatch(r"\d+(\.\d+)?", spec.version):
        return allows(f"{spec.version}.x", had)
    if re.match(r"[\d.]+-", spec.version) or (re.match(r"\d+\.\d+\.\d+$", spec.version) and "-" in had):
        return spec.version == had  # a pre-release of npm's
    return allows(spec.version, had)


def _unlisted(listed: dict[str, Spec], root: Path) -> Iterator[Drift]:
    """A dependency's docs may be listed under its name from any source, such as its site."""
    families = {spec.family for spec in listed.values()}
    installed = {python_name(spec.target) for spec in listed.values() if spec.kind == "installed"}
    names = {python_name(name): spec for name, spec in listed.items()}
    for entry in direct_dependencies(root):
        spec, namesake = parse_spec(entry.source), names.get(python_name(entry.name))
        if spec.family in families or python_name(spec.target) in installed:
            continue
        if not namesake:
            yield Drift("unlisted", entry.name, "", entry.source)
        elif namesake.kind in ("pypi", "npm") and (name := f"{entry.name}-{spec.kind}") not in names:
            yield Drift("unlisted", name, "", entry.source)


def _unused(packages: dict[str, Spec], root: Path) -> Iterator[Drift]:
    """One that is locked is still in use, through another package."""
    folders = list(project_folders(root))
    members = [each for folder in folders for each in (*node_members(folder), *uv_members(folder))]
    declared = set().union(*map(declared_families, [*folders, *members]))
    kinds = _kinds_declared(declared, root)
    for name, spec in packages.items():
        locked = locked_python_version if spec.kind == "pypi" else locked_node_version
        is_undeclared = spec.kind in kinds and spec.family not in declared
        if is_undeclared and not any(locked(spec.target, folder, root) for folder in folders):
            yield Drift("unused", name, str(spec), "")


def _kinds_declared(families: set[str], root: Path) -> Sequence[str]:
    """Of a project that declares its dependencies elsewhere, as in setup.py, nothing can be said."""
    kinds = [family.partition(":")[0] for family in families]
    kinds += ["pypi"] * (table(read_toml(root / "pyproject.toml"), "project").get("dependencies") == [])
    return kinds + ["npm"] * (root / "package.json").is_file()
