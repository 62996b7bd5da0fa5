"""Upgrades of packages from a registry on loopback."""

import json

import pytest

from docshelf import Shelf
from docshelf.errors import DocshelfError, NotFoundError
from tests.conftest import write
from tests.support.git_hosts import host
from tests.support.projects import needs
from tests.support.sites import Response

__all__ = ["host"]

OLD = """
from kiln._core import Shelf
__all__ = ["Kiln", "Oven", "Shelf", "fire", "vent"]
class Kiln:
    def __init__(self, cone=6, wood=None): ...
    def load(self) -> "Shelf": ...
    def stoke(self): ...
    def cool(self): ...
class Oven:
    def bake(self): ...
def fire(pot): ...
def vent(): ...
"""
NEW = """
from warnings import deprecated
from kiln.parts import Shelf, Base
__all__ = ["Kiln", "Shelf", "fire", "vent", "glaze"]
class Kiln(Base):
    def __init__(self, cone=6): ...
    def load(self) -> "Shelf": ...
def fire(pot, cone): ...
@deprecated("Open the door.")
def vent(): ...
def glaze(): ...
"""
NOTES = """## 2.0.0
### Removed
- The `wood` argument.
- `Oven`.
- The `KILN_DRAFT` setting.
- Support for Python 2.
## 1.0.1
- Fix a draught.
## 1.0.0
- First
"""


@pytest.fixture
def registry(server):
    old = {"kiln/__init__.py": OLD, "kiln/_core.py": "class Shelf:\n    def tilt(self): ...\n"}
    new = {"kiln/__init__.py": NEW, "CHANGELOG.md": NOTES}
    new["kiln/parts.py"] = "class Shelf: ...\nclass Base:\n    def cool(self): ...\n"
    for version, files in [("1.0.0", old), ("1.0.1", old), ("2.0.0", new), ("3.0.0rc1", new)]:
        server.publish("kiln", version, {**files, "kiln/py.typed": "", "README.md": "# Kiln\nFires pots.\n"})
    return server


def downloads(server):
    return [path.removeprefix("/files/kiln-") for path in server.paths() if path.startswith("/files/")]


def test_a_bare_name_on_an_empty_shelf(shelf, registry, project, cli):
    write(project, {"requirements.txt": "kiln>=1\n"})
    changes = shelf.changes("kiln", "1")
    assert (changes.since, changes.until) == ("1.0.1", "2.0.0")
    assert {(each.name, each.kind, each.detail, each.breaking) for each in changes.api} == {
        ("kiln.Oven", "removed", "", True),
        ("kiln.Kiln.stoke", "removed", "", True),
        ("kiln.Shelf.tilt", "removed", "", True),
        ("kiln.Kiln", "changed", "no longer takes `wood`", True),
        ("kiln.fire", "changed", "now requires `cone`", True),
        ("kiln.vent", "deprecated", "Open the door.", False),
        ("kiln.glaze", "added", "", False),
        ("kiln.parts.Base", "added", "", False),
    }
    assert all(each.name in shelf.read(each.ref) for each in changes.api)
    assert "draught" not in changes.text and changes.text.index("## Breaking") < changes.text.index("glaze")

    printed = json.loads(cli("changes", "pypi:kiln", "2.0.0", "1.0.1", "--json").stdout)
    assert printed["text"] == changes.text and "earlier version" in printed["notes"][0]
    assert downloads(registry) == ["2.0.0.tar.gz", "1.0.1.tar.gz"]
    assert not any(each.embedded for each in shelf.libraries())
    shelf.search("pots", "kiln")
    assert shelf.library("kiln").embedded


def test_the_names_that_the_project_uses(shelf, registry, project):
    code = "import kiln as k\nfrom kiln import vent\nhot = k.Kiln(wood=1)\nhot.load().tilt()\n{}.stoke()\n"
    ignored = "import kiln\nkiln.fire(1)\n"
    files = {
        "app/a.py": code,
        "app/b.py": "def f(x):\n    x.stoke()\nKILN_DRAFT = 1\n",
        "old.py": "print 'kiln'",
    }
    files |= {".gitignore": "out/", "out/c.py": ignored, "env/pyvenv.cfg": "", "env/d.py": ignored}
    write(project, {**files, "requirements.txt": "kiln==1.0.0\n"})
    changes = shelf.changes("kiln", "1.0", "2", used=True)
    assert changes.since == "1.0.0"
    assert {each.name: [(u.file, u.line, u.is_certain) for u in each.uses] for each in changes.api} == {
        "kiln.Kiln": [("app/a.py", 3, True)],
        "kiln.Shelf.tilt": [("app/a.py", 4, True)],
        "kiln.Kiln.stoke": [("app/b.py", 2, False)],
        "kiln.vent": [("app/a.py", 2, True)],
    }
    assert [each.text for each in changes.changelog] == [
        "The `wood` argument.",
        "The `KILN_DRAFT` setting.",
        "Support for Python 2.",
    ]
    assert "Used at app/a.py:3" in changes.text and "old.py" in changes.notes[0]


