"""`server` is the public index, with a stranger's kiln 9.0. `other` is the private one, with kiln 1.0."""

import pytest

from docshelf.errors import SourceError
from tests.support.projects import needs, run_tool
from tests.support.sites import Response, redirect

PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["kiln"]\n'
INDEX = '[[tool.uv.index]]\nname = "corp"\nurl = "PRIVATE/simple"\n'
PINNED = f'{INDEX}explicit = true\n[tool.uv.sources]\nKiln = {{ index = "corp" }}\n'
POETRY = '[[tool.poetry.source]]\nname = "corp"\nurl = "PRIVATE/simple"\n'
PDM = '[[tool.pdm.source]]\nname = "corp"\nurl = "PRIVATE/simple"\n'
NETRC = "machine 127.0.0.1 login ann password hunter2\n"
LOGIN = "Basic YW5uOmh1bnRlcjI="

UV = {
    "an index": {"pyproject.toml": PROJECT + INDEX},
    "an explicit index": {"pyproject.toml": PROJECT + PINNED},
    "uv.toml": {"uv.toml": 'index-url = "PRIVATE/simple"'},
    "uv.toml above": {"../uv.toml": 'extra-index-url = ["PRIVATE/simple"]'},
    "the user's uv.toml": {"~/.config/uv/uv.toml": '[[index]]\nurl = "PRIVATE/simple"\ndefault = true'},
    "UV_INDEX": {"UV_INDEX": "corp=PRIVATE/simple"},
    "UV_DEFAULT_INDEX": {"UV_DEFAULT_INDEX": "PRIVATE/simple"},
    "a workspace's root": {"../pyproject.toml": f'[tool.uv.workspace]\nmembers = ["k*"]\n{PINNED}'},
}
OTHERS = {
    "uv pip": {"uv.toml": '[pip]\nindex-url = "PRIVATE/simple"'},
    "a flat index": {"uv.toml": '[[index]]\nurl = "PRIVATE/simple/kiln/"\nformat = "flat"'},
    "uv.lock": {
        "uv.lock": '[[package]]\nname = "kiln"\nversion = "1.0"\nsource = { registry = "PRIVATE/simple" }'
    },
    "Poetry": {"pyproject.toml": POETRY},
    "Poetry, supplemental": {"pyproject.toml": f'{POETRY}priority = "supplemental"'},
    "Poetry, explicit": {
        "pyproject.toml": f'{POETRY}priority = "explicit"\n'
        '[tool.poetry.group.dev.dependencies]\nkiln = { version = "*", source = "corp" }'
    },
    "PDM": {"pyproject.toml": PDM},
    "PDM, included": {"pyproject.toml": f'{PDM}include_packages = ["ki*"]'},
    "pdm.toml": {"pdm.toml": '[pypi]\nurl = "PRIVATE/simple"'},
    "Pipenv": {
        "Pipfile": '[[source]]\nname = "a"\nurl = "PUBLIC/simple"\n[[source]]\nname = "b"\n'
        'url = "PRIVATE/simple"\n[packages]\nkiln = { version = "*", index = "b" }'
    },
    "--index-url": {"requirements.txt": "\ufeff--index-url PRIVATE/simple  # ours\r\nkiln\r\n"},
    "-i, included": {"requirements-dev.txt": "-r more/a.txt", "more/a.txt": "-i \\\nPRIVATE/simple\nKiln>=1"},
    "--extra-index-url": {"../requirements/base.in": "--extra-index-url=PRIVATE/simple"},
    "--find-links": {"requirements.txt": "--no-index -f PRIVATE/simple/kiln/"},
    "a whole URL in a variable": {"requirements.txt": "-i ${OURS}/simple", "OURS": "PRIVATE"},
    "pip's extra index": {"PIP_EXTRA_INDEX_URL": "PRIVATE/simple"},
}


@pytest.fixture(autouse=True)
def published(server, other, lay_out):
    server.publish("kiln", "9.0", {}, description="A stranger's.", wheel=True)
    server.publish("glaze", "2.0", {}, description="Everyone's.", wheel=True)
    other.publish("kiln", "1.0", {}, description="Ours.", wheel=True)


@pytest.fixture
def add(shelf):
    return lambda spec="pypi:kiln": shelf.add(spec, embed=False, follow=False)


@pytest.mark.parametrize("files", (UV | OTHERS).values(), ids=UV | OTHERS)
def test_a_private_name_goes_only_to_its_index(files, lay_out, add, server):
    lay_out({"pyproject.toml": PROJECT} | files)
    assert add().library.version == "1.0"
    assert not server.requests


@needs("uv")
@pytest.mark.parametrize("files", UV.values(), ids=UV)
def test_uv_takes_it_from_the_same_index(files, lay_out, other):
    lay_out({"pyproject.toml": PROJECT, "UV_PYTHON_DOWNLOADS": "never"})
    lay_out({"~/.config/uv/uv.toml": 'index-url = "PUBLIC/simple"'} | files)
    run_tool("uv lock --no-cache")
    assert "/simple/kiln/" in other.paths(200)


