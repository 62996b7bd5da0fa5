"""A Python package index, as one tool's settings give it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, slots=True)
class IndexSetting:
    address: str  # as written, perhaps with a login and variables; none for "no index at all"
    role: Literal["pinned", "extra", "default"]  # a default takes the public index's place
    file: Path | None = None  # the project's file that names it; none if the user's own settings do
    login: str = ""  # USER:PASSWORD, given apart from the address
    is_flat: bool = False  # one page or folder of files, for all packages
    # uv takes the first index that has a name, and passes one that fails only with these statuses.
    passed_statuses: Collection[int] | None = None
    authenticate: str = "auto"  # or "always" or "never"

    @property
    def is_strict(self) -> bool:
        return self.passed_statuses is not None
