"""Fuzz one of docshelf's parsers with atheris (pip install atheris).

Usage: python scripts/fuzz.py TARGET SECONDS [CORPUS_FOLDER]

The corpus and any failing inputs go to CORPUS_FOLDER, by default under the system's temporary folder.
"""

import argparse
import logging
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))

with atheris.instrument_imports(include=["docshelf"]):
    from docshelf.decoding import decode
    from docshelf.errors import SourceError
    from docshelf.ingest import headings as tree
    from docshelf.ingest.formats import convert, load_format
    from docshelf.ingest.formats.markdown.links import markdown_links
    from docshelf.ingest.formats.pdf import document as pdf_format  # noqa: F401
    from docshelf.ingest.formats.sphinx.labels import section_titles
    from docshelf.ingest.http.site_map import llms_txt_links, read_sitemap
    from docshelf.ingest.reference.python.docstrings import render as render_docstring
    from docshelf.ingest.reference.python.reader import PythonReference
    from docshelf.retrieval.index.passages import split_page
    from docshelf.specs import parse_spec

    # Formats load on first use, which would be after instrumentation has ended.
    for name in ("markdown", "mdx", "markdoc", "rst", "asciidoc", "html", "notebook", "text"):
        load_format(name)

from docshelf.ingest.formats.conversion import Conversion
from docshelf.types import Page
from tests.ingest.reference.test_python import SOURCES
from tests.support.file_trees import Tree, case_files
from tests.support.pdfs import manual

FILES = case_files()
API = PythonReference(Tree(SOURCES))
SECONDS_FOR_ONE_INPUT = 10


def check(markdown: str) -> None:
    """What the store needs of any page: valid UTF-8, one kind of line end, and no NUL."""
    markdown.encode()
    assert "\0" not in markdown
    assert "\r" not in markdown


def document(path: str, data: bytes) -> None:
    titles = defaultdict(str, section_titles(Tree({path: data})))
    converted = convert(data, path, files=FILES, api=API, titles=titles.__getitem__)
    check(converted.text)
    check(converted.title)
    markdown_links(converted.text)


def python(data: bytes) -> None:
    for _, _, markdown in PythonReference(Tree(SOURCES | {"src/kiln/_core.py": data})).pages():
        check(markdown)


def docstring(data: bytes) -> None:
    check(render_docstring(decode(data), Conversion("api/page.md", load_format)))


def headings(data: bytes) -> None:
    page = Page("page.md", "", decode(data))
    parsed = tree.parse(page.text)
    anchors = [node.anchor for node in parsed.nodes]
    assert len(anchors) == len(set(anchors))
    for chunk in split_page(page, parsed):
        assert chunk.anchor in anchors


def page_lists(data: bytes) -> None:
    read_sitemap(data)
    llms_txt_links(decode(data), "http://127.0.0.1/llms.txt")


def spec(data: bytes) -> None:
    """A refresh parses the stored text of a spec, so that must name the same source."""
    parsed = parse_spec(data.decode(errors="surrogateescape"))
    stored = str(parsed).encode().decode()
    assert parse_spec(stored) == replace(parsed, login="")


def seeds(suffix: str) -> list[bytes]:
    return [data for path, data in FILES.files.items() if path.endswith(suffix)]


SOURCE_SEEDS = [source.encode() for source in SOURCES.values()]
DOCSTRING_SEEDS = [
    part.replace(b"\n    ", b"\n") for seed in SOURCE_SEEDS for part in seed.split(b'"""')[1::2]
]
LIST_SEEDS = [
    b"# Kiln\n\nBase URL: http://127.0.0.1/docs\n\n- [Firing](firing.md): how to fire\n",
    b'<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="a"><url><loc>/a.html</loc></url></urlset>',
]
SPEC_SEEDS = [b"pypi:Kiln[all]==1.0", b"npm:@acme/kiln@^1", b"github:acme/kiln.git@v1", b"file:///a%20b"]
SPEC_SEEDS += [b"installed:kiln in /env", b"http://me:secret@127.0.0.1:81/docs/?a#b", b"~/docs"]
TARGETS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "markdown": (partial(document, "page.md"), seeds(".md")),
    "mdx": (partial(document, "page.mdx"), seeds(".mdx") + seeds("vitepress.md")),
    "rst": (partial(document, "page.rst"), seeds(".rst")),
    "templates": (partial(document, "page.md"), seeds("hugo.md") + seeds(".mdoc")),
    "asciidoc": (partial(document, "modules/ROOT/pages/page.adoc"), seeds(".adoc")),
    "pdf": (partial(document, "page.pdf"), [manual()]),
    "html": (partial(document, "page.html"), seeds(".html")),
    "notebook": (partial(document, "page.ipynb"), seeds(".ipynb")),
    "text": (partial(document, "page.txt"), seeds(".txt")),
    "python": (python, SOURCE_SEEDS),
    "docstring": (docstring, DOCSTRING_SEEDS),
    "tree": (headings, seeds(".expected")),
    "lists": (page_lists, LIST_SEEDS),
    "spec": (spec, SPEC_SEEDS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fuzz one of docshelf's parsers.")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("seconds", type=int)
    parser.add_argument("corpus", nargs="?", type=Path, default=Path(tempfile.gettempdir(), "docshelf-fuzz"))
    arguments = parser.parse_args()
    run, inputs = TARGETS[arguments.target]
    corpus = arguments.corpus / arguments.target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(inputs):
        (corpus / f"seed-{number}").write_bytes(data)

    def one_input(data: bytes) -> None:
        try:
            run(data)
        except SourceError as refusal:
            assert "\n" not in str(refusal)

    logging.disable()
    limits = [f"-max_total_time={arguments.seconds}", f"-timeout={SECONDS_FOR_ONE_INPUT}", "-max_len=4096"]
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", *limits], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
