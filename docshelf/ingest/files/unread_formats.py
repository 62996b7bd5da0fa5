"""Documents that people would expect in a library, in formats that docshelf does not read."""

from docshelf.ingest.formats.suffixes import format_of

_NAMES = {
    "Word files": (".docx", ".doc", ".odt", ".rtf", ".pages"),
    "slides": (".pptx", ".ppt", ".odp"),
    "e-books": (".epub", ".mobi", ".chm"),
    "LaTeX": (".tex",),
    "Texinfo": (".texi", ".texinfo"),
    "Org files": (".org",),
    "POD": (".pod",),
    "RDoc": (".rdoc",),
    "R Markdown": (".rmd",),
    "Textile": (".textile",),
    "wiki markup": (".mediawiki", ".wiki", ".creole"),
    "DITA or DocBook": (".dita", ".dbk", ".docbook"),
}
_BY_SUFFIX = {suffix: name for name, suffixes in _NAMES.items() for suffix in suffixes}


def unread_format(path: str) -> str:
    """Its name in words, if the file is such a document."""
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower(), "")


def is_document(path: str) -> bool:
    return bool(format_of(path) or unread_format(path))
