"""Asking npm. It runs outside the project, which may be a stranger's and may demand another tool."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from docshelf.errors import SourceError
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.packages.logins import host_of
from docshelf.ingest.packages.npm_registry import NpmRegistry
from docshelf.ingest.packages.npm_settings import user_npmrc_path
from docshelf.settings import FETCH_TIME, offline, while_offline
from docshelf.specs import Spec

_COMMAND_TIME = 10  # times the limit for one answer: npm makes several requests, and one is the download


class UnknownPackage(SourceError):
    """The registry answered, and has no such name or version."""


def run_npm(spec: Spec, registry: NpmRegistry, *arguments: str) -> Any:
    try:
        done = _run(spec, registry, *arguments)
        result = json.loads(done.stdout or "[]")
    except ValueError as error:
        raise _not_run(spec) from error
    if not done.returncode:
        return result
    # Only the code is passed on: npm's own words may quote a registry's address with its login.
    code = result.get("error", {}).get("code") if isinstance(result, dict) else None
    if code in ("E404", "ETARGET"):
        raise unknown_package(spec, registry)
    advice = "Check your login for it." if code in ("E401", "E403") else "Check your connection and .npmrc."
    raise SourceError(
        f"npm could not fetch {spec} from {_label(registry)} ({code or 'no reason given'}). "
        + next(iter(registry.withheld), advice)
    )


def download(spec: Spec, registry: NpmRegistry, version: str) -> Archive:
    with TemporaryDirectory() as folder:
        run_npm(spec, registry, "pack", f"{spec.target}@{version}", f"--pack-destination={folder}")
        if not (file := next(Path(folder).iterdir(), None)):
            raise unknown_package(spec, registry)
        return Archive(file.open("rb"), file.name)


def default_registry(spec: Spec) -> str:
    return _run(spec, NpmRegistry(), "config", "get", "registry").stdout.decode(errors="replace").strip()


def unknown_package(spec: Spec, registry: NpmRegistry) -> SourceError:
    # Registries answer 404 for a private package when there is no login.
    advice = " ".join(["Check the name and version.", *registry.withheld[:1]])
    return UnknownPackage(
        f"{_label(registry).capitalize()} has no {str(spec).removeprefix('npm:')}. {advice}"
    )


def _label(registry: NpmRegistry) -> str:
    return f"the registry at {host_of(registry.url)}" if registry.url else "the npm registry"


def _run(spec: Spec, registry: NpmRegistry, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    if offline():
        raise SourceError(while_offline(spec))
    # On Windows the search starts in the working folder, whose files are not to be run.
    program = shutil.which("npm")
    if not program or not Path(program).is_absolute():
        raise SourceError(
            f"{spec} is not in node_modules, and npm is not on PATH. Install Node.js, or the package."
        )
    flags = ["--json", "--ignore-scripts", "--workspaces=false", "--no-update-notifier", "--fetch-retries=0"]
    flags += [f"--fetch-timeout={FETCH_TIME.value * 1000}", f"--userconfig={user_npmrc_path()}"]
    # A variable would override the file. Logins stay off the command line, which other users can read.
    overridden = {f"npm_config_{key}".lower() for key in registry.npmrc}
    variables = {name: value for name, value in os.environ.items() if name.lower() not in overridden}
    npmrc = "".join(f"{json.dumps(key)}={json.dumps(value)}\n" for key, value in registry.npmrc.items())
    try:
        with TemporaryDirectory() as folder:
            Path(folder, "package.json").write_text("{}")  # or npm would look for a project above
            Path(folder, ".npmrc").write_text(npmrc)
            return subprocess.run(
                [program, *arguments, *flags],
                cwd=folder,
                env=variables,
                capture_output=True,
                stdin=subprocess.DEVNULL,
                timeout=FETCH_TIME.value * _COMMAND_TIME,
            )
    except subprocess.TimeoutExpired as error:
        raise FETCH_TIME.exceeded(f"The wait for npm to fetch {spec}") from error
    except OSError as error:
        raise _not_run(spec) from error


def _not_run(spec: Spec) -> SourceError:
    return SourceError(
        f"npm could not be run for {spec}. Check that `npm --version` works outside the project."
    )
