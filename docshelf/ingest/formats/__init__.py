"""From the bytes of a document to Markdown."""

import re
from dataclasses import dataclass

from docshelf.ingest.decoding import decode
from docshelf.ingest.files import Files
from docshelf.ingest.reference import Api

_SUFFIXES = {"md": "markdown", "mdx": "mdx", "html": "html", "htm": "html", "txt": "text", "rst": "rst", "ipynb": "notebook"}


@dataclass(frozen=True, slots=True)
class Converted:
    text: str
    title: str = ""
    links: tuple[str, ...] = ()
    canonical: str = ""
    alternate: str = ""
    uses_api: bool = False


def format_of(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    return "markdown" if name == "readme" else _SUFFIXES.get(name.rpartition(".")[2]) if "." in name else None


def markdown_links(text: str) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)", text)


def convert(
    data: bytes, path: str, *, format: str | None = None, files: Files | None = None, api: Api | None = None
) -> Converted:
    text = decode(data)
    if (format or format_of(path)) != "html":
        return Converted(text)
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(text)
    links = tuple(a.attributes["href"] or "" for a in page.css("a[href]"))
    return Converted(page.body.text() if page.body else "", links=links)
