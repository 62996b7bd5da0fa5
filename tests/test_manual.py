"""The manual's examples run and print what it shows. docs/contributing.md says how to write one."""

import asyncio
import doctest
import inspect
import io
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import reduce
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from markdown_it import MarkdownIt

from docshelf import types
from docshelf.answers.answer import Answer
from docshelf.assistant.messages import Citation
from docshelf.changes import report
from docshelf.cli import main
from docshelf.cli.parser import build_parser
from docshelf.evaluation.compare import Comparison
from docshelf.ingest.headings import parse
from docshelf.mcp.tools import ShelfServer
from tests.conftest import ROOT, TIDEWATER, assert_no_crash, write
from tests.support.agents import call_once
from tests.support.models.server import answer_from_passages, model_server
from tests.support.projects import project, server
from tests.support.sites import html

__all__ = ["model_server", "project", "server"]

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = runpy.run_path(str(ROOT / "scripts/cli_reference.py"))
# A command may be another's argument, as in `eval "$(docshelf completion bash)"`.
COMMAND = re.compile(r'(?:^|(\$\()| -- )(?:docshelf|scripts/run) (?P<words>.*?)(?(1)\)"|(?: > \S+)?)$')
PLACEHOLDERS = {"LIBRARY": "tidewater", "REF": "Backoff", "NAME": "retries", "@NAME": "@retries"}
SAVED_AS = {"toml": "docshelf.toml", "jsonl": "questions.jsonl", "pytb": "error.txt"}
PROGRESS = re.compile(r"^(Copying|Downloading|Reading|Embedding|Scoring)(\.\.\.|: .*)\n", re.MULTILINE)
# These move with the ranking's weights, and between CPUs, whose int8 arithmetic is not the same.
SCORE = re.compile(r"(?<=\(score )[\d.]+")
FIGURE = re.compile(r" *\d[\d.,]*")
CLICK = {
    "docs/prompts.md": "# Prompts\n\nAsk the user to confirm, or prompt for a password.\n",
    "click/__init__.py": 'def password_option():\n    """Prompt for a password."""\n',
}
INSTALLED = ".venv/lib/python3.11/site-packages"


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def code_spans(page):
    return [
        span.content for token in tokens(page) for span in token.children or () if span.type == "code_inline"
    ]


def commands_in_sentences(page):
    """A bare `docshelf add` names the command, and is not one to run."""
    spans = dict.fromkeys(span for span in code_spans(page) if span.startswith("docshelf "))
    return [span for span in spans if span != "docshelf add"]


def has_examples(page):
    if page.name in ("cli.md", "benchmarks.md", "coverage.md", "tasks-measured.md"):  # no commands to run
        return False
    if page.name == "team.md":  # tests/test_team_manual.py runs it
        return False
    return commands_in_sentences(page) or any(
        kind == "pycon" or any(COMMAND.search(line.removeprefix("$ ")) for line in text.splitlines())
        for kind, text in blocks(page)
    )


def normalised(output):
    """Without what differs between runs: paths, ports, tokens, scores and progress."""
    output = SCORE.sub("", PROGRESS.sub("", output)).replace(str(Path.cwd()), "/home/you/docshelf")
    output = output.replace(os.environ["XDG_STATE_HOME"], "/home/you/.local/state")
    return (
        re.sub(
            r"(?<=127\.0\.0\.1:)\d+|(?<=0\.0\.0\.0:)\d+|(?<=key=)[\w-]+|(?<=tokens/mcp-)\w+", "", output
        ).strip()
        + "\n"
    )


def assert_shows(shown, output, is_measurement=False):
    """A measurement of search may have other figures, and no misses to list."""
    shown, output = (
        FIGURE.sub(" N", each) if is_measurement else each for each in map(normalised, (shown, output))
    )
    left_out = r"(?:.*\n)*?" if is_measurement else r"(?:.*\n)+?"
    pattern = "".join(left_out if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    assert re.fullmatch(pattern, output), f"The manual shows:\n{shown}\nBut docshelf prints:\n{output}"


@contextmanager
def serving(command, *options):
    """What a server prints before it waits."""
    last = "\nhttp://" if command == "serve" else "claude mcp add"
    arguments = [sys.executable, "-m", "docshelf", command, *options, "--port", "0"]
    variables = {"DOCSHELF_TOKEN": "a-secret-of-the-team"} if "--host" in options else {}
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=variables | os.environ
    ) as process:
        try:
            output = ""
            while last not in output:
                line = process.stdout.readline()
                assert line, output
                output += line
            yield output
        finally:
            process.terminate()


