"""What a lock file says of one package."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class LockedPackage(NamedTuple):
    version: str
    registry: str = ""  # if the file names it
    from_registry: bool = True  # and not from a path, a workspace, a repository or a URL


def newest(packages: Iterable[LockedPackage]) -> LockedPackage | None:
    def numbers(package: LockedPackage) -> list[int]:
        return [int(part) for part in re.findall(r"[0-9]{1,18}", package.version)[:3]]

    return max(packages, key=numbers, default=None)
