"""Real git repositories, under settings that are the test's own."""

import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def git_home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("GIT_") or name == "XDG_CONFIG_HOME":
            monkeypatch.delenv(name)
    home = tmp_path / "git-home"
    home.mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / ".gitconfig"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


def git(folder, *arguments):
    who = ["-c", "user.name=Potter", "-c", "user.email=potter@example.org"]
    command = ["git", *who, "-C", str(folder), *map(str, arguments)]
    return os.fsdecode(subprocess.run(command, capture_output=True, check=True).stdout)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Add")