class Terminal:
    """Runs the manual's commands, with every outside service on loopback."""

    def __init__(self, site, monkeypatch):
        self.site, self.monkeypatch = site, monkeypatch

    def run(self, line, status=0):
        command = COMMAND.search(line)["words"].replace("https://example.org", self.site.url)
        command = re.sub(r'"\$\(cat (\S+)\)"', lambda cat: shlex.quote(Path(cat[1]).read_text()), command)
        arguments = [PLACEHOLDERS.get(word, word) for word in shlex.split(command, comments=True)]
        if "--embedder" in arguments:  # it needs an extra, which has tests of its own
            build_parser().parse_args(arguments)
            return ""
        if arguments[0] == "serve" or {"--port", "--host"} & set(arguments):
            with serving(*(word.replace("PORT", "0") for word in arguments)) as output:
                return output
        if arguments == ["mcp"]:
            subprocess.run([sys.executable, "-m", "docshelf", "mcp"], input=b"", check=True, timeout=120)
            return ""
        self.monkeypatch.setattr("sys.stdin", io.StringIO("How long are dead letters kept?\n"))
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
            returned = main(arguments)
        assert_no_crash(printed.getvalue())
        assert returned == status, f"{line}\n{printed.getvalue()}"
        return printed.getvalue()

    @contextmanager
    def without_a_model(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("ANTHROPIC_API_KEY")
            yield

    def replay(self, block):
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            with self.without_a_model():
                output = self.run(line, status=int(shown.startswith("docshelf: ")))
            if not re.search(r"\bclick\b", block) or "docshelf sync" in line:
                assert_shows(shown, output, is_measurement=line.split()[1] in ("compare", "eval"))

    def doctest(self, block, names):
        test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
        said = io.StringIO()
        with self.without_a_model():
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, out=said.write, clear_globs=False).failed, said.getvalue()
        names.update(test.globs)


@pytest.fixture
def terminal(project, server, model_server, monkeypatch):
    shutil.copytree(ROOT / "data", project / "data")
    shutil.copytree(TIDEWATER, project / "docs")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(project))
    model_server.default = lambda body: (
        '{"refs": ["tidewater/guide/retries.md"]}'
        if "You choose which sections" in json.dumps(body)
        else answer_from_passages(body)
    )
    for version, ref in (("8.1.7", "8.1.7"), ("8.2.0", "8.2.0"), ("8.5.1", "HEAD")):
        server.publish("click", version, CLICK)
        server.push("pallets/click", ref, CLICK)
    server.publish_npm("zod", "4.1.0", {"README.md": "# Zod\n\nSchemas.\n"})
    topics = [f"p{number}.html" for number in range(1, 6)]
    server.routes["/docs/"] = html("Kiln", *topics)
    server.routes.update({f"/docs/{page}": html(f"Topic {page}") for page in topics})
    return Terminal(server, monkeypatch)


def set_the_scene(page, terminal):
    """What a page takes for granted."""
    if page.name not in ("quickstart.md", "sources.md", "files.md", "python.md"):  # these add it themselves
        terminal.run("docshelf add data/tidewater/docs")
    match page.name:
        case "repeats.md":
            text = "# Firing\n\nHeat slowly.\n"
            write(Path("site"), {"docs/firing.md": text, "versioned_docs/version-1.0/firing.md": text})
        case "packages.md":
            metadata = "Metadata-Version: 2.1\nName: click\nVersion: 8.5.1\n\n# Click\n"
            files = {"click-8.5.1.dist-info/METADATA": metadata, "click/__init__.py": "def echo(): ...\n"}
            write(Path(INSTALLED), files)
            write(Path(".venv"), {"pyvenv.cfg": ""})
        case "files.md":
            text = '# Deploying\n\nOur settings:\n\n--8<-- ".env"\n'
            write(Path("notes"), {"deploy.md": text, ".env": "KEY=1\n"})
        case "projects.md":
            terminal.run("docshelf add pypi:click")
            write(Path(), {"pyproject.toml": '[project]\ndependencies = ["click==8.1.7"]\n'})
        case "refreshing.md":
            terminal.run("docshelf add https://example.org/docs/ --name kiln")
            for path in [path for path in terminal.site.routes if path.startswith("/docs/")]:
                terminal.site.routes[path] = html("Down for maintenance", text="We will be back soon.")


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, terminal):
    if "npm:" in "".join(text for _, text in blocks(page)) and not shutil.which("npm"):
        pytest.skip("needs npm")
    set_the_scene(page, terminal)
    names = {}
    for kind, text in blocks(page):
        if kind == "console":
            terminal.replay(text)
        elif kind == "pycon":
            terminal.doctest(text, names)
        elif kind in SAVED_AS:
            write(Path(), {SAVED_AS[kind]: text})
        elif kind == "sh":
            for line in filter(COMMAND.search, text.splitlines()):
                terminal.run(line)
    for line in commands_in_sentences(page):
        terminal.run(line)


