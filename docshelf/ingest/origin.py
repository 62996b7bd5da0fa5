"""Which project's settings count for a package, given where the shelf's copy of it came from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from docshelf.advice import Advice, Do
from docshelf.errors import SourceError
from docshelf.project.environment import project_folders
from docshelf.specs import Spec
from docshelf.types import PackageOrigin

NO_REGISTRY = "the project itself"  # stands for the host of a package that was linked from a path


class Binding(NamedTuple):
    folders: list[Path]  # the project's, the nearest first
    host: str = ""  # the only one that may be asked

    def origin(self, host: str, by_project: bool) -> PackageOrigin:
        return PackageOrigin(str(self.folders[0]) if self.folders else "", host, by_project)

    def lost(self, spec: Spec) -> SourceError:
        where = f" in {self.folders[0]}" if self.folders else ""
        return SourceError(
            f"{spec.target} came from {self.host}, which the settings{where} no longer name, so no registry "
            "was asked. Name that registry again, in those files or in the environment.",
            Advice(
                Do.REMOVE_AND_ADD, "Or, to take it from elsewhere, `docshelf remove` it and add it again."
            ),
        )


@dataclass(frozen=True, slots=True)
class Lookup:
    start: Path | None = None  # the working folder, unless it is given
    earlier: PackageOrigin | None = None
    is_refresh: bool = False

    def bind(self, knows_it: Callable[[list[Path]], bool]) -> Binding:
        """A refresh goes where the add went. So does an add outside a project that `knows_it`."""
        earlier, here = self.earlier, list(project_folders(self.start))
        if earlier and (self.is_refresh or (earlier.by_project and not knows_it(here))):
            folders = list(project_folders(Path(earlier.folder))) if earlier.folder else []
            if earlier.host and not Path(earlier.folder).exists():  # it was added on another machine
                folders = here
            return Binding(folders, earlier.host)
        return Binding(here)
