"""What the Python reference says about how a thing is called."""

import pytest

from tests.support.python_reference import sections, signatures


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        (
            "@contextmanager\ndef it(self) -> Iterator[Pot]: ...",
            ["@contextmanager\ndef it() -> Iterator[Pot]"],
        ),
        ("@cm\ndef it(self): ...", ["@contextmanager\ndef it()"]),
        (
            "@classmethod\n@contextlib.asynccontextmanager\nasync def it(cls, n): ...",
            ["@classmethod\n@asynccontextmanager\nasync def it(n)"],
        ),
        ("@staticmethod\n@lru_cache(2)\ndef it(n): ...", ["@staticmethod\ndef it(n)"]),
        ("def it(n): ...\nit = staticmethod(it)", ["@staticmethod\ndef it(n)"]),
        ("@abc.abstractmethod\ndef it(self): ...", ["@abstractmethod\ndef it()"]),
        ("@functools.cached_property\ndef it(self) -> int: ...", ["@cached_property\nit: int"]),
        ("@util.memoized_property\ndef it(self) -> int: ...", ["@memoized_property\nit: int"]),
        (
            "@property\ndef it(self) -> int: ...\n@it.setter\ndef it(self, n: int | str): ...\n"
            "def __init__(self):\n    self.it = 1",
            ["@property\nit: int", "@it.setter\nit: int | str"],
        ),
        (
            "def _get(self) -> int: ...\ndef _set(self, n: str): ...\nit = property(_get, _set)",
            ["@property\nit: int", "@it.setter\nit: str"],
        ),
        ("def other(self, n=1): ...\nit = other", ["def it(n = 1)"]),
        ("def __init__(self):\n    #: How hot.\n    self.it: int = 5", ["it: int"]),
    ],
)
def test_members(member, expected):
    code = "from contextlib import contextmanager as cm\nclass Kiln:\n    " + member.replace("\n", "\n    ")
    assert signatures({"kiln/__init__.py": code}, "kiln.Kiln.it") == expected


OVERLOADS = '''
from typing import overload
@overload
def fire(pot: str) -> str:
    """Fires one."""
@overload
def fire(pot: list, cone: int = ...) -> list:
    """Fires several."""
'''
BOTH = ["@overload\ndef fire(pot: str) -> str", "@overload\ndef fire(pot: list, cone: int = ...) -> list"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"__init__.pyi": OVERLOADS}, BOTH),
        ({"__init__.py": OVERLOADS + "def fire(*args, **kwargs): ..."}, BOTH),
        ({"__init__.py": OVERLOADS + "def fire(pot, cone=6): ..."}, ["def fire(pot, cone = 6)", *BOTH]),
        ({"__init__.py": "fire = make()", "__init__.pyi": OVERLOADS}, BOTH),
        ({"__init__.py": "from ._compiled import fire", "__init__.pyi": OVERLOADS}, BOTH),
        (
            {
                "__init__.py": "from ._a import fire",
                "_a.py": "def fire(pot, cone=6): ...",
                "__init__.pyi": OVERLOADS,
            },
            ["def fire(pot, cone = 6)", BOTH[0], BOTH[1].replace("...", "6")],
        ),
    ],
)
def test_every_overload(files, expected):
    assert signatures({f"kiln/{path}": code for path, code in files.items()}, "kiln.fire") == expected


def test_each_overloads_docstring_is_kept():
    assert "Fires one.\n\nFires several." in sections({"kiln/__init__.pyi": OVERLOADS})["kiln.fire"]


def test_a_constructors_overloads_are_its_classs():
    code = "from typing import overload\nclass Kiln:\n" + "".join(
        f"    @overload\n    def __init__(self, size: {kind}): ...\n" for kind in ("int", "str")
    )
    assert signatures({"kiln/__init__.pyi": code}, "kiln.Kiln") == [
        "@overload\nclass Kiln(size: int)",
        "@overload\nclass Kiln(size: str)",
    ]


def test_many_overloads_give_their_common_parameters_once():
    rest = ", ".join(f"option_{n}: str | None = None" for n in range(15))
    code = "".join(
        f"@typing.overload\ndef client(name: Literal[{n}], {rest}) -> C{n}: ...\n" for n in range(50)
    )
    found = signatures({"kiln/__init__.pyi": f"import typing\n{code}"}, "kiln.client")
    assert len(found) == 50 and rest in found[0]
    assert found[49] == "@overload\ndef client(name: Literal[49], <the rest as above>) -> C49"


def test_a_stub_gives_types_and_the_source_the_rest():
    files = {
        "kiln/__init__.py": 'class Kiln:\n    def fire(self, cone=6):\n        """Fires it."""',
        "kiln/__init__.pyi": "class Kiln:\n    def fire(self, cone: int = ...) -> bool: ...",
    }
    assert "def fire(cone: int = 6) -> bool\n```\n\nFires it." in sections(files)["kiln.Kiln.fire"]


def test_a_member_is_that_of_the_base_which_python_would_ask_first():
    code = "class _A:\n  def f(self, a): ...\nclass _C:\n  def f(self, c): ...\n"
    code += "class _B(_A): ...\nclass D(_B, _C): ..."
    assert signatures({"kiln/__init__.py": code}, "kiln.D.f") == ["def f(a)"]


def test_a_generated_table_of_overloads_is_counted():
    code = "".join(f"@typing.overload\ndef client(name: Literal[{n}]): ...\n" for n in range(400))
    found = signatures({"kiln/__init__.pyi": f"import typing\n{code}"}, "kiln.client")
    assert found[4:] == ["@overload\ndef client(name: Literal[4])", "# and 395 more overloads"]
