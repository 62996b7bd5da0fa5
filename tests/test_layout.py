"""The rules of the package's layout that import-linter cannot check."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from tests.conftest import ROOT


def test_a_class_name_means_one_thing():
    modules = (ast.parse(file.read_text("utf-8")) for file in (ROOT / "docshelf").rglob("*.py"))
    names = Counter(
        node.name.lstrip("_") for module in modules for node in module.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_there_is_no_circle_of_imports():
    """Imports inside functions and those for type checking count too."""
    graph = grimp.build_graph("docshelf", cache_dir=None)
    # The package itself is imported for its version, which is set before it imports anything.
    imports = {name: graph.find_modules_directly_imported_by(name) - {"docshelf"} for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100
