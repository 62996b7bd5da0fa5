"""Keeps a chat from citing text that the docs no longer hold."""

import logging
import re
from dataclasses import replace
from functools import cache

from docshelf.answers.turns import Turn, passages_of, revised
from docshelf.errors import NotFoundError
from docshelf.retrieval.index.trimming import trim_html, trim_prose
from docshelf.store.catalog import Catalog
from docshelf.text import counted
from docshelf.types import Passage

_WORD_OR_SIGN = re.compile(r"\w+|[^\w\s|`~-]|-(?=\w)")  # less what search redraws: tables and fences


class EarlierPassages:
    def __init__(self) -> None:
        self._checked: dict[str, str] = {}  # the generation of each library at the last look

    def up_to_date(self, catalog: Catalog, turns: list[Turn]) -> list[Turn]:
        """The turns less the passages that have changed. The rest get their library's present version."""
        generations = {catalog.label(library): library.generation for library in catalog.libraries}
        if generations == self._checked:
            return turns

        @cache
        def present(ref: str) -> tuple[Passage | None, str]:
            try:
                section = catalog.passage(ref)
            except NotFoundError:
                return None, ""
            text = section.text
            return section, "\0".join(map(_wording, {text, trim_prose(text), trim_html(text)}))

        def revise(passage: Passage) -> Passage | None:
            section, wording = present(passage.ref)
            lines = filter(str.strip, map(_wording, passage.text.split("\n")))
            if section and (
                passage.text == section.text if passage.picked else all(x in wording for x in lines)
            ):
                return replace(passage, version=section.version, url=section.url)
            return None

        current = revised(turns, revise)
        if gone := len(passages_of(turns)) - len(passages_of(current)):
            logging.getLogger("docshelf").warning(
                "The docs have changed: the model no longer sees %s.", counted(gone, "earlier passage")
            )
        self._checked = generations
        return current


def _wording(text: str) -> str:
    """With a space at each end, so that `5` is not found in `50`."""
    return f" {' '.join(_WORD_OR_SIGN.findall(text))} "
