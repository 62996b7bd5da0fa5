"""Deprecated and legacy Python names are marked, and those with only a deprecated argument are not."""

import pytest

from tests.support.python_reference import marks, signatures


@pytest.mark.parametrize(
    ("decorator", "mark"),
    [
        ("warnings.deprecated('Use bake instead.')", "**Deprecated**: Use bake instead."),
        ("util.deprecated('1.4', 'See :func:`.bake`.')", "**Deprecated**: Since 1.4. See `bake()`."),
        ("_api.deprecated('3.8', alternative='bake')", "**Deprecated**: Since 3.8. Use bake instead."),
        ("deprecate_function(version='2.0')", "**Deprecated**: Since 2.0."),
        ("deprecated", "**Deprecated**"),
        ("util.became_legacy_20('fire')", "**Legacy**"),
        ("deprecate_kwarg('old', 'new')", None),
        ("util.deprecated_params(cone=('1.4', 'It is gone.'))", None),
        ("deprecate_nonkeyword_arguments(version='3.0')", None),
        ("event._legacy_signature('0.9', ['a'])", None),
    ],
)
def test_decorators(decorator, mark):
    assert marks({"kiln.py": f"@{decorator}\ndef fire(): ..."}).get("kiln.fire") == mark


@pytest.mark.parametrize(
    ("body", "is_marked"),
    [
        ("warnings.warn('fire() will go away.', DeprecationWarning)", True),
        ("warn(f'{name} is deprecated.', RemovedInKiln6Warning)", True),
        ('"""Fires.\n\n.. deprecated:: 2.0\n    Use bake.\n"""', True),
        ('"""Fires.\n\n.. deprecated:: 2.0\n    :func:`kiln.fire` will be removed.\n"""', True),
        ('"""Deprecated: use bake."""', True),
        ("if old:\n    warnings.warn('old is deprecated.', DeprecationWarning)", False),
        ("if not old:\n    return\nwarnings.warn('old is deprecated.', DeprecationWarning)", False),
        ("warnings.warn(message, DeprecationWarning)", False),
        ("warnings.warn('The kiln is hot.', UserWarning)", False),
        ('"""Fires.\n\n.. deprecated:: 2.0\n    The ``old`` parameter is ignored.\n"""', False),
        ('"""Fires.\n\nold : bool\n    .. deprecated:: 2.0\n"""', False),
        ('"""Deprecated options are listed by this function."""', False),
    ],
)
def test_warnings_and_docstrings(body, is_marked):
    code = "def fire(old=False):\n    " + body.replace("\n", "\n    ")
    assert ("kiln.fire" in marks({"kiln.py": code})) == is_marked


def test_one_deprecated_overload_is_marked_alone():
    code = (
        "from typing import overload\n@overload\n@deprecated('Give a list.')\ndef fire(pot: str): ...\n"
        "@overload\ndef fire(pot: list): ..."
    )
    assert not marks({"kiln.pyi": code})
    assert (
        signatures({"kiln.pyi": code}, "kiln.fire")[0]
        == "@overload\n@deprecated('Give a list.')\ndef fire(pot: str)"
    )


def test_a_class_whose_direct_construction_is_deprecated_is_not():
    code = "class {}:\n    @deprecated({!r})\n    def __init__(self): ...\n"
    files = {"kiln.py": code.format("A", "A is going away.") + code.format("B", "Do not call B() directly.")}
    assert list(marks(files)) == ["kiln.A"]


@pytest.mark.parametrize(
    ("module", "code", "is_marked"),
    [
        ("v1", "def fire(): ...", True),
        ("v2", "def fire(): ...", True),
        ("v3", "def fire(): ...", False),
        ("v1", "def list_pots(): ...", False),
        ("legacy", "def f(): ...", True),
        ("old", "import warnings\nwarnings.warn('kiln.old is deprecated.')\ndef f(): ...", True),
    ],
)
def test_modules(module, code, is_marked):
    files = {
        "kiln/__init__.py": "__version__ = '3.1'\ndef fire(): ...",
        f"kiln/{module}/__init__.py": code,
        f"kiln/{module}/below.py": "class Pot:\n    def turn(self): ...",
    }
    found = marks(files)
    assert (f"kiln.{module}.below.Pot.turn" in found) == is_marked
    assert "kiln.fire" not in found
