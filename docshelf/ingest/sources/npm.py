"""npm:NAME[@VERSION], from the project's node_modules or through the npm command."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from docshelf.errors import SourceError
from docshelf.ingest.environment import NodePackage, node_package, parse_json
from docshelf.ingest.source import Source
from docshelf.ingest.sources.archive import Archive
from docshelf.ingest.sources.documents import Item, Tree, keep_all, same_release
from docshelf.ingest.sources.folder import Folder
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.package import Package, package_pages
from docshelf.ingest.sources.specs import Spec, package_name, split_login
from docshelf.settings import FETCH_TIME, offline

_COMMAND_TIME = 10  # times the limit for one answer: npm makes several requests, and one is the download
_EXACT = re.compile(r"\d+\.\d+\.\d+([-+][\w.+-]+)?", re.A)


def open_source(spec: Spec, job: Job) -> Source:
    installed = node_package(spec.target)
    if installed and spec.version == installed.version:
        return open_installed(spec, installed, job)
    found = _npm(
        spec, "view", f"{spec.target}@{spec.version or 'latest'}", "name", "version", "dist", "gitHead"
    )
    matches = [match for match in (found if isinstance(found, list) else [found]) if isinstance(match, dict)]
    exact = [match for match in matches if _EXACT.fullmatch(str(match.get("version")))]
    if not exact:
        raise _unknown(spec)
    newest = max(exact, key=lambda match: [int(part) for part in re.findall(r"\d+", match["version"])[:3]])
    version, dist = newest["version"], newest.get("dist", {})
    mark = job.release(dist.get("integrity") or dist.get("shasum", ""))
    tarball = split_login(dist.get("tarball", ""))[0].partition("?")[0]

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if same_release(known, mark):
            yield from keep_all(known)
            return
        with TemporaryDirectory() as folder:
            _npm(spec, "pack", f"{spec.target}@{version}", f"--pack-destination={folder}")
            if not (file := next(Path(folder).iterdir(), None)):
                raise _unknown(spec)
            archive = Archive(file.open("rb"), file.name)
        with archive:
            package = _package(spec, version, archive, mark, tarball)
            yield from package_pages(replace(package, commit=str(newest.get("gitHead") or "")), job, known)

    return job.source(spec, package_name(spec.target), version, pages)


def open_installed(spec: Spec, installed: NodePackage, job: Job) -> Source:
    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        folder = Folder(installed.location, job.selection)
        package = _package(spec, installed.version, folder, "", "")
        return package_pages(replace(package, origin="installed package", link=folder.link), job, known)

    return job.source(spec, package_name(spec.target), installed.version, pages)


def _package(spec: Spec, version: str, tree: Tree, mark: str, tarball: str) -> Package:
    manifest = parse_json(tree.read("package.json") or b"")
    repository = manifest.get("repository")
    place = repository if isinstance(repository, dict) else {"url": repository}
    homepage = str(manifest.get("homepage", ""))
    sites = [homepage] if homepage.startswith("http") else []
    return Package(
        name=spec.target,
        version=version,
        tree=tree,
        origin="npm package",
        release=mark,
        repositories=[_web_address(str(place.get("url") or "")), *sites],
        sites=sites,
        page=next(iter(sites), tarball),
        registry=tarball,
        folder=str(place.get("directory") or "").strip("./"),
    )


def _web_address(repository: str) -> str:
    """package.json allows OWNER/REPO, github:OWNER/REPO and every kind of git URL."""
    address = repository.removeprefix("git+")
    on_github = re.fullmatch(
        r"(?:github:|(?:\w+://)?(?:git@)?github\.com[:/])?([\w.-]+/[\w.-]+)(?:#.*)?", address
    )
    return f"https://github.com/{on_github[1]}" if on_github else address


def _npm(spec: Spec, *arguments: str) -> Any:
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
            raise _unknown(spec)
        raise SourceError(
            f"npm could not fetch {spec} ({code or 'no reason given'}). Check your connection and .npmrc."
        )
    return result


def _unknown(spec: Spec) -> SourceError:
    return SourceError(
        f"The npm registry has no {str(spec).removeprefix('npm:')}. Check the name and version."
    )
