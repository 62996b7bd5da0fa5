"""Which names the Python reference lists, and where."""

import pytest

from tests.support.python_reference import sections, signatures

LONG = "Warms the kiln. " + "It takes all night, and the door must stay shut. " * 5


@pytest.mark.parametrize(
    ("path", "docstring", "is_listed"),
    [
        ("docs/method.py", "", False),
        ("compat.py", "", False),
        ("core/internals/blocks.py", "", False),
        ("conf/locale/de/formats.py", "", False),
        ("crt.py", "This file contains private functionality for the runtime.", False),
        ("rx.py", "Reverses patterns.\n\nUsed internally by Kiln and not intended for external use.", False),
        ("ops.py", "Arithmetic.\n\nThis is not a public API.", False),
        ("openapi/docs.py", "", True),
        ("conf/settings.py", "", True),
        ("test/client.py", "", True),
        ("middleware/locale.py", "", True),
        ("keys.py", "Private key handling. This module contains private key loaders.", True),
        ("tree.py", "The internal representation of a query.", True),
    ],
)
def test_internals_stay_out(path, docstring, is_listed):
    found = sections({"kiln/__init__.py": "", f"kiln/{path}": f'"""{docstring}"""\ndef f(): ...'})
    assert any(name.endswith(".f") for name in found) == is_listed


def test_what_a_public_module_takes_from_an_internal_one_is_listed():
    files = {
        "kiln/__init__.py": "from .compat import fire",
        "kiln/compat.py": "def fire(): ...\ndef f(): ...",
    }
    assert list(sections(files)) == ["kiln", "kiln.fire"]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("__all__ = ['a']\n__all__.extend(['b'])\n__all__.append('c')\na = b = c = d = 1", "abc"),
        ("__all__ = ['a']\n__all__.extend(n for n in dir())\na = 1\ndef b(): ...", "ab"),
        ("A, B = 1, 2\nC, D = pair()", "ABCD"),
        ("def a(): ...\ndef b(): ...\ndel b\nif __name__ == '__main__':\n    def c(): ...", "a"),
        ("class A: ...\nb = A()\nc = open('x')\nT = TypeVar('T')", "Ab"),
        ('def a():\n    """Helps.\n\n    :meta private:\n    """\ndef b(): ...', "b"),
    ],
)
def test_the_names_of_a_module(code, names):
    assert list(sections({"kiln.py": code})) == ["kiln", *(f"kiln.{name}" for name in names)]


def test_an_import_for_a_packages_own_use_is_no_export():
    files = {
        "kiln/__init__.py": "",
        "kiln/auth/__init__.py": "from kiln.errors import Crack\ndef check():\n    raise Crack",
        "kiln/errors.py": "class Crack: ...",
    }
    found = sections(files)
    assert "kiln.errors.Crack" in found and "auth.Crack" not in "".join(found.values())


def test_other_names_are_given_and_the_docs_are_not_repeated():
    files = {
        "kiln/__init__.py": "from .heat import Oven, warm\nStove = Oven",
        "kiln/heat.py": f'class Oven:\n    "{LONG}"\n    def shut(self): ...\ndef warm(): ...',
    }
    found = sections(files)
    assert list(found) == ["kiln", "kiln.Oven", "kiln.Oven.shut", "kiln.warm", "kiln.Stove"]
    assert "Also exported as `kiln.heat.Oven`" in found["kiln.Oven"]
    assert "Another name for `kiln.Oven`." in found["kiln.Stove"]
    assert "".join(found.values()).count(LONG.strip()) == 1


def test_an_inherited_docstring_is_stored_once():
    heirs = "".join(f"class Heir{n}(Base):\n    def warm(self): ...\n" for n in range(3))
    found = sections({"kiln.py": f'{heirs}class Base:\n    def warm(self):\n        "{LONG}"'})
    assert [name for name, text in found.items() if LONG.strip() in text] == ["kiln.Base.warm"]
    assert "Warms the kiln.\n\nDocumented at [`kiln.Base.warm`]" in found["kiln.Heir2.warm"]


def test_an_exported_class_has_the_members_of_a_base_that_users_never_import():
    files = {
        "kiln/__init__.py": "from .frame import Frame",
        "kiln/frame.py": "class Base:\n  def head(self): ...\nclass Frame(Base): ...\nclass Other(Base): ...",
    }
    assert [name for name in sections(files) if name.endswith("head")] == [
        "kiln.Frame.head",
        "kiln.frame.Base.head",
    ]


def test_a_name_from_another_package_says_where_it_is_from():
    files = {
        "kiln/__init__.py": "from .web import Request",
        "kiln/web.py": "from clay.http import Request as Request",
    }
    assert signatures(files, "kiln.Request") == ["from clay.http import Request"]


def test_a_package_may_add_the_lists_of_its_modules_to_its_own():
    files = {
        "kiln/__init__.py": "from . import heat\nfrom .heat import *\n__all__ = ['heat'] + heat.__all__",
        "kiln/heat.py": "__all__ = ['warm']\ndef warm(): ...",
    }
    assert list(sections(files)) == ["kiln", "kiln.warm"]


def test_what_only_a_stub_imports_is_no_export():
    files = {
        "kiln/__init__.py": "",
        "kiln/__init__.pyi": "from .heat import Oven",
        "kiln/heat.py": "class Oven: ...",
    }
    assert list(sections(files)) == ["kiln.heat", "kiln.heat.Oven"]


def test_an_endless_chain_of_names_costs_nothing_else():
    chain = "".join(f"a{n + 1} = a{n}\n" for n in reversed(range(1000)))
    assert "kiln.fire" in sections(
        {"kiln.py": f"def a0(): ...\n{chain}@x{'1' * 60}y\n@{'_1' * 60}y\ndef fire(): ..."}
    )


def test_a_star_brings_what_its_module_imported_but_offers_it_only_if_listed():
    files = {
        "kiln/__init__.py": "from .heat import *\n__all__ = ['Oven']",
        "kiln/tools.py": "from .heat import *",
        "kiln/heat.py": "from ._oven import Oven\nassert Oven",
        "kiln/_oven.py": "class Oven: ...",
    }
    assert sections(files)["kiln.Oven"].endswith("```python\nclass Oven\n```\n")


def test_a_compiled_twin_does_not_hide_the_definition():
    code = "def fire(pot): ...\nwith suppress(ImportError):\n    from ._compiled import fire"
    assert signatures({"kiln/__init__.py": code}, "kiln.fire") == ["def fire(pot)"]


def test_a_module_with_the_distributions_name_is_kept_beside_a_package():
    files = {
        "kiln.py": "def fire(): ...",
        "release.py": "def tag(): ...",
        "extras/__init__.py": "def glaze(): ...",
    }
    for metadata in ("kiln.egg-info/PKG-INFO", "Kiln-1.0.dist-info/METADATA"):
        assert {name for name in sections(files | {metadata: ""}) if "." in name} == {
            "kiln.fire",
            "extras.glaze",
        }