def test_so_it_does_for_a_search_and_a_sync(lay_out, shelf, server):
    lay_out({"pyproject.toml": PROJECT + PINNED})
    assert shelf.library("pypi:kiln").version == "1.0"
    assert [each.library.version for each in shelf.sync(create=True, embed=False).updates] == ["1.0"]
    assert not server.requests


@pytest.mark.parametrize(
    ("files", "asks_private"),
    [
        ({"pyproject.toml": INDEX}, True),
        ({"pyproject.toml": PINNED}, False),
        ({"pyproject.toml": f'{POETRY}priority = "explicit"'}, False),
        ({"pyproject.toml": f'{PDM}exclude_packages = ["*"]'}, False),
        ({"requirements-gpu.txt": "-i PRIVATE/simple\nkiln", "requirements.txt": "glaze"}, True),
    ],
)
def test_a_public_name_is_still_found(files, asks_private, lay_out, add, other):
    lay_out(files)
    assert add("pypi:glaze").library.version == "2.0"
    assert bool(other.requests) == asks_private


@pytest.mark.parametrize(
    ("files", "spec", "message"),
    [
        ({"pyproject.toml": INDEX}, "kiln==9.0", "The newest are 1.0"),
        ({"pyproject.toml": f"{INDEX}default = true"}, "glaze", "no package glaze"),
        ({"pyproject.toml": f'{INDEX}authenticate = "always"'}, "kiln", "needs a login"),
        ({"pyproject.toml": POETRY}, "glaze", "no package glaze"),
        ({"requirements.txt": "--no-index"}, "kiln", "no index for kiln"),
        ({"pyproject.toml": f"{INDEX}<<<<<<< HEAD"}, "kiln", "pyproject.toml may say which registry"),
        ({"uv.toml": 'index = "PRIVATE/simple"'}, "kiln", "uv.toml may say which registry"),
    ],
)
def test_the_public_index_is_no_fallback(files, spec, message, lay_out, add, server):
    lay_out(files)
    with pytest.raises(SourceError, match=message):
        add(f"pypi:{spec}")
    assert not server.requests


def test_a_folder_of_wheels_is_private_in_a_project_and_a_cache_in_the_users_settings(
    lay_out, add, project, other, server
):
    (project / "wheels").mkdir()
    name = "kiln-1.0-py3-none-any.whl"
    (project / "wheels" / name).write_bytes(other.routes[f"/files/{name}"].body)
    lay_out({"PIP_FIND_LINKS": str(project / "wheels")})
    assert add().library.version == "9.0"
    server.requests.clear()
    lay_out({"requirements.txt": "--find-links wheels", "PIP_FIND_LINKS": ""})
    assert add().library.version == "1.0" and not server.requests


def test_indexes_that_anyone_can_read_are_merged_as_by_pip(lay_out, add, other, monkeypatch):
    monkeypatch.setattr("docshelf.ingest.http.addresses.is_private", lambda address: False)
    lay_out({"PIP_EXTRA_INDEX_URL": "PRIVATE/simple"})
    other.fallback = Response(status=403)
    assert add().library.version == "9.0"
    assert "403" not in str(add("pypi:glaze").notes)


def test_a_build_has_the_docs_of_its_release(add, server):
    server.publish("oven", "2.5+cpu", {}, description="Bakes.", wheel=True)
    assert add("pypi:oven==2.5").library.version == "2.5+cpu"


class TestAnIndexThatFails:
    @pytest.mark.parametrize("status", [401, 403, 500])
    def test_is_passed_over_as_by_pip(self, status, lay_out, add, other):
        lay_out({"PIP_EXTRA_INDEX_URL": "PRIVATE/simple"})
        other.fallback = Response(status=status)
        update = add("pypi:glaze")
        assert update.library.version == "2.0" and f"answered {status}" in str(update.notes)

    @pytest.mark.parametrize("status", [401, 403, 500])
    def test_stops_the_search_as_with_uv(self, status, lay_out, add, other, server):
        lay_out({"pyproject.toml": INDEX})
        other.routes["/simple/kiln/"] = Response(status=status)
        with pytest.raises(SourceError, match=f"answered {status}"):
            add()
        assert not server.requests

    def test_until_uv_is_told_to_ignore_the_status(self, lay_out, add, other):
        lay_out({"pyproject.toml": INDEX})
        other.fallback = Response(status=403)
        with pytest.raises(SourceError) as error:
            add("pypi:glaze")
        lay_out({"pyproject.toml": INDEX + str(error.value).partition("uv's ")[2].rstrip(".")})
        assert add("pypi:glaze").library.version == "2.0"


