"""Which format a file is in, by its name."""

import re

_SUFFIXES = {
    "markdown": (".md", ".markdown", ".mdown", ".mkd", ".myst", ".qmd", ".md.txt", "/readme"),
    "mdx": (".mdx",),
    "markdoc": (".mdoc", ".markdoc"),
    "rst": (".rst", ".rest", ".rst.txt"),
    "asciidoc": (".adoc", ".asciidoc"),
    "html": (".html", ".htm", ".xhtml"),
    "notebook": (".ipynb", ".ipynb.txt"),
    "pdf": (".pdf",),
    "text": (".txt", ".text"),
}
_LLMS_TXT = re.compile(r"/llms(-\w+)?\.txt")
_FOR_PROGRAMS = re.compile(
    r"/(([\w.]+[-_])?(requirements|constraints)([-_.][\w.-]+)?|cmakelists|robots)\.txt"
)
# In these spellings only: a file called `history` or `news` may be a program.
_BARE_NOTES = re.compile(r"(^|/)(CHANGES|CHANGELOG|Change[Ll]og|Changes|NEWS|HISTORY|UPGRADING)$")
_GUIDE = re.compile(r"(^|/)(docs?|ref(erence)?|topics)/.+/constraints\.txt$")


def format_of(path: str) -> str | None:
    """The name of a file's format, or None if it is not a document."""
    name = "/" + path.rpartition("/")[2].lower()
    if _LLMS_TXT.fullmatch(name):
        return "markdown"
    # Django's guides are .txt files, and one of them is about constraints.
    if _FOR_PROGRAMS.fullmatch(name) and not _GUIDE.search(path):
        return None
    if _BARE_NOTES.search(path):
        return "text"
    return next((format for format, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), None)
