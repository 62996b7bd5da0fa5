"""How fast each format becomes Markdown, on one core."""

import json
import tarfile
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from time import process_time

from bench.common import Bench
from docshelf.ingest.formats import convert
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.reference.writer import write_pages

HTML_STEP = 10  # every tenth page of the site
API_PACKAGE = "rich"


class Folder:
    def __init__(self, root: Path, pattern: str = "**/*") -> None:
        self.root = root
        self.paths = {path.relative_to(root).as_posix() for path in root.glob(pattern) if path.is_file()}

    def read(self, path: str) -> bytes | None:
        return (self.root / path).read_bytes() if path in self.paths else None

    def documents(self, suffix: str) -> dict[str, bytes]:
        return {path: self.read(path) or b"" for path in sorted(self.paths) if path.endswith(suffix)}


def rate(size: int, pages: int, seconds: float) -> str:
    return f"{size / seconds / 1e6:.1f} MB/s, {pages / seconds:,.0f} pages/s"


def parse_rate(documents: dict[str, bytes], format: str, files: Folder | None = None) -> str:
    path, data = next(iter(documents.items()))
    convert(data, path, format=format)  # loads the parser
    start = process_time()
    for path, data in documents.items():
        convert(data, path, format=format, files=files)
    return rate(sum(map(len, documents.values())), len(documents), process_time() - start)


def html_pages(archive: Path) -> dict[str, bytes]:
    with tarfile.open(archive) as tar:
        members = islice((member for member in tar if member.name.endswith(".html")), 0, None, HTML_STEP)
        return {member.name: file.read() for member in members if (file := tar.extractfile(member))}


def markdownify_rate(pages: dict[str, bytes]) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    start = process_time()
    for data in pages.values():
        soup = BeautifulSoup(data, "html.parser")
        MarkdownConverter().convert_soup(soup.find("main") or soup)
    return rate(sum(map(len, pages.values())), len(pages), process_time() - start)


def as_notebook(markdown: bytes) -> bytes:
    """A page as a notebook, with a code cell for each fenced block."""
    parts = enumerate(markdown.decode().split("\n```"))
    cells = [
        {"cell_type": "code" if n % 2 else "markdown", "source": part.splitlines(True)} for n, part in parts
    ]
    return json.dumps({"nbformat": 4, "cells": cells}, indent=1).encode()


def api_rate() -> str:
    spec = find_spec(API_PACKAGE)
    assert spec and spec.origin
    sources = Folder(Path(spec.origin).parent.parent, f"{API_PACKAGE}/**/*.py")
    start = process_time()
    pages = list(write_pages(PythonReference(sources).modules()))
    seconds = process_time() - start
    return rate(sum(map(len, sources.documents(".py").values())), len(pages), seconds)


def measure(bench: Bench) -> list[tuple[str, str]]:
    sets = bench.shared / "eval" / "sets"
    plain = Folder(sets / "ray-docs" / "docs").documents(".md")
    mkdocs, sphinx = Folder(sets / "fastapi" / "docs"), Folder(sets / "ray-rst" / "docs")
    html = html_pages(bench.shared / "eval" / "large" / "ray-html.tar.xz")
    notebooks = {path: as_notebook(data) for path, data in plain.items()}
    rows = [
        ("Markdown (ray-docs)", parse_rate(plain, "markdown")),
        ("MkDocs Markdown (fastapi)", parse_rate(mkdocs.documents(".md"), "markdown", mkdocs)),
        ("MDX (ray-docs read as MDX)", parse_rate(plain, "mdx")),
        ("MyST (ray-rst)", parse_rate(sphinx.documents(".md"), "markdown", sphinx)),
        ("reStructuredText (ray-rst)", parse_rate(sphinx.documents(".rst"), "rst", sphinx)),
        ("HTML (a tenth of ray-html)", parse_rate(html, "html")),
        ("Notebooks (made from ray-docs)", parse_rate(notebooks, "notebook")),
        ("Plain text (ray-docs read as text)", parse_rate(plain, "text")),
        (f"API reference (the sources of {API_PACKAGE})", api_rate()),
    ]
    return [*rows, ("The same HTML with beautifulsoup4 and markdownify", markdownify_rate(html))]
