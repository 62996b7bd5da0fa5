from concurrent.futures import ThreadPoolExecutor

import pytest

from docshelf import DocshelfError, Shelf
from tests.conftest import write


def installed(folder, version):
    info = f".venv/lib/python3.12/site-packages/glaze-{version}.dist-info/METADATA"
    return write(folder, {"requirements.txt": "glaze", ".venv/pyvenv.cfg": "", info: ""})


def test_a_shelf_works_in_the_project_that_it_is_given(shelf, server, project, tmp_path, monkeypatch):
    for version in ("1.0", "2.0"):
        server.publish("glaze", version, {"README.md": f"# Glaze\n\nRelease {version}\n"})
    monkeypatch.setenv("VIRTUAL_ENV", str(installed(project, "2.0") / ".venv"))
    elsewhere = installed(tmp_path / "elsewhere", "1.0")
    shelf.add("pypi:glaze", embed=False)
    with Shelf(shelf.path, project=elsewhere) as theirs, ThreadPoolExecutor(2) as pool:
        theirs.sync(create=True, embed=False)
        texts = pool.map(lambda each: each.read("glaze/README.md"), [theirs, shelf] * 10)
        assert [text.split()[-1] for text in texts] == ["1.0", "2.0"] * 10
        theirs.picks.save("mine", "Glaze", project=True)
        assert [each.name for each in theirs.picks.list()] == ["mine"] and shelf.picks.list() == []
    assert "[picks.mine]" in (elsewhere / "docshelf.toml").read_text()
    assert not (project / "docshelf.toml").exists()
    with pytest.raises(DocshelfError, match="There is no folder"):
        Shelf(shelf.path, project=tmp_path / "absent")