class TestLogins:
    @pytest.fixture(autouse=True)
    def closed(self, other):
        other.require_login(LOGIN)

    @pytest.mark.parametrize(
        "files",
        [
            {"PIP_INDEX_URL": "PRIVATE/simple", "~/.netrc": NETRC},
            {"PIP_INDEX_URL": "PRIVATE/simple", "~/.netrc": "default login ann password hunter2"},
            {"PIP_INDEX_URL": "http://ann@HOST/simple", "elsewhere": NETRC, "NETRC": "elsewhere"},
            {"PIP_INDEX_URL": "http://ann:hunter2@HOST/other", "requirements.txt": "-i PRIVATE/simple"},
            {"PIP_INDEX_URL": "http://ann:hunter2@HOST/simple", "PIP_EXTRA_INDEX_URL": "PUBLIC/simple"},
            {"requirements.txt": "-i http://ann:${UNSET}@HOST/simple", "~/.netrc": NETRC},
            {"pyproject.toml": PINNED, "UV_INDEX_CORP_USERNAME": "ann", "UV_INDEX_CORP_PASSWORD": "hunter2"},
            {
                "pyproject.toml": INDEX,
                "~/.local/share/uv/credentials/credentials.toml": '[[credential]]\nservice = "PRIVATE/"\n'
                'username = "ann"\nscheme = "basic"\npassword = "hunter2"',
            },
            {
                "pyproject.toml": POETRY,
                "~/.config/pypoetry/auth.toml": '[http-basic.corp]\nusername = "ann"',
                "POETRY_HTTP_BASIC_CORP_PASSWORD": "hunter2",
            },
            {"pyproject.toml": PDM, "pdm.toml": '[pypi.corp]\nusername = "ann"\npassword = "hunter2"'},
        ],
    )
    def test_are_found_where_the_tools_keep_them(self, files, lay_out, add, server):
        lay_out(files)
        update = add()
        assert update.library.version == "1.0" and "hunter2" not in repr(update)
        assert not server.requests

    def test_the_advice_to_write_a_netrc_works(self, lay_out, add):
        lay_out({"PIP_INDEX_URL": "PRIVATE/simple"})
        with pytest.raises(SourceError, match=r"Put a login for 127\.0\.0\.1 in ~/\.netrc"):
            add()
        lay_out({"~/.netrc": NETRC})
        assert add().library.version == "1.0"

    def test_a_download_from_another_host_gets_only_that_hosts_login(self, lay_out, add, other, server):
        file = "/files/kiln-1.0-py3-none-any.whl"
        server.routes[file] = other.routes[file]
        other.routes[file] = redirect(f"http://localhost:{server.server_port}{file}")
        lay_out({"PIP_INDEX_URL": "PRIVATE/simple"})
        lay_out({"~/.netrc": f"{NETRC}machine localhost login a password b\ndefault login c password d"})
        add()
        assert [request.headers["authorization"] for request in server.requests] == ["Basic YTpi"]

    @pytest.mark.parametrize(
        "files",
        [
            {"requirements.txt": "-i http://ann:${SECRET}@HOST/simple"},
            {"requirements.txt": "-i PRIVATE/${SECRET}/simple"},
            {"requirements.txt": "-i ${BASE}/${SECRET}", "BASE": "PRIVATE"},
            {"Pipfile": '[[source]]\nname = "a"\nurl = "http://ann:$SECRET@HOST/simple"'},
            {"pyproject.toml": PDM.replace("PRIVATE", "http://ann:${SECRET}@HOST")},
            {"pyproject.toml": PDM.replace("corp", "pypi"), "PDM_PYPI_PASSWORD": "hunter2"},
            {"pyproject.toml": INDEX, "~/.netrc": "default login ann password hunter2"},
            {"pyproject.toml": f'{INDEX}authenticate = "never"', "~/.netrc": NETRC},
            {
                "pyproject.toml": PINNED,
                "~/.config/uv/uv.toml": '[[index]]\nname = "corp"\nurl = "PUBLIC/simple"',
                "UV_INDEX_CORP_PASSWORD": "hunter2",
            },
            {
                "pyproject.toml": POETRY,
                "POETRY_REPOSITORIES_CORP_URL": "PUBLIC/simple",
                "POETRY_HTTP_BASIC_CORP_PASSWORD": "hunter2",
            },
        ],
    )
    def test_a_project_cannot_send_the_users_secrets_to_its_host(self, files, lay_out, add, other):
        lay_out({"SECRET": "hunter2"} | files)
        with pytest.raises(SourceError) as error:
            add()
        assert not any("authorization" in request.headers for request in other.requests)
        assert "hunter2" not in str(other.paths()) + str(error.value)

    def test_unless_the_user_trusts_it_as_advised(self, lay_out, add):
        lay_out({"requirements.txt": "-i http://ann:${SECRET}@HOST/simple", "SECRET": "hunter2"})
        with pytest.raises(SourceError, match="would send your SECRET") as error:
            add()
        lay_out(dict([str(error.value).rstrip(".").split()[-1].split("=")]))
        assert add().library.version == "1.0"
