"""Each step that a message about asking recommends is taken here, and works."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from importlib.metadata import distribution
from io import StringIO
from pathlib import Path

import pytest

from docshelf.cli import main
from tests.conftest import ROOT, TIDEWATER
from tests.support.models.server import Turn, model_server
from tests.support.projects import needs

__all__ = ["model_server"]

QUESTION = "How do I retry a job?"


@pytest.fixture
def run(shelf, model_server, capsys, monkeypatch):
    shelf.add(TIDEWATER, name="tidewater", embed=False)

    def run(command, status=0, typed=""):
        monkeypatch.setattr("sys.stdin", StringIO(typed))
        assert main(shlex.split(command.removeprefix("docshelf "))) == status
        return capsys.readouterr()

    return run


def advice(output):
    return re.findall(r"`(docshelf .*?)`", output.err)[-1]


def test_chats_are_started_listed_and_resumed(run):
    started = run(advice(run("chat --resume", 1)), typed=QUESTION)
    assert QUESTION in run(advice(run("chat --resume nope", 1))).out
    assert QUESTION in run(started.err.partition("To carry on: ")[2]).err


def test_picks_that_outgrow_a_chats_budget_fit_the_one_that_is_named(run):
    told = run("chat --budget 100", 1, typed=f"{QUESTION}\n/pick tidewater/guide/retries.md").err
    resume, budget = told.partition("To carry on: ")[2], re.search(r"--budget \d+", told)[0]
    assert "Picked: tidewater" in run(f"{resume} {budget}", typed="/pick tidewater/guide/retries.md").out


def test_eval_gets_its_questions_and_its_vectors(run):
    save = advice(run("eval", 1)).replace("REF", "Backoff").replace("TEXT", shlex.quote(QUESTION))
    run(save)
    run(advice(run("eval")))
    assert "hybrid" in run("eval").out


def test_a_local_model_answers_where_there_is_no_key(run, monkeypatch, tmp_path):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    option = re.search(r"--model ollama:ID", run("ask retry").err)[0]
    assert "The docs say" in run(f"ask retry {option.replace('ID', 'local')}").out


def test_a_model_that_ollama_lacks_is_named_in_the_command(run, model_server):
    model_server.script(Turn("model not found", status=404))
    assert "`ollama pull qwen3:8b`" in run("ask retry --model ollama:qwen3:8b", 1).err


def test_a_larger_window_is_asked_of_ollama(run, monkeypatch):
    question = "retry " * 12_000
    assert "raise OLLAMA_CONTEXT_LENGTH" in run(f"ask '{question}' --model ollama:local", 1).err
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "32768")
    run(f"ask '{question}' --model ollama:local")


def test_bedrock_takes_the_id_that_is_given_as_an_example(run):
    told = run("ask retry --model bedrock:anthropic.claude-sonnet-5-5", 1).err
    run(f"ask retry --model {told.split()[-1].rstrip('.')}")


@pytest.mark.skipif(os.name == "nt", reason="makes symbolic links")
@pytest.mark.parametrize(
    ("installer", "hidden"), [("pip", "boto"), pytest.param("uv", ("boto", "pip"), marks=needs("uv"))]
)
def test_the_command_for_missing_packages_installs_them(run, tmp_path, installer, hidden):
    python = environment_without(hidden, tmp_path / "own env")
    wheels = repack(["boto3", "botocore"], tmp_path / "wheels")
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels, "UV_OFFLINE": "1", "UV_FIND_LINKS": wheels}
    offline |= {"UV_CACHE_DIR": str(tmp_path / "cache"), "PIP_NO_COMPILE": "0"}
    ask = [python, "-m", "docshelf", "ask", "retry", "--model", "bedrock:us.anthropic.claude-sonnet-5-5"]
    told = subprocess.run(ask, capture_output=True, text=True, cwd=ROOT).stderr
    command = told.partition("Run: ")[2]
    assert ("uv pip" in command) == (installer == "uv"), told
    subprocess.run(command, shell=True, check=True, env=os.environ | offline)
    assert "The docs say" in subprocess.check_output(ask, text=True, cwd=ROOT)


def environment_without(prefixes, folder):
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if entry.name.startswith(prefixes):
            continue
        if entry.suffix == ".dist-info":  # uv does not follow a link to one
            shutil.copytree(entry, packages / entry.name)
        else:
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def repack(names, folder):
    """Wheels of installed packages, less the data of the services that are not used here."""
    folder.mkdir()
    for installed in map(distribution, names):
        with zipfile.ZipFile(folder / f"{installed.name}-{installed.version}-py3-none-any.whl", "w") as wheel:
            for file in installed.files:
                if not re.search(r"\.pyc$|/data/(?!bedrock-runtime)[^/]+/", str(file)):
                    wheel.write(file.locate(), str(file))
    return str(folder)
