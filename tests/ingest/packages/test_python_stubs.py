"""Stubs for a Python package with no types, and the links of what a reference lists."""

import json

import pytest

from tests.support.sites import Response
from tests.support.sources import read

CODE = {"clay/__init__.py": "from ._knead import knead", "clay/_knead.py": "\n\ndef knead(lump): ..."}


def stubs(kind):
    return {
        "clay-stubs/_knead.pyi": f"def knead(lump: {kind}): ...",
        "clay-stubs/native.pyi": "def weigh(): ...",
    }


def install(project, name, files):
    site = project / ".venv/lib/python3.11/site-packages"
    info = f"{name}-1.2.3.dist-info"
    files = files | {
        f"{info}/METADATA": f"Name: {name}\nVersion: 1.2.3\n",
        f"{info}/RECORD": "\n".join(files),
    }
    for path, text in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)
    (project / ".venv/pyvenv.cfg").touch()
    return site


@pytest.mark.parametrize("name", ["types-clay", "clay-stubs"])
def test_stubs_of_the_matching_version_are_taken(server, name):
    server.publish("clay", "1.2.3", CODE)
    for version, kind in [
        ("1.1.9", "Older"),
        ("1.2.0.20250101", "Right"),
        ("1.2.7", "Later"),
        ("2.0", "Newer"),
    ]:
        server.publish(name, version, stubs(kind))
    reading = read("pypi:clay", follow=False)
    assert "def knead(lump: Right)" in reading.text and "clay.native.weigh" in reading.text
    assert f"{name} 1.2.0.20250101" in reading.notes


def test_stubs_of_another_version_are_not(server):
    server.publish("clay", "1.2.3", CODE)
    server.publish("types-clay", "1.1.0", stubs("Older"))
    assert "def knead(lump)" in read("pypi:clay", follow=False).text


@pytest.mark.parametrize(
    ("released", "kind"),
    [("2024-03-01", ": Y2024"), ("2025-03-01", ": Y2025"), ("2026-01-01", ": Y2025"), ("2020-01-01", "")],
)
def test_stubs_that_are_numbered_by_date_are_matched_by_date(server, released, kind):
    server.publish("clay", "1.2.3", CODE)
    for year in (2024, 2025):
        server.publish("types-clay", f"{year}.6.1", stubs(f"Y{year}"))
    dates = {"clay": {"1.2.3": released}, "types-clay": {"2024.6.1": "2024-06-01", "2025.6.1": "2025-06-01"}}
    for name, days in dates.items():
        files = [
            {
                "filename": (file := f"{name}-{version}.tar.gz"),
                "url": f"/files/{file}",
                "hashes": {},
                "upload-time": f"{day}T00:00:00Z",
            }
            for version, day in days.items()
        ]
        page = json.dumps({"meta": {"api-version": "1.1"}, "name": name, "files": files})
        server.routes[f"/simple/{name}/"] = Response(
            page, headers={"Content-Type": "application/vnd.pypi.simple.v1+json"}
        )
    assert f"def knead(lump{kind})" in read("pypi:clay", follow=False).text


def test_a_package_with_types_asks_for_none(server):
    server.publish("clay", "1.2.3", CODE | {"clay/py.typed": ""})
    read("pypi:clay", follow=False)
    assert [path for path in server.paths() if "simple" in path] == ["/simple/clay/"]


def test_a_private_name_is_not_told_to_the_public_index(server, other, lay_out):
    other.publish("clay", "1.2.3", CODE)
    server.publish("types-clay", "1.2.3", stubs("Strangers"))
    lay_out({"PIP_EXTRA_INDEX_URL": f"http://user:secret@{other.url.removeprefix('http://')}/simple"})
    assert "def knead(lump)" in read("pypi:clay", follow=False).text
    assert "/simple/types-clay/" in other.paths() and not server.paths()


def test_stubs_that_the_project_keeps_itself_are_not_asked_for(server, lay_out):
    server.publish("clay", "1.2.3", CODE)
    lay_out({"pyproject.toml": '[tool.uv.sources]\ntypes-clay = { path = "stubs" }'})
    read("pypi:clay", follow=False)
    assert "/simple/types-clay/" not in server.paths()


def test_stubs_that_fail_are_tried_again_at_the_next_refresh(server):
    server.publish("clay", "1.2.3", CODE)
    server.publish("types-clay", "1.2.3", stubs("Right"))
    path = "/files/types-clay-1.2.3.tar.gz"
    good, server.routes[path] = server.routes[path], Response("cut short")
    first = read("pypi:clay", follow=False)
    assert "def knead(lump)" in first.text and "Could not get the type stubs" in first.notes
    server.routes[path] = good
    assert "def knead(lump: Right)" in read("pypi:clay", first, follow=False).text


def test_installed_stubs_and_the_links_to_definitions(project, shelf):
    site = install(project, "clay", CODE)
    install(project, "types_clay", stubs("Installed"))
    shelf.add("installed:clay", embed=False)
    (hit,) = shelf.search("clay.knead", limit=1, mode="keyword")
    assert "def knead(lump: Installed)" in hit.text
    assert hit.url == shelf.section(hit.ref).url == f"{(site / 'clay/_knead.py').as_uri()}#L3"
    assert shelf.section("clay.native.weigh").url == f"{(site / 'clay-stubs/native.pyi').as_uri()}#L1"
    assert "_knead" not in shelf.context("clay.knead", mode="keyword").text
    (site / "clay/_knead.py").write_text("def knead(lump): ...")
    shelf.refresh()
    assert shelf.search("clay.knead", limit=1, mode="keyword")[0].url.endswith("_knead.py#L1")
