import re

import pytest

from docshelf.ingest.formats import convert
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.reference.writer import write_pages
from tests.support.file_trees import Tree

SOURCES = {
    "setup.py": "def build(): ...",
    "tests/__init__.py": "def test_it(): ...",
    "docs/conf.py": "X = 1",
    "examples/demo/__init__.py": "def demo(): ...",
    "src/kiln/__init__.py": '''"""Fires clay."""
raise SystemExit("imported")
from os import getcwd
from ._core import *
from .heat import heat
from ._native import measure
''',
    "src/kiln/_core.py": '''
from dataclasses import dataclass
from typing import Annotated
__all__ = ["Kiln", "Cone"]

class _Base:
    @property
    def timeout(self) -> float:
        """Seconds to wait."""

class Kiln(_Base):
    """A kiln.

    Args:
        size (int): In litres,
            roughly.
    """
    def __init__(self, size: int, /, *, gas=False):
        self.size = size
    async def fire(self, cone: Annotated[int, Doc("How hot.")] = 6) -> None:
        """Fire it.

        # Not a heading
        ```
        kiln.fire()
        ```
        """
    def vent(self): ...
    def _secret(self): ...

@dataclass
class Cone:
    number: int = 6

def unlisted(): ...
''',
    "src/kiln/heat.py": '''
import logging
logger = logging.getLogger()
LIMIT = 1300

def heat(degrees):
    """Heat a :class:`~kiln.Kiln`.

    Parameters
    ----------
    degrees : int
        How far.

    Examples
    --------
    >>> heat(5)
    """
''',
    "src/kiln/_native.pyi": "def measure(probe: str) -> float: ...",
    "src/kiln/plain/tools.py": "def trim(): ...",
}


@pytest.fixture
def api():
    return PythonReference(Tree(SOURCES))


def pages(api):
    return [(page.path, page.file, page.text) for page in write_pages(api.modules())]


def headings(markdown):
    return re.findall(r"^(#+ \S+) \{#", markdown, re.M)


def test_each_public_object_is_listed_once_under_the_name_users_import(api):
    assert [(path, source, headings(text)) for path, source, text in pages(api)] == [
        (
            "api/kiln.md",
            "src/kiln/__init__.py",
            [
                "## kiln.Kiln",
                "### kiln.Kiln.fire",
                "### kiln.Kiln.vent",
                "### kiln.Kiln.timeout",
                "## kiln.Cone",
                "## kiln.heat",
                "## kiln.measure",
            ],
        ),
        ("api/kiln.heat.md", "src/kiln/heat.py", ["# kiln.heat", "## kiln.heat.LIMIT"]),
        (
            "api/kiln.plain.tools.md",
            "src/kiln/plain/tools.py",
            ["# kiln.plain.tools", "## kiln.plain.tools.trim"],
        ),
    ]


@pytest.mark.parametrize(
    "expected",
    [
        "class Kiln(size: int, /, *, gas = False)",
        "**Args**\n\n- `size` (int): In litres,\n  roughly.",
        "async def fire(cone: int = 6) -> None",
        "- `cone`: How hot.",
        "**Not a heading**\n```\nkiln.fire()\n```",
        "### kiln.Kiln.timeout {#kiln.Kiln.timeout}\n\n```python\n@property\ntimeout: float\n```\n\nSeconds",
        "class Cone(number: int = 6)",
        "Heat a `Kiln`.\n\n**Parameters**\n\n- `degrees` (int): How far.\n\n",
        "**Examples**\n\n```pycon\n>>> heat(5)",
        "def measure(probe: str) -> float",
    ],
)
def test_signatures_and_docstrings(api, expected):
    assert expected in pages(api)[0][2]


@pytest.mark.parametrize(
    ("path", "page", "expected"),
    [
        ("a.md", "## API\n\n::: kiln.Kiln\n", ["### kiln.Kiln", "#### kiln.Kiln.fire"]),
        (
            "a.md",
            "::: kiln.Kiln\n    options:\n      members:\n        - vent\n",
            ["## kiln.Kiln", "### kiln.Kiln.vent"],
        ),
        ("a.md", "::: kiln.Kiln\n    :docstring:\n", ["## kiln.Kiln"]),
        (
            "a.md",
            "```{currentmodule} kiln\n```\n\n```{eval-rst}\n.. autofunction:: heat\n```\n",
            ["## kiln.heat"],
        ),
        (
            "a.rst",
            ".. autoclass:: kiln.Kiln\n\n   .. automethod:: vent\n",
            ["## kiln.Kiln", "### kiln.Kiln.vent"],
        ),
        (
            "a.rst",
            ".. module:: kiln\n\n.. autoclass:: Kiln\n   :members:\n"
            "   :inherited-members:\n   :exclude-members: fire\n",
            ["## kiln.Kiln", "### kiln.Kiln.timeout"],
        ),
        ("a.rst", ".. automodule:: kiln._core\n   :members: Cone\n", ["## kiln._core.Cone"]),
        ("a.rst", ".. autosummary::\n   :toctree: api\n\n   ~kiln.heat\n", ["## kiln.heat"]),
    ],
)
def test_pages_pull_in_the_objects_they_name(api, path, page, expected):
    converted = convert(page.encode(), path, api=api)
    assert headings(converted.text) == expected
    assert converted.uses_api
    assert "```python" in converted.text


def test_autosummary_lists_first_paragraphs(api):
    page = b".. autosummary::\n\n   kiln.heat\n   other.thing\n"
    assert convert(page, "a.rst", api=api).text == "- `kiln.heat`: Heat a `Kiln`.\n- `other.thing`\n"


def test_a_plain_page_reads_no_source():
    tree = Tree(SOURCES)
    assert not convert(b"!!! note\n    Text", "a.md", api=PythonReference(tree)).uses_api
    assert tree.asked == []


def test_the_fingerprint_follows_python_sources_only(api):
    assert PythonReference(Tree(SOURCES | {"README.md": "new"})).fingerprint == api.fingerprint
    assert PythonReference(Tree(SOURCES | {"src/kiln/heat.py": ""})).fingerprint != api.fingerprint


def test_cycles_and_broken_modules_cost_only_themselves(caplog):
    sources = {
        "p/__init__.py": "from .a import *\nfrom .a import x\nfrom .bad import y\nclass C(C, p.C.D): ...",
        "p/a.py": "from . import *\nfrom p import x\ndef f(): ...",
        "p/bad.py": "def (",
    }
    assert [headings(text) for _, _, text in pages(PythonReference(Tree(sources)))] == [["## p.f", "## p.C"]]
    assert "p/bad.py" in caplog.text


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("solo.py", "solo"),
        ("src/build/__init__.py", "build"),
        ("python/pkg/__init__.py", "pkg"),
        ("space/pkg/__init__.py", "space.pkg"),
        ("pkg-stubs/__init__.pyi", "pkg"),
    ],
)
def test_layouts(path, page):
    assert [found for found, _, _ in pages(PythonReference(Tree({path: "def f(): ..."})))] == [
        f"api/{page}.md"
    ]
