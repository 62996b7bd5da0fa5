"""What the model reads of a passage, in what order passages are embedded, and shelves embedded by 0.1."""

import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docshelf import Shelf
from docshelf.retrieval.embedding.thinning import MOST_PIECES, thin
from docshelf.settings import DEFAULT_EMBEDDER
from tests.conftest import TIDEWATER, write

BY_MEANING = "daylight saving"


def read_words(text):
    """With a piece for each word."""
    return [(piece.id, piece.weight) for piece in thin(text, lambda word: (word,))]


def test_the_opening_is_read_whole_and_each_other_word_once():
    text = (
        "The kiln > Firing a pot\nPut it in the kiln. The kiln is hot:\n\n```\nsetHeat(x)\n```\n\nThen wait."
    )
    assert (
        " ".join(word for word, _ in read_words(text))
        == "kiln firing a pot : put it in the kiln . hot wait set heat"
    )
    assert read_words(text)[0] == ("kiln", 3)


@given(st.text())
def test_any_text_gives_a_few_pieces(text):
    assert 2 <= len(read_words(text * 50)) <= MOST_PIECES


def test_another_script_is_still_read(shelf, tmp_path):
    text = "# A\n\nФайл настроек лежит в домашней папке.\n\n# B\n\nОчередь повторяет задание трижды."
    shelf.add(write(tmp_path / "lib", {"a.md": text}))
    assert shelf.search("очередь повторяет задание", mode="semantic")[0].headings == ("B",)


def test_guides_answer_by_meaning_before_the_reference_is_embedded(tmp_path):
    reference = "".join(f"## kiln.f{n}\n\nGives the number {n}.\n\n" for n in range(300))
    guide = "".join(f"# Step {n}\n\nStir for {n} minutes.\n\n" for n in range(50))
    source = write(
        tmp_path / "lib", {"api/kiln.md": reference, "guide.md": guide + "# Zones\n\nThe clocks go forward."}
    )

    def stop(step):
        if step.stage == "Embedding" and step.done == 130:
            raise KeyboardInterrupt

    with Shelf(tmp_path / "home") as shelf:
        with pytest.raises(KeyboardInterrupt):
            shelf.add(source, progress=stop)
        assert not shelf.library("lib").embedded
        assert shelf.search(BY_MEANING, mode="semantic")[0].headings == ("Zones",)


def test_a_library_embedded_by_an_older_release_answers_until_a_refresh_moves_it_over(shelf, tmp_path):
    source = write(tmp_path / "lib", {page.name: page.read_bytes() for page in TIDEWATER.rglob("*.md")})
    with patch("docshelf.update.options.current_recipe", str):
        passages = shelf.add(source).embedded
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database:
        assert database.execute("SELECT embedder FROM libraries").fetchall() == [(DEFAULT_EMBEDDER,)]
    write(source, {"new.md": "# New"})
    assert shelf.search(BY_MEANING, mode="semantic")[0].headings[-1] == "Time zones"
    assert shelf.embed("lib").embedded == 0
    assert shelf.refresh("lib").embedded == passages + 1
    assert shelf.search(BY_MEANING, mode="semantic")[0].headings[-1] == "Time zones"
    assert shelf.refresh("lib").embedded == 0
