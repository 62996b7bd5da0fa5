"""The suite's own checks can fail."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT, assert_no_crash, write

SKIPPING = {
    "test_module.py": "import pytest\npytest.importorskip('not_there')\n",
    "test_single.py": (
        "import pytest\n"
        "@pytest.mark.skip(reason='by a mark')\ndef test_marked(): pass\n"
        "def test_called(): pytest.skip('by a call')\n"
        "def test_plain(): pass\n"
    ),
}


@pytest.mark.parametrize(
    ("switch", "status", "summary"),
    [("", 0, "1 passed, 3 skipped in"), ("1", 1, "1 failed, 1 passed, 2 errors in")],
)
def test_the_switch_makes_every_kind_of_skip_a_failure(switch, status, summary, tmp_path):
    options = ["-ra", "-p", "tests.conftest", "--continue-on-collection-errors"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *options, write(tmp_path / "suite", SKIPPING)],
        cwd=ROOT,
        env=os.environ | {"DOCSHELF_TEST_NO_SKIPS": switch},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, summary in result.stdout) == (status, True), result.stdout
    assert all(reason in result.stdout for reason in ("not_there", "by a mark", "by a call"))


def test_an_unforeseen_error_counts_as_a_crash(monkeypatch, capsys):
    from docshelf.cli import main

    monkeypatch.setattr("docshelf.Shelf.libraries", lambda self: 1 / 0)
    assert main(["list"]) == 1
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        assert_no_crash(capsys.readouterr().err)
