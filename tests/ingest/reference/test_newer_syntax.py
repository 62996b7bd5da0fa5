"""A package that needs a newer Python than docshelf runs on has its reference too."""

import pytest

from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.reference.writer import write_pages
from tests.support.file_trees import Tree

MODULE = '''
class Shelf{generic}(list):
    """Holds pots.

        class Rack[T](Shelf[T]): ...
    """

    def take{generic}(self, count: int = 1) -> None:
        """Takes some."""
        {statement}
'''


@pytest.mark.parametrize(
    ("generic", "statement"),
    [
        ("[T]", "pass"),
        ("[\n    T: dict[str, list[int]] = dict,\n    **P,\n]", "type Pair[T] = tuple[T, T]"),
        ("", 'print(f"{count}", f"{", ".join(f"{pot["name"]}" for pot in self)}")'),
        ("", 'print(t"{count:{self}}", t"{{")'),
        ("", "try: pass\n        except KeyError, os.error: pass"),
    ],
)
def test_newer_syntax(generic, statement):
    code = MODULE.format(generic=generic, statement=statement)
    (page,) = (each.text for each in write_pages(PythonReference(Tree({"kiln/__init__.py": code})).modules()))
    assert "kiln.Shelf.take" in page and "count: int = 1" in page and "Takes some." in page
    assert "class Rack[T](Shelf[T])" in page
