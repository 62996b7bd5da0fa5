"""Which libraries a call takes, and which it waits for."""

import pytest

from tests.conftest import write


@pytest.fixture(autouse=True)
def packages(shelf, server):
    for name in ("glaze", "stoneware"):
        for version in ("1.0", "2.0"):
            text = f"# Firing\n\n## Heat\n\nHeat the kiln for {name} {version}.\n"
            server.publish(name, version, {"docs/a.md": text})
        shelf.add(f"pypi:{name}")


def test_one_library_several_or_all(call, project):
    write(project, {"docshelf.toml": '[libraries]\nglaze = "pypi:glaze"'})
    for library, expected in [
        (None, [True, False]),
        ("stoneware", [False, True]),
        (["glaze", "pypi:stoneware==1.0"], [True, True]),
        ("*", [True, True]),
    ]:
        found = call("search_docs", question="How do I heat the kiln?", library=library)
        assert [f"for {name} " in found for name in ("glaze", "stoneware")] == expected, library


def test_no_version_is_fetched_for_a_library_that_is_not_searched(call, server, project):
    write(project, {"requirements.txt": "glaze==1.0\nstoneware==1.0"})
    server.requests.clear()
    assert "for stoneware 1.0" in call("search_docs", question="How do I heat the kiln in stoneware?")
    assert not [path for path in server.paths() if "glaze" in path]


def test_contents_by_path_and_depth(call):
    assert "#heat" in call("get_toc", library="glaze/docs/a.md")
    assert (
        call("get_toc", library="glaze", path="docs", depth=1)
        .splitlines()[-1]
        .startswith("glaze/docs/a.md#firing | Firing")
    )


def test_what_the_description_of_search_promises(call, server):
    code = 'class Kiln:\n    def fire(self, cone: int):\n        """Raises ColdError if it is not lit."""\n'
    server.publish("pottery", "1.0", {"README.md": "# Pottery\n\nFor pots.\n", "pottery/__init__.py": code})
    assert "def fire(" in call("search_docs", question="Kiln.fire", library="pypi:pottery")
    traceback = (
        'Traceback (most recent call last):\n  File "/app/heat.py", line 1, in <module>\n'
        '  File "/app/.venv/lib/python3.12/site-packages/pottery/__init__.py", line 3, in fire\n'
        "pottery.ColdError: the kiln is not lit"
    )
    found = call("search_docs", question=traceback)
    assert "Raises ColdError" in found and "glaze" not in found
