"""The PDFs among a source's documents that are none themselves: figures, and printed copies of the rest."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress

from docshelf.errors import DocshelfError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.formats.suffixes import format_of

FIGURES = "figures"
PRINTED = "printed copies of the docs"
_PICTURE_FOLDER = re.compile(r"(^|/)_?(images?|imgs?|fig(ure)?s?|diagrams?|graphics|logos?|icons?)/", re.I)
_SENTENCE = re.compile(r"\b(?:\w++,?\s++){3}[^\W\d]++[.!?](?!\S)|[。！？]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TAG = re.compile(r"</?\w[^<>]{0,300}+>")
_MOST_LABELS = 150  # words
_RUN = 4  # words
_REPEATED = 0.6  # of the runs


def needless_pdfs(documents: Sequence[str], tree: Files) -> dict[str, str]:
    """Each with the reason. A few sheets of a PDF are enough to tell."""
    pdfs = [path for path in documents if format_of(path) == "pdf"]
    if not pdfs or len(documents) == 1:
        return {}
    from docshelf.ingest.formats.pdf.extraction import sample

    reasons, runs = {}, {}
    for path in pdfs:
        with suppress(DocshelfError):  # it is reported when it is read as a page
            sheets, is_scanned = sample(tree.read(path) or b"")
            if len(sheets) == 1 and _is_figure(path, sheets[0], is_scanned, tree):
                reasons[path] = FIGURES
            elif found := {run for sheet in sheets for line in sheet.splitlines() for run in _runs(line)}:
                runs[path] = found
    unseen = set[tuple[str, ...]]().union(*runs.values())
    for path in documents if runs else ():
        if format_of(path) != "pdf":
            with suppress(DocshelfError):
                unseen -= _runs(_TAG.sub(" ", (tree.read(path) or b"").decode(errors="replace")))
    return reasons | {path: PRINTED for path, own in runs.items() if len(own - unseen) > _REPEATED * len(own)}


def _is_figure(path: str, text: str, is_scanned: bool, tree: Files) -> bool:
    if _PICTURE_FOLDER.search(path) or f"{posixpath.splitext(path)[0]}.svg" in tree.paths:
        return True
    return not is_scanned and len(text.split()) < _MOST_LABELS and not _SENTENCE.search(text)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return set(zip(*(words[start:] for start in range(_RUN)), strict=False))
