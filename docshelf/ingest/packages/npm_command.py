"""Asking the npm command, which knows the project's registry settings."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from docshelf.errors import SourceError
from docshelf.settings import FETCH_TIME, offline
from docshelf.specs import Spec

_COMMAND_TIME = 10  # times the limit for one answer: npm makes several requests, and one is the download


def run_npm(spec: Spec, *arguments: str) -> Any:
    """Run npm in the working folder, where it finds the project's registry settings."""
    if offline():
        raise SourceError(f"Cannot fetch {spec} while DOCSHELF_OFFLINE is set. Unset it to go online.")
    # On Windows the search starts in the working folder, whose files are not to be run.
    program = shutil.which("npm")
    if not program or not Path(program).is_absolute():
        raise SourceError(
            f"{spec} is not in node_modules, and npm is not on PATH. Install Node.js, or the package."
        )
    flags = ["--json", "--ignore-scripts", "--workspaces=false", "--no-update-notifier", "--fetch-retries=0"]
    command = [program, *arguments, *flags, f"--fetch-timeout={FETCH_TIME.value * 1000}"]
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, timeout=FETCH_TIME.value * _COMMAND_TIME
        )
        result = json.loads(done.stdout or "[]")
    except subprocess.TimeoutExpired as error:
        raise FETCH_TIME.exceeded(f"The wait for npm to fetch {spec}") from error
    except (OSError, ValueError) as error:
        raise SourceError(
            f"npm could not be run for {spec}. Check that `npm view {spec.target}` works."
        ) from error
    if done.returncode:
        # Only the code is passed on: npm's own words may quote a registry's address with its login.
        code = result.get("error", {}).get("code") if isinstance(result, dict) else None
        if code in ("E404", "ETARGET"):
            raise unknown_package(spec)
        raise SourceError(
            f"npm could not fetch {spec} ({code or 'no reason given'}). Check your connection and .npmrc."
        )
    return result


def unknown_package(spec: Spec) -> SourceError:
    return SourceError(
        f"The npm registry has no {str(spec).removeprefix('npm:')}. Check the name and version."
    )
