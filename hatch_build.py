"""Fits the requirement of ONNX Runtime to the machine that builds docshelf in order to install it.

ONNX Runtime has wheels only, and an installer that finds none installs nothing. Markers cannot tell musl
from glibc, nor with any safety one macOS from another, but a wheel's platform tags can.
"""

import sys
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.tags import platform_tags

# The newest Python for which some release has a wheel. A system also takes the wheels of older ones.
NEWEST_PYTHON = {
    "macosx_11_0_universal2": "3.12",
    "macosx_13_0_universal2": "3.13",
    "macosx_14_0_arm64": "3.14",
    "manylinux_2_27_aarch64": "3.14",
    "manylinux_2_27_x86_64": "3.14",
    "win32": "3.12",
    "win_amd64": "3.14",
    "win_arm64": "3.14",
}


class RuntimeWhereItExists(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        runtime = [each for each in metadata["dependencies"] if Requirement(each).name == "onnxruntime"]
        others = [each for each in metadata["dependencies"] if each not in runtime]
        metadata["dependencies"] = [*others, fitted(runtime[0], sys.platform, list(platform_tags()))]


def fitted(requirement: str, system: str, platforms: list[str]) -> str:
    """It does not depend on this Python's version: installers keep a built wheel, and use it with others."""
    wanted, _, anywhere = requirement.partition("; ")
    marker = f"sys_platform != '{system}' and ({anywhere})"
    if pythons := [NEWEST_PYTHON[each] for each in platforms if each in NEWEST_PYTHON]:
        marker += f" or sys_platform == '{system}' and python_version <= '{max(pythons)}'"
    return f"{wanted}; {marker}"
