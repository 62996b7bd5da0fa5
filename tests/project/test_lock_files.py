"""A lock file that holds a package twice gives the version that this project gets."""

import json
import random
import sys

import pytest

from tests.conftest import write
from tests.support.projects import needs, run_tool

HERE, ELSEWHERE = (f"sys_platform {sign} '{sys.platform}'" for sign in ("==", "!="))
OLD, NEW = "python_full_version < '3.13'", "python_full_version >= '3.13'"
PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["clay-kiln"]\n'


def entry(header, version, *lines):
    return "\n".join([f"[[{header}]]", 'name = "clay-kiln"', f'version = "{version}"', *lines, "\n"])


def forks(marker, header="package"):
    """1.0 is for another platform, 2.0 for Python 3.12 and 3.0 for 3.13."""
    markers = {"1.0": ELSEWHERE, "2.0": f"{OLD} and {HERE}", "3.0": f"{NEW} and {HERE}"}
    return "".join(entry(header, version, marker % json.dumps(each)) for version, each in markers.items())


PYTHON_LOCKS = {
    "uv.lock": forks('resolution-markers = [\n    %s,\n]\nwheels = [\n    { path = "a.whl" },\n]'),
    "poetry.lock": forks('groups = ["main"]\nmarkers = { main = %s }'),
    "pdm.lock": forks("marker = %s"),
    "pylock.toml": forks("marker = %s", "packages"),
    "requirements.txt": f"clay-kiln==2.0 ; {OLD} \\\n  --hash=x\nclay-kiln==3.0 ; {NEW}\n"
    f"clay-kiln==1.0 ; {ELSEWHERE}\n",
}
PACKAGES = {
    "package.json": {"name": "root", "workspaces": ["packages/*"], "dependencies": {"kiln": "^2.0.0"}},
    "packages/app/package.json": {"name": "app", "dependencies": {"kiln": ">=3 <4", "oven": "^1.0.0"}},
    "packages/ui/package.json": {"name": "@acme/ui", "dependencies": {"kiln": "^2.0.0"}},
}
NODE_LOCKS = {
    "yarn.lock": """# yarn lockfile v1


"@types/kiln@^2.0.0":
  version "7.0.0"

kiln@1.0.0:
  version "1.0.0"

"kiln@>=3 <4":
  version "3.0.0"

kiln@2.x, kiln@^2.0.0:
  version "2.0.0"

oven@^1.0.0:
  version "1.0.0"
  dependencies:
    kiln "1.0.0"
""",
    "yarn.lock of Yarn 4": """__metadata:
  version: 10

"kiln@npm:1.0.0":
  version: 1.0.0
  resolution: "kiln@npm:1.0.0"

"kiln@npm:2.x, kiln@npm:^2.0.0":
  version: 2.0.0
  resolution: "kiln@npm:2.0.0"

"kiln@npm:>=3 <4":
  version: 3.0.0
  resolution: "kiln@npm:3.0.0"
""",
    "bun.lock": """{
  "lockfileVersion": 2,
  "workspaces": {
    "": { "name": "root", "dependencies": { "kiln": "^2.0.0", }, },
  },
  "packages": {
    "@types/kiln": ["@types/kiln@7.0.0", "", {}, "sha512-a"],

    "kiln": ["kiln@2.0.0", "", {}, "sha512-b"],

    "app/kiln": ["kiln@3.0.0", "", {}, "sha512-c"],

    "oven/kiln": ["kiln@1.0.0", "", {}, "sha512-d"],
  }
}
""",
    "pnpm-lock.yaml": """---
lockfileVersion: '9.0'

importers:

  .:
    packageManagerDependencies:
      pnpm:
        specifier: 12.0.0
        version: 12.0.0

packages:

  pnpm@12.0.0: {}

---
lockfileVersion: '9.0'

importers:

  .:
    dependencies:
      kiln:
        specifier: ^2.0.0
        version: 2.0.0(clay@1.0.0)

  packages/app:
    dependencies:
      kiln:
        specifier: '>=3 <4'
        version: 3.0.0

  packages/ui:
    dependencies:
      kiln:
        specifier: ^2.0.0
        version: 2.0.0

packages:

  kiln@1.0.0: {}
""",
}


@pytest.fixture
def used(shelf, project, monkeypatch):
    """The version of the first dependency of the package in a folder."""

    def used(folder="."):
        monkeypatch.chdir(project / folder)
        return shelf.dependencies()[0].source.replace("==", "@").partition("@")[2]

    return used


def workspace(project):
    write(project, {path: json.dumps(package) for path, package in PACKAGES.items()})


@pytest.mark.parametrize("file", PYTHON_LOCKS)
@pytest.mark.parametrize(
    ("python", "version"),
    [
        ({".python-version": "# ours\n3.12\n"}, "2.0"),
        ({".python-version": "cpython-3.13.1"}, "3.0"),
        ({".venv/pyvenv.cfg": "version_info = 3.12.4", ".venv/Lib/site-packages/a.py": ""}, "2.0"),
        ({"pyproject.toml": PROJECT.replace("3.11", "3.14")}, "3.0"),
    ],
)
def test_a_fork_goes_by_the_projects_python_and_the_platform(file, python, version, project, used):
    write(project, {"pyproject.toml": PROJECT, file: PYTHON_LOCKS[file].replace("\n", "\r\n"), **python})
    assert used() == version