def test_a_question_gets_the_same_material(shelf, registry):
    shelf.add("pypi:kiln==1.0.1", embed=False, follow=False, exclude=["README.md"])
    for question in (
        "migrate from Python 1.0 to 2.0",
        "upgrade from 5.0 to 10.0",
        "set cone from 1.0 to 2.0",
    ):
        assert "Breaking" not in shelf.context(question, mode="keyword").text
    assert downloads(registry) == ["1.0.1.tar.gz"]
    context = shelf.context("how do I migrate from 1.0 to 2.0?", budget=400, mode="keyword")
    assert "no longer takes `wood`" in context.text and "Support for Python 2." in context.text
    assert "README.md" not in [page.page for page in shelf.pages("kiln@2.0.0")]
    # A version that there is not fails no read, and is asked for once.
    for _ in range(2):
        before = len(registry.requests)
        assert "Breaking" not in shelf.context("upgrade kiln from 2.0.0 to 9.0.0", mode="keyword").text
    assert len(registry.requests) == before


def test_what_cannot_be_fetched_is_told_from_the_changelog(shelf, registry, monkeypatch):
    shelf.add("pypi:kiln", embed=False)
    with pytest.raises(DocshelfError, match=r"no version 1\.5\.0"):
        shelf.changes("kiln", "1.5.0")
    with Shelf(shelf.path, add_sources=False) as closed:
        with pytest.raises(NotFoundError):
            closed.changes("pypi:glaze", "1", "2")
        results = [closed.changes("kiln", "1.0.0")]
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    for changes in [*results, shelf.changes("kiln", "1.0.0")]:
        assert len(changes.changelog) == 5 and not changes.api
        assert any("APIs were not compared" in note for note in changes.notes)
    assert downloads(registry) == ["2.0.0.tar.gz"]


def test_the_projects_own_packages_are_asked_of_no_registry(shelf, server, project):
    manifest = json.dumps({"dependencies": {"linked": "file:../linked"}})
    write(project, {"pyproject.toml": '[project]\nname = "secret"\n', "package.json": manifest})
    for name in ("secret", "linked"):
        with pytest.raises(DocshelfError, match=name):
            shelf.changes(name, "1", "2")
    assert not server.requests


def test_an_installed_copy_leads_to_its_registry(shelf, registry, project):
    site = ".venv/lib/python3.11/site-packages"
    files = {"kiln/__init__.py": "def stoke(): ...\n", "kiln-1.0.0.dist-info/METADATA": "Name: kiln\n"}
    write(project, {".venv/pyvenv.cfg": "", **{f"{site}/{path}": text for path, text in files.items()}})
    shelf.add("installed:kiln", embed=False)
    assert "Removed `kiln.stoke`" in shelf.changes("kiln", "1.0.0").text
    assert downloads(registry) == ["2.0.0.tar.gz"]


@needs("git")
def test_a_changelog_that_only_the_repository_has(shelf, host):
    link = f"Project-URL: Source, {host.url}/github/pots/kiln\n"
    host.push("github/pots/kiln", {"CHANGELOG.md": NOTES}, "v2.0.0")
    host.push("github/pots/kiln", {"CHANGELOG.md": "## 2.0.0\n- Edited later\n"})
    for version in ("1.0.0", "2.0.0"):
        host.server.publish("kiln", version, {"README.md": "# Kiln\nHot.\n"}, metadata=link)
    shelf.add("pypi:kiln", embed=False, follow=False)
    assert "has no changelog" in shelf.changes("kiln", "1.0.0", "2.0.0").notes[0]
    shelf.add("pypi:kiln", embed=False, follow=True)
    assert "Support for Python 2." in shelf.changes("kiln", "1.0.0", "2.0.0").text
    host.on_fetch = lambda body: Response(b"", 503)
    shelf.refresh("kiln")
    assert "Support for Python 2." in shelf.read("kiln/CHANGELOG.md")


@needs("git")
def test_a_repository_is_read_at_its_tag(shelf, host):
    host.push("github/pots/kiln", {"CHANGELOG.md": "## 1.0.0\n- First\n"}, "v1.0.0")
    host.push("github/pots/kiln", {"CHANGELOG.md": NOTES}, "v2.0.0", "glaze@9.0.0")
    shelf.add("github:pots/kiln@v1.0.0", embed=False)
    with (
        Shelf(shelf.path, add_sources="registry") as remote,
        pytest.raises(NotFoundError, match="Cannot add"),
    ):
        remote.changes("kiln", "1.0.0")
    changes = shelf.changes("kiln", "v1.0.0")
    assert changes.until == "2.0.0" and len(changes.changelog) == 5


def install(shelf, project, old, new):
    for version, types in [("1.0.0", old), ("2.0.0", new)]:
        manifest = json.dumps({"name": "kiln", "version": version, "types": "index.d.ts"})
        write(project / "node_modules/kiln", {"package.json": manifest, "index.d.ts": types})
        shelf.add(f"npm:kiln@{version}", embed=False, follow=False)


