"""Keeps a chat from citing text that the docs no longer hold."""

import logging
from dataclasses import replace
from functools import cache

from docshelf.answers.turns import Turn, passages_of, revised
from docshelf.errors import NotFoundError
from docshelf.ingest.headings import parse
from docshelf.refs import Ref
from docshelf.retrieval.index.passages import Chunk, split_page
from docshelf.store.catalog import Catalog
from docshelf.text import counted
from docshelf.types import Passage


class EarlierPassages:
    def __init__(self) -> None:
        self._checked: dict[str, str] = {}  # the generation of each library at the last look

    def up_to_date(self, catalog: Catalog, turns: list[Turn]) -> list[Turn]:
        """The turns less the passages that have changed. The rest get their library's present version."""
        generations = {catalog.label(library): library.generation for library in catalog.libraries}
        if generations == self._checked:
            return turns

        @cache
        def chunks(label: str, path: str) -> list[Chunk]:
            page = catalog.store.page(catalog.library(label), path)
            return split_page(page, parse(page.text)) if page else []

        def revise(passage: Passage) -> Passage | None:
            try:
                section = catalog.passage(passage.ref)
            except NotFoundError:
                return None
            if passage.picked:
                holds = passage.text == section.text
            else:  # search trims a section's markup, and sends only some of its blocks
                ref = Ref.parse(section.ref)
                own = (chunk.text for chunk in chunks(ref.label, ref.path) if chunk.anchor == ref.anchor)
                holds = _lines(passage.text) <= _lines("\n".join(own))
            return replace(passage, version=section.version, url=section.url) if holds else None

        current = revised(turns, revise)
        if gone := len(passages_of(turns)) - len(passages_of(current)):
            logging.getLogger("docshelf").warning(
                "The docs have changed: the model no longer sees %s.", counted(gone, "earlier passage")
            )
        self._checked = generations
        return current


def _lines(text: str) -> set[str]:
    return set(filter(None, map(str.strip, text.split("\n"))))
