"""Getting packages and programs through the registries' ordinary clients, and running them quietly."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from pypi_simple import PyPISimple

_NO_CALLS_HOME = {
    "ASTRO_TELEMETRY_DISABLED": "1",
    "ASTRO_DISABLE_UPDATE_CHECK": "true",
    "NEXT_TELEMETRY_DISABLED": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "DO_NOT_TRACK": "1",
    "CI": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "npm_config_update_notifier": "false",
    "npm_config_audit": "false",
    "npm_config_fund": "false",
    "npm_config_ignore_scripts": "true",
}
_PROGRAMS = ("hugo", "mdbook", "doxygen", "nodejs=24")


class Workshop:
    """One site's folder, with the programs that all sites share first on the PATH."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.source, self.built = folder, folder / "source", folder / "built"
        self.work = folder / "work"  # what is installed or downloaded, apart from the source tree
        self._programs = folder.parent / "_tools"
        self.work.mkdir(parents=True)
        if not self._programs.exists():
            self.run("micromamba", "create", "-qy", "-p", self._programs, "-c", "conda-forge", *_PROGRAMS)

    def run(self, *command: object, cwd: Path | None = None, **variables: str) -> None:
        folders = (self.work / "venv/bin", self.work / "node_modules/.bin", self._programs / "bin")
        path = os.pathsep.join((*map(str, folders), os.environ["PATH"]))
        environment = os.environ | _NO_CALLS_HOME | {"PATH": path} | variables
        subprocess.run(list(map(str, command)), cwd=cwd or self.work, env=environment, stdout=2, check=True)

    def npm_install(self, *packages: str) -> None:
        if not (self.work / "package.json").exists():
            (self.work / "package.json").write_text('{"private": true, "type": "module"}')
        self.run("npm", "install", *packages)

    def pip_install(self, *packages: str) -> None:
        self.run(sys.executable, "-m", "venv", "venv")
        self.run("pip", "install", "-q", *packages)

    def npm_package(self, spec: str) -> Path:
        downloads = self._new_folder()
        self.run("npm", "pack", "--silent", spec, cwd=downloads)
        return _unpack(next(downloads.glob("*.tgz")))

    def sdist(self, name: str, version: str) -> Path:
        with PyPISimple() as index:
            files = index.get_project_page(name).packages
            file = next(each for each in files if (each.package_type, each.version) == ("sdist", version))
            index.download_package(file, archive := self._new_folder() / file.filename)
        return _unpack(archive)

    def debian_source(self, name: str) -> Path:
        """With lists of its own, so that the machine's settings stay as they are."""
        apt = self._programs / "apt"
        options = [f"-oDir::{key}={apt}" for key in ("Etc::SourceParts", "State::Lists", "Cache")]
        options.append(f"-oDir::Etc::SourceList={os.devnull}")
        if not apt.exists():
            (apt / "partial").mkdir(parents=True)
            sources = Path("/etc/apt/sources.list.d/debian.sources").read_text()
            (apt / "debian.sources").write_text(sources.replace("Types: deb", "Types: deb-src"))
            self.run("apt-get", *options, "-oAPT::List-Cleanup=0", "-q", "update")
        downloads = self._new_folder()
        self.run("apt-get", *options, "-q", "source", "--download-only", name, cwd=downloads)
        return _unpack(next(downloads.glob("*.orig.tar.??")))

    def debian_package(self, name: str) -> Path:
        downloads = self._new_folder()
        self.run("apt-get", "-q", "download", name, cwd=downloads)
        self.run("dpkg-deb", "--extract", next(downloads.glob("*.deb")), downloads / "files")
        return downloads / "files"

    def build_with_node(self, *command: str, output: str) -> None:
        """On a copy, so that the source tree holds nothing that was built or installed."""
        shutil.copytree(self.source, self.work, dirs_exist_ok=True)
        self.run(*command)
        shutil.move(self.work / output, self.built)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work, prefix="."))


def _unpack(archive: Path) -> Path:
    with tarfile.open(archive) as tar:
        tar.extractall(archive.parent / "files", filter="tar")
    return next((archive.parent / "files").iterdir())