def test_members_that_are_described_elsewhere_are_not_removed(shelf, project):
    types = "declare namespace kiln { interface Chain { (): Chain; fire(): Chain } }\nexport = kiln;\n"
    old, new = (f"{types}declare const kiln: {each};" for each in ("kiln.Chain", "() => kiln.Chain"))
    install(shelf, project, old, new)
    assert "kiln.fire" in shelf.read("kiln@1.0.0/api/kiln.md")
    assert "kiln.fire" not in shelf.read("kiln@2.0.0/api/kiln.md")
    assert not [each for each in shelf.changes("kiln", "1", "2").api if each.breaking]


def test_typescript(shelf, project):
    old = "export declare class Kiln { stoke(): void; cool(): void }\nexport declare function make(): Kiln;\n"
    old += "export declare function fire(pot: string, cone?: number): void;\n"
    old += "export declare function vent(): void;\n"
    new = "declare class Base { cool(): void }\nexport declare class Kiln extends Base {}\n"
    new += "export declare function make(): Kiln;\n/** @deprecated Open it. */\n"
    new += "export declare function vent(): void;\n"
    new += "export declare function fire(pot: string, cone: number): void;\nexport {};\n"
    install(shelf, project, old, new)
    code = 'import * as k from "kiln";\nconst { fire: burn } = require("kiln");\n'
    code += "const hot = k.make();\nhot.stoke();\n"
    write(project, {"package.json": "{}", "src/a.tsx": f'{code}export const x = <b>{{burn("a")}}</b>;\n'})
    assert {(each.name, each.kind) for each in shelf.changes("kiln", "1", "2").api} == {
        ("Kiln.stoke", "removed"),
        ("fire", "changed"),
        ("vent", "deprecated"),
    }
    used = shelf.changes("kiln", "1", "2", used=True).api
    assert {each.name: [use.line for use in each.uses] for each in used} == {
        "Kiln.stoke": [4],
        "fire": [2, 5],
    }


def test_a_version_that_is_only_compared_does_not_take_the_bare_name(shelf, registry):
    shelf.add("pypi:kiln==1.0.1", embed=False)
    assert shelf.changes("kiln", "1.0.1").until == "2.0.0"
    shelf.refresh()
    assert shelf.library("kiln").version == "1.0.1"
    shelf.add("pypi:kiln==2.0.0", embed=False)
    assert shelf.library("kiln").version == "2.0.0"


def test_a_long_entry_is_cut_to_the_items_that_concern_the_project(shelf, server, project):
    notes = """## 2.0.0
- A number of things that were long deprecated are removed:
  - `Oven`. It was used so:
    ```python
    kiln.fire(Oven())
    ```
  - `Kiln.stoke()`; use `Kiln.feed`.
## 1.0.0
- First
"""
    old = "class Kiln:\n    def stoke(self): ...\nclass Oven: ...\ndef fire(): ...\n"
    new = "class Kiln:\n    @property\n    def stoke(self) -> NoReturn: ...\ndef fire(): ...\n"
    server.publish("kiln", "1.0.0", {"kiln/__init__.py": old})
    server.publish("kiln", "2.0.0", {"kiln/__init__.py": new, "CHANGELOG.md": notes})
    write(
        project, {"requirements.txt": "kiln==1.0.0", "a.py": "import kiln\nkiln.fire()\nkiln.Kiln().stoke()"}
    )
    changes = shelf.changes("kiln", "1", used=True)
    assert [(each.name, each.kind) for each in changes.api] == [("kiln.Kiln.stoke", "removed")]
    assert "are removed:\n  - `Kiln.stoke()`; use `Kiln.feed`." in changes.text and "Oven" not in changes.text


def test_a_default_export_and_options_that_are_gone(shelf, server, project):
    old = "export interface IOptions { wood?: 1; coal?: 1; cone?: 1 }\n"
    old += "export default function fire(options: IOptions): void;"
    new = "export interface Options { cone?: 1 }\nexport function fire(options: Options): void;"
    for version, types in [("1.0.0", old), ("2.0.0", new)]:
        server.publish_npm("kiln", version, {"index.d.ts": types}, types="index.d.ts")
    write(project, {"package.json": "{}", "a.ts": 'import burn from "kiln";\nburn({ wood: 1, cone: 1 });'})
    changes = shelf.changes("npm:kiln", "1.0.0", "2.0.0", used=True)
    assert [(each.name, each.uses[0].line) for each in changes.api if each.breaking] == [
        ('import("kiln").default', 2),
        ("IOptions.wood", 2),
    ]
    assert 'write `import { fire } from "kiln"`' in changes.text
    assert "IOptions.coal" not in shelf.changes("npm:kiln", "1.0.0", "2.0.0").text


def test_a_question_with_one_version_starts_from_the_projects(shelf, registry, project):
    write(project, {"requirements.txt": "kiln==1.0.1\n"})
    shelf.add("pypi:kiln==1.0.1", embed=False)
    for question in ("how do I upgrade to kiln 2?", "what changed in kiln since 1.0.1?"):
        assert "from kiln 1.0.1 to 2.0.0" in shelf.context(question, mode="keyword").notes[0]
