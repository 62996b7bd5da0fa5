"""The version of a package that the lock files in a folder give."""

from collections.abc import Iterator
from pathlib import Path

from docshelf.project.tool_files import parse_toml, read_json, read_text
from docshelf.specs import python_name

_TOML_LOCKS = {
    "uv.lock": "package",
    "poetry.lock": "package",
    "pdm.lock": "package",
    "pylock.toml": "packages",
}
# Every file of a folder that an answer may depend on.
LOCK_FILES = (
    *_TOML_LOCKS,
    *("Pipfile.lock", ".python-version", ".venv/pyvenv.cfg"),
    *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "package.json"),
)
_NAME_WITHIN = 300  # characters from the start of a package's table


def locked_python_version(name: str, folder: Path) -> str | None:
    """`name` is normalised."""
    for file, key in _TOML_LOCKS.items():
        # A search asks for this, and parsing all of a large file would take longer than the search.
        for table in read_text(folder / file).split(f"[[{key}]]\n")[1:]:
            if name in python_name(table[:_NAME_WITHIN]):
                package = parse_toml(table, folder / file)
                if python_name(str(package.get("name"))) == name and "version" in package:
                    return str(package["version"])
    for package, entry in read_json(folder / "Pipfile.lock").get("default", {}).items():
        if python_name(package) == name and "version" in entry:
            return str(entry["version"]).lstrip("=")
    return None


def locked_node_version(name: str, folder: Path) -> str | None:
    versions = (version for locks in (_npm, _pnpm, _yarn) for version in locks(name, folder))
    return next((version for version in versions if version[:1].isdecimal()), None)


def _npm(name: str, folder: Path) -> Iterator[str]:
    packages = read_json(folder / "package-lock.json").get("packages", {})
    yield str(packages.get(f"node_modules/{name}", {}).get("version"))


def _pnpm(name: str, folder: Path) -> Iterator[str]:
    # The projects' own dependencies come first. The rest is most of the file.
    if name not in (head := read_text(folder / "pnpm-lock.yaml").partition("\npackages:")[0]):
        return
    import yaml

    try:
        lock = yaml.load(head, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return
    for project in lock.get("importers", {".": lock}).values():
        for group in ("dependencies", "devDependencies", "optionalDependencies"):
            if isinstance(entry := project.get(group, {}).get(name), dict):
                yield entry.get("version", "").partition("(")[0]  # its peers' versions follow in brackets


def _yarn(name: str, folder: Path) -> Iterator[str]:
    """Yarn 1's format is not YAML, but has the same lines as the later one."""
    for entry in read_text(folder / "yarn.lock").split("\n\n"):
        wanted, *fields = entry.strip().split("\n")
        if wanted.lstrip('"').startswith(f"{name}@"):
            pairs = (line.replace(":", " ", 1).split() for line in fields)
            yield from (pair[-1].strip('"') for pair in pairs if pair[:1] == ["version"])
