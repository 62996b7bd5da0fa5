"""ONNX Runtime is required where it has a wheel, and nowhere else: there it would stop the installation."""

import tomllib
import zipfile
from email import message_from_bytes

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.tags import mac_platforms

from tests.conftest import ROOT

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
GLIBC = [f"manylinux_2_{minor}_aarch64" for minor in range(36, 16, -1)]


def pythons_that_get_it(requirements, system, **environment):
    runtime = [each for each in map(Requirement, requirements) if each.name == "onnxruntime"]
    environment["sys_platform"] = system
    return [
        python
        for python in PYTHONS
        if any(each.marker.evaluate(environment | {"python_version": python}) for each in runtime)
    ]


@pytest.mark.parametrize(
    ("system", "platforms", "newest"),
    [
        ("linux", GLIBC, "3.14"),
        ("linux", ["manylinux_2_17_x86_64", "linux_x86_64"], ""),
        ("linux", ["musllinux_1_2_x86_64", "linux_x86_64"], ""),
        ("linux", ["manylinux_2_36_armv7l", "manylinux_2_27_armv7l"], ""),
        ("freebsd14", ["freebsd_14_1_amd64"], ""),
        ("darwin", list(mac_platforms((26, 0), "arm64")), "3.14"),
        ("darwin", list(mac_platforms((13, 0), "arm64")), "3.13"),
        ("darwin", list(mac_platforms((15, 0), "x86_64")), "3.13"),
        ("darwin", list(mac_platforms((12, 0), "x86_64")), "3.12"),
        ("win32", ["win_amd64"], "3.14"),
    ],
)
def test_a_wheel_fits_the_machine_that_built_it(system, platforms, newest, monkeypatch, tmp_path):
    builder = WheelBuilder(str(ROOT))
    with monkeypatch.context() as machine:
        machine.setattr("packaging.tags.platform_tags", lambda: platforms)
        machine.setattr("sys.platform", system)
        assert builder.metadata.core
    (wheel,) = builder.build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        requirements = message_from_bytes(archive.read(name)).get_all("Requires-Dist")
    assert pythons_that_get_it(requirements, system) == [each for each in PYTHONS if each <= newest]
    assert pythons_that_get_it(requirements, "win32") == PYTHONS[:-1]


@pytest.mark.parametrize(
    ("machine", "release", "newest"),
    [("arm64", "25.1.0", "3.14"), ("arm64", "22.6.0", "3.13"), ("x86_64", "24.0.0", "3.13")],
)
def test_a_tool_that_reads_pyproject_alone_is_right_on_a_mac(machine, release, newest):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert (
        pythons_that_get_it(declared, "darwin", platform_machine=machine, platform_release=release)[-1]
        == newest
    )
