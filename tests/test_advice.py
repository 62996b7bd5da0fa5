"""Whatever the page or an agent can be told has a next step in their own words."""

import ast
import copy
import pickle
import re
from functools import cache
from pathlib import Path
from string import Formatter

import pytest

import docshelf
from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError, SourceError
from docshelf.mcp.next_steps import WITH_PACKAGES, WITH_TOOLS
from docshelf.owner_advice import FOR_OWNER
from docshelf.web.wording import ON_ANY_SHELF, ON_OWN_SHELF, ON_WRITABLE_SHELF

PACKAGE = Path(docshelf.__file__).parent
TABLES = (FOR_OWNER, WITH_TOOLS, WITH_PACKAGES, ON_ANY_SHELF, ON_WRITABLE_SHELF, ON_OWN_SHELF)
PARSER = (PACKAGE / "cli/parser.py").read_text()
OPTIONS = "|".join(re.findall(r'"--(?!version)([a-z-]+)"', PARSER))
COMMAND_LINE = re.compile(rf"`docshelf \w|(?<![\w-])--(no-)?({OPTIONS})(?![\w-])|`Shelf\.")
# Only the command line and Python reach these, or they tell how to start or find a server.
NOT_FOR_CLIENTS = ("cli/", "evaluation/scoring.py", "update/batch.py", "update/copying.py", "hosting/")
# These give options to other programs.
RUN_PROGRAMS = ("ingest/git/", "ingest/files/repository.py", "ingest/packages/npm_command.py")


@cache
def modules():
    paths = sorted(PACKAGE.rglob("*.py"))
    return {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text()) for path in paths}


def is_advice(node):
    if isinstance(node, ast.FunctionDef):
        return bool(node.returns) and "Advice" in ast.unparse(node.returns)
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "Advice"


def bare_advice(node):
    """The strings that speak of the command line, outside an Advice or a function that makes one."""
    if isinstance(node, ast.Constant):
        return [node.value] if isinstance(node.value, str) and COMMAND_LINE.search(node.value) else []
    if isinstance(node, ast.List) and node.elts and ast.unparse(node.elts[0]) == "'docshelf'":
        return [ast.unparse(node)]
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or is_advice(node):
        return []
    return [text for child in ast.iter_child_nodes(node) for text in bare_advice(child)]


def flattened_errors(tree):
    """The lines that format one of our errors into a plain string, which has no advice."""
    ours = re.compile(r"(Docshelf|Source|Format|Limit|NotFound|Budget|Store|Embedder|Model|Fetch)Error")
    for handler in ast.walk(tree):
        if isinstance(handler, ast.ExceptHandler) and handler.name and ours.search(ast.unparse(handler.type)):
            for node in ast.walk(handler):
                formatted = [node.value] if isinstance(node, ast.FormattedValue) else []
                if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".warning"):
                    formatted = node.args[1:]
                if any(ast.unparse(each) == handler.name for each in formatted):
                    yield node.lineno


def test_no_message_that_a_client_can_meet_speaks_of_the_command_line_outside_an_advice():
    found = [
        (name, text)
        for name, tree in modules().items()
        if not name.startswith(NOT_FOR_CLIENTS)
        for text in bare_advice(tree)
        if " " in text or not name.startswith(RUN_PROGRAMS)
    ]
    assert found == []


def test_no_error_loses_its_advice_on_the_way_to_a_client():
    reached = {
        name: tree for name, tree in modules().items() if not name.startswith(("cli/", "evaluation/q"))
    }
    assert [(name, line) for name, tree in reached.items() for line in flattened_errors(tree)] == []


@pytest.mark.parametrize(
    ("code", "is_faulty"),
    [
        ('raise BudgetError(f"Too large. Pass --budget {needed}.")', True),
        ('notes.append("Run `docshelf sync`.")', True),
        ('command = shlex.join(["docshelf", "embed"])', True),
        ('try: f()\nexcept SourceError as error: notes.append(f"Failed. {error}")', True),
        ('try: f()\nexcept SourceError as error: log.warning("Failed. %s", error)', True),
        ('raise BudgetError("Too large.", Advice(Do.RAISE_BUDGET, "Pass --budget 9.", tokens=9))', False),
        ('try: f()\nexcept SourceError as error: log.warning(Notice("Failed.", error))', False),
    ],
)
def test_those_two_checks_see_what_they_are_for(code, is_faulty):
    tree = ast.parse(code)
    assert bool(bare_advice(tree) or list(flattened_errors(tree))) == is_faulty


def test_every_step_has_words_for_agents_and_for_the_page_on_any_server():
    assert WITH_TOOLS.keys() | FOR_OWNER.keys() == set(Do)
    assert ON_ANY_SHELF.keys() | ON_WRITABLE_SHELF.keys() | ON_OWN_SHELF.keys() == set(Do)
    assert ON_ANY_SHELF.keys() | FOR_OWNER.keys() == set(Do)
    assert [text for table in TABLES for text in table.values() if COMMAND_LINE.search(text)] == []


def test_every_advice_gives_the_values_that_its_wordings_use():
    calls = [node for tree in modules().values() for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in filter(is_advice, calls):
        if ast.unparse(call.args[0]).startswith("Do."):
            wordings = [table.get(Do[call.args[0].attr], "") for table in TABLES]
            used = {name for text in wordings for _, name, _, _ in Formatter().parse(text) if name}
            assert used == {each.arg for each in call.keywords}, ast.unparse(call)


def test_advice_survives_wrapping_copying_and_a_worker_process():
    error = SourceError("It is {odd}.", Advice(Do.FORCE_ADD, "Use --force."))
    wrapped = DocshelfError("Kept it.", "", error)
    assert str(wrapped) == "Kept it. It is {odd}. Use --force."
    for same in (str(wrapped), copy.deepcopy(str(wrapped)), pickle.loads(pickle.dumps(wrapped))):
        assert Notice(same).worded({Do.FORCE_ADD: "Force it."}) == "Kept it. It is {odd}. Force it."
