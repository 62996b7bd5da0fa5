"""A class's section tells whether it can have members that are not listed."""

from tests.support.python_reference import sections, signatures

FILES = {
    "kiln/__init__.py": "from ._ovens import Gas, Oven, Wood\n__all__ = ['Gas', 'Oven', 'Wood']",
    "kiln/_ovens.py": """
import threading
class Base:
    def fire(self): "Fire it."
class Oven(Base):
    def __repr__(self): ...
class Burner(Oven, threading.Thread): ...
class Gas(Burner, Base): ...
class Wood(Gas):
    def __getattr__(self, name): ...
""",
}


def test_a_private_base_gives_way_to_its_own_bases():
    assert signatures(FILES, "kiln.Oven") == ["class Oven"]
    assert "kiln.Oven.fire" in sections(FILES)
    assert signatures(FILES, "kiln.Gas") == ["class Gas\n# bases: Oven, threading.Thread"]
    assert signatures(FILES, "kiln.Wood") == ["class Wood\n# bases: Gas"]


def test_getattr_needs_no_docstring():
    assert [name for name in sections(FILES) if "__" in name] == ["kiln.Wood.__getattr__"]