@needs("uv")
@pytest.mark.parametrize(
    "wants",
    [
        f'[dependency-groups]\ndev = ["kiln==1.0; {ELSEWHERE}", "kiln==2.0; {HERE} and {OLD}", '
        f'"kiln==3.0; {HERE} and {NEW}"]',
        '[dependency-groups]\na = ["kiln==1.0"]\ndev = ["kiln==2.0"]\nz = ["kiln==3.0"]\n'
        '[tool.uv]\nconflicts = [[{ group = "a" }, { group = "dev" }, { group = "z" }]]',
    ],
    ids=["markers", "conflicts"],
)
def test_what_uv_locks(wants, project, server, used):
    for version in ("1.0", "2.0", "3.0"):
        server.publish("kiln", version, {}, wheel=True)
    write(project, {"pyproject.toml": PROJECT.replace('"clay-kiln"', "") + wants})
    run_tool(f"uv lock --no-cache --python {sys.executable} --default-index {server.url}/simple")
    write(project, {"requirements.in": "kiln", ".python-version": "3.12"})
    assert used() == "2.0"


@pytest.mark.parametrize("file", NODE_LOCKS)
def test_each_package_of_a_workspace_gets_its_own(file, project, used):
    workspace(project)
    write(project, {file.split()[0]: "\ufeff" + NODE_LOCKS[file].replace("\n", "\r\n")})
    assert [used(folder) for folder in (".", "packages/app", "packages/ui")] == ["2.0.0", "3.0.0", "2.0.0"]


@pytest.mark.parametrize(
    "command",
    [
        pytest.param("npm install --package-lock-only --no-audit --no-update-notifier", marks=needs("npm")),
        pytest.param("pnpm install --lockfile-only", marks=needs("pnpm")),
    ],
)
def test_what_npm_and_pnpm_lock(command, project, server, used, monkeypatch):
    for version in ("1.0.0", "2.0.0", "3.0.0"):
        server.publish_npm("kiln", version, {})
    server.publish_npm("oven", "1.0.0", {}, dependencies={"kiln": "1.0.0"})
    workspace(project)
    write(project, {"pnpm-workspace.yaml": "packages: [packages/*]", ".npmrc": f"registry={server.url}"})
    monkeypatch.setenv("PNPM_CONFIG_UPDATE_NOTIFIER", "false")
    for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(project.parent / "pnpm"))
    run_tool(command)
    assert [used(folder) for folder in (".", "packages/app", "packages/ui")] == ["2.0.0", "3.0.0", "2.0.0"]


@pytest.mark.parametrize(
    ("package", "more"),
    [
        ({"dependencies": {"kiln": "catalog:"}}, {".yarnrc.yml": "catalog:\n  kiln: ^2.0.0"}),
        ({"dependencies": {"kiln": "^9"}, "resolutions": {"kiln": "2.x"}}, {}),
        (
            {"dependencies": {"kiln": "^2.0.0"}, "packageManager": "yarn@4.0.0"},
            {"package-lock.json": '{"packages": {"node_modules/kiln": {"version": "0.1.0"}}}'},
        ),
    ],
    ids=["a catalog", "a resolution", "another tool's old lock"],
)
def test_yarns_range_may_lie_elsewhere(package, more, project, used):
    write(
        project, {"package.json": json.dumps(package), "yarn.lock": NODE_LOCKS["yarn.lock of Yarn 4"], **more}
    )
    assert used() == "2.0.0"


def test_no_damage_to_a_projects_file_stops_a_search(project, shelf):
    shelf.add(write(project.parent / "notes", {"a.md": "Fires pots."}), "clay-kiln", embed=False)
    shelf.add(project.parent / "notes", "kiln", embed=False)
    lock = {
        "packages": {"node_modules/kiln": {"version": "1.0.0"}, "a/node_modules/kiln": {"version": "2.0"}}
    }
    sound = [
        *((file.split()[0], text) for file, text in (PYTHON_LOCKS | NODE_LOCKS).items()),
        ("package-lock.json", json.dumps(lock, indent=2)),
        ("package.json", json.dumps(PACKAGES["package.json"], indent=2)),
        ("pyproject.toml", PROJECT),
    ]
    shapes = ["[]", "1", '"x"', "null", '{"a": 1}', "[" * 5000, "\0", "9" * 5000]
    chance = random.Random(0)
    for _ in range(20):
        for file, text in sound:
            start = chance.randrange(len(text))
            cut = text[:start] + chance.choice(shapes) + text[start + chance.choice([0, 5, 40]) :]
            write(project, {file: chance.choice([text, cut, cut.encode("utf-16")[:-1]])})
            assert len(shelf.search("pots", mode="keyword")) == 2
            shelf.dependencies()
    for shape in shapes[:5]:
        for key in ("packages", "default", "dependencies", "workspaces"):
            files = ("package-lock.json", "Pipfile.lock", "package.json")
            write(project, dict.fromkeys(files, f'{{"{key}": {shape}}}'))
            write(project, {"pyproject.toml": "project = 1\ntool = 2"})
            assert len(shelf.search("pots", mode="keyword")) == 2
            shelf.dependencies()
