"""The command line in this process, for tests that run many commands."""

import pytest

from docshelf.cli import main


@pytest.fixture
def command(capsys):
    def run(*args, status=0):
        capsys.readouterr()
        assert main(list(map(str, args))) == status, capsys.readouterr().err
        return capsys.readouterr()

    return run