def test_output_that_differs_is_noticed():
    assert_shows("one (score 0.50)\n...\nfour\n", "one (score 0.61)\ntwo\nthree\nfour\n")
    for output in (
        "once (score 0.50)\ntwo\nfour\n",
        "one (score 0.50)\ntwo\nfive\n",
        "one (score 0.50)\nfour\n",
    ):
        with pytest.raises(AssertionError):
            assert_shows("one (score 0.50)\n...\nfour\n", output)
    assert_shows("hybrid  0.90\n...\n", "hybrid 10.5\n", is_measurement=True)
    for output, is_measurement in (("hybrid  1.00\n", False), ("keyword  0.90\n", True)):
        with pytest.raises(AssertionError):
            assert_shows("hybrid  0.90\n", output, is_measurement)


def test_the_agents_page_lists_every_tool_and_parameter(tidewater):
    tools = asyncio.run(ShelfServer(tidewater.path).list_tools())
    listed = dict(re.findall(r"^\| `(\w+)\((.*?)\)`", text_of("mcp.md"), re.MULTILINE))
    assert listed == {tool.name: ", ".join(tool.input_schema["properties"]) for tool in tools}


def test_the_call_of_an_agent(tidewater):
    call, _, shown = next(text for kind, text in blocks(ROOT / "docs/mcp.md") if kind == "text").partition(
        "\n"
    )
    arguments = eval(call, {"search_docs": dict})
    assert_shows(shown, asyncio.run(call_once(ShelfServer(tidewater.path), "search_docs", **arguments)))


def test_the_call_of_a_script(tidewater):
    _, _, body, address = shlex.split(re.search(r"^curl .*", text_of("web.md"), re.MULTILINE)[0])
    with serving("serve") as output:
        origin, key = re.search(r"(http://\S+)/\?key=(\S+)", output).groups()
        address = address.replace("http://127.0.0.1:4417", origin).replace("KEY", key)
        with urlopen(Request(address, body.encode(), {"Content-Type": "application/json"})) as reply:
            assert len(json.load(reply)["result"]) == 3


def test_every_setting_stands_on_one_page():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "docshelf").rglob("*.py"))
    listed = dict(re.findall(r"^\| `(DOCSHELF_\w+)` \| (.*?) \|", text_of("settings.md"), re.MULTILINE))
    named, used = (set(re.findall(r"DOCSHELF_\w+", text)) for text in (text_of("settings.md"), source))
    assert named == used, "List each one in docs/settings.md"
    limits = {name: f"{int(size):,}" for name, size in re.findall(r'Limit\("(DOCSHELF_\w+)", (\w+)', source)}
    assert limits == {name: default for name, default in listed.items() if "_MAX_" in name}
    stated = [
        page.name
        for page in PAGES
        if page.parent.name == "docs" and "DOCSHELF_MAX_" in page.read_text("utf-8")
    ]
    assert stated == ["settings.md"]


def test_the_python_page_names_real_parameters_and_fields(shelf):
    page = text_of("python.md")
    methods = re.findall(r"`([\w.]+)\((.*?)\)`", page[page.index("## Methods") : page.index("## Results")])
    assert len(methods) > 20
    for name, parameters in methods:
        if name != "ask":  # which passes its options on
            real = inspect.signature(reduce(getattr, name.split("."), shelf)).parameters
            assert set(re.findall(r"\w+", parameters)) <= real.keys(), name
    classes = vars(types) | vars(report) | {each.__name__: each for each in (Answer, Citation, Comparison)}
    rows = re.findall(r"^\| `(\w+)` \| (`.*) \|$", page[page.index("## Results") :], re.MULTILINE)
    assert len(rows) > 8
    for name, listed in rows:
        assert set(re.findall(r"\w+", listed)) <= inspect.signature(classes[name]).parameters.keys(), name


def test_the_command_reference_is_current():
    assert REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["page"](), "Run scripts/cli_reference.py"


def test_the_files_that_the_manual_names_exist():
    named = [
        span for page in PAGES for span in code_spans(page) if re.match(r"(docshelf|tests|scripts)/", span)
    ]
    assert [span for span in named if not (ROOT / span.split()[0]).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_links_lead_somewhere():
    for page in PAGES:
        spans = [span for token in tokens(page) for span in token.children or ()]
        links = [
            span.attrs.get("href") or span.attrs["src"]
            for span in spans
            if span.type in ("link_open", "image")
        ]
        for path, _, anchor in (link.partition("#") for link in links if not link.startswith("http")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            anchors = [node.anchor for node in parse(target.read_text("utf-8")).nodes] if anchor else [""]
            assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
