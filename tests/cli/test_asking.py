"""`ask` and `chat` as a user meets them: in a pipe, and on a terminal."""

import io
import json
import os
import re
import select
import subprocess
import sys
import time

import pytest

from docshelf.cli import main
from tests.answers.test_ask import PASSWORDS, QUESTION, SETTING, refs
from tests.support.asking import model, model_server, no_key, own_openai, server, shelf, shelf_home
from tests.support.models.server import Cite, Turn, text_of

__all__ = ["model", "model_server", "no_key", "own_openai", "server", "shelf", "shelf_home"]


HOSTILE = "Try \x1b[2J this &#x202e; [bold red]markup[/] and <name>, or [a link](https://x.example/\x1b]8;;)."


@pytest.fixture
def run(server, shelf, capsys, monkeypatch):
    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status = main([*arguments, "-l", "web"])
        return status, *capsys.readouterr()

    return run


def test_ask_ends_with_sources_and_usage(server, run):
    server.script(Turn([Cite("Pass it.", block=1), "\n"]))
    status, out, err = run("ask", QUESTION, "--pick", SETTING)
    assert (status, err) == (0, "")
    assert out.startswith(f"Pass it. [1]\n\nSources:\n[1] {SETTING}\n    file:")
    assert '"Pass `timeout` in seconds to `fetch`."' in out
    assert out.splitlines()[-1].startswith("Tokens: ")


def test_ask_as_json(run):
    answer = json.loads(run("ask", QUESTION, "--json")[1])
    assert set(answer["citations"][0]) == {"ref", "url", "quote", "version"}
    assert answer["usage"]["output"] > 0
    assert answer["complete"]


def test_ask_with_no_key_quotes(no_key, run):
    status, out, err = run("ask", "What may a banner hold?")
    assert status == 0
    assert out.startswith("Quotations")
    assert "\ufffd[2J escape codes" in out
    assert err.count("\n") == 1
    assert "ANTHROPIC_API_KEY" in err


def test_ask_with_a_wrong_key_is_one_line(run, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
    status, out, err = run("ask", QUESTION)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "ANTHROPIC_API_KEY" in err


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        (Turn("Pass the", stop_reason="max_tokens"), "cut off"),
        (Turn("Pass the", stop_reason="refusal"), "refused"),
        (Turn("Pass the", broken="end"), "broke off"),
    ],
)
def test_an_unfinished_answer_fails(server, run, turn, told):
    server.script(turn)
    status, out, err = run("ask", QUESTION)
    assert status == 1
    assert told in err
    assert out.startswith("Pass the\n\n[Incomplete")


def test_suggestions_and_steps_are_shown(server, run):
    server.script(refs(SETTING), Turn(calls=[("search", {"query": "log \x1b[2J in"})]))
    status, _, err = run("ask", QUESTION, "--suggest", "--explore", "--budget", "200")
    assert status == 0
    assert err.startswith(f"Suggested {SETTING} (")
    assert "Searching for log \ufffd[2J in" in err


def test_show_prompt_needs_no_key(no_key, own_openai, server, run):
    status, out, _ = run("ask", QUESTION, "--show-prompt")
    assert (status, server.requests) == (0, [])
    assert f'<search_result source="{SETTING}"' in out
    with pytest.raises(SystemExit, match="2"):
        run("ask", QUESTION, "--show-prompt", "--explore")


def test_chat_commands(server, run):
    typed = [
        "/help",
        "/toc cookie",
        "/pick Passwords",
        "/context",
        QUESTION,
        "/context",
        "/usage",
        "/drop",
        "/context",
    ]
    status, out, _ = run("chat", "--budget", "200", typed="\n".join([*typed, "/quit", "Never asked"]))
    assert (status, len(server.requests)) == (0, 1)
    expected = [
        "/pick REF",
        "#async-cookies | Async > Async cookies",
        "goes with the next question",
        "Sources:",
    ]
    expected += [f"{SETTING} | searched", "Tokens: 3 in", "Picked: nothing", "seen none of the docs"]
    assert re.search(".*".join(map(re.escape, expected)), out, re.DOTALL)


def test_chat_outlives_errors_and_is_resumed(server, run):
    server.script(Turn(status=400))
    status, out, err = run("chat", "--pick", "Passwords", typed="/nope\n/pick Nowhere\nFirst?\nSecond?\n")
    assert status == 1
    assert all(text in err for text in ["no command /nope", "Nowhere", "400"])
    assert PASSWORDS in out
    latest = json.loads(run("chat", "--list", "--json")[1])[0]
    assert (latest["title"], latest["id"]) == ("Second?", err.split()[-1])
    assert run("chat", "--resume", typed="Third?")[0] == 0
    assert "Second?" in text_of(server.requests[-1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_piped_questions_arrive_as_they_were_written(server, shelf, encoding):
    question = "Où est le délai d'attente, déjà réglé ?"
    result = subprocess.run(
        [sys.executable, "-m", "docshelf", "chat", "--model", "ollama:local"],
        input=f"/usage\r\n{question}\r\n".encode(encoding),
        env=os.environ | {"PYTHONIOENCODING": "cp1251"},  # as a Windows code page would be
        capture_output=True,
    )
    assert (result.returncode, len(server.requests)) == (0, 1), result.stderr
    assert f"Question: {question}\n" in f"{text_of(server.requests[0])}\n"


class Terminal:
    def __init__(self, *arguments):
        import pty

        self.screen = ""
        self.control, device = pty.openpty()
        # Opening the device makes it the controlling terminal, which turns Ctrl-C into a signal.
        # A background job ignores that signal, and so would its child.
        code = (
            "import os, signal; os.open(os.ttyname(0), os.O_RDWR);"
            "signal.signal(signal.SIGINT, signal.default_int_handler);"
            "from docshelf.cli import main; exit(main())"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-c", code, *arguments],
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
        )
        os.close(device)

    def type(self, keys, until):
        start, deadline = len(self.screen), time.monotonic() + 60
        os.write(self.control, keys.encode())
        for text in until:
            while text not in self.screen[start:]:
                assert time.monotonic() < deadline, self.screen
                if select.select([self.control], [], [], 1)[0]:
                    self.screen += os.read(self.control, 65536).decode(errors="replace")
            start = self.screen.index(text, start)


@pytest.mark.skipif(sys.platform != "linux", reason="drives a Linux pseudo-terminal")
def test_chat_on_a_terminal(server, shelf):
    ready = "\x1b[?2004h"  # the prompt turns on bracketed paste
    server.script(Turn("Once upon a time", broken="hang"), f"{HOSTILE}\n\n**Bold** end.")
    terminal = Terminal("chat", "-l", "web", "--budget", "100")
    try:
        terminal.type("", until=[ready])
        terminal.type("Tell a story\r", until=["Once upon"])
        terminal.type("\x03", until=["Stopped", ready])
        terminal.type("discarded\x03", until=[ready])
        terminal.type("\x1b[A again\r", until=["Tokens:", ready])
        terminal.type("\x04", until=["--resume"])
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
        os.close(terminal.control)
    assert text_of(server.requests[1]).partition("Question: ")[2] == "Tell a story again"
    assert "[bold red]markup[/] and <name>" in terminal.screen
    assert "\x1b[1mBold\x1b[0m end." in terminal.screen
    assert [code for code in ["\x1b[2J", "\u202e", "\x1b]8;;)"] if code in terminal.screen] == []
