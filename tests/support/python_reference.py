"""The Python reference of a few files, by section."""

import re

from docshelf.ingest.headings import parse
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.reference.writer import write_pages
from tests.support.file_trees import Tree


def sections(files):
    """The text of each, without its subsections, by anchor."""
    found = {}
    for page in write_pages(PythonReference(Tree(files)).modules()):
        nodes, lines = parse(page.text).nodes, page.text.split("\n")
        ends = [node.start for node in nodes[1:]] + [len(lines)]
        found |= {
            node.anchor: "\n".join(lines[node.start : end]) for node, end in zip(nodes, ends, strict=True)
        }
    return found


def signatures(files, name):
    return re.search(r"```python\n(.*?)\n```", sections(files)[name], re.S)[1].split("\n\n")


def marks(files):
    """The line that marks each deprecated or legacy section."""
    found = {
        name: re.search(r"^\*\*(Deprecated|Legacy)\*\*.*", text, re.M)
        for name, text in sections(files).items()
    }
    return {name: mark[0] for name, mark in found.items() if mark}
