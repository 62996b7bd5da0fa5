import os
from pathlib import Path

import numpy as np
import pytest

from docshelf import DocshelfError
from docshelf.retrieval.embedding.loading import load_embedder
from docshelf.retrieval.embedding.model_files import model_files
from docshelf.retrieval.embedding.vectors import _pack, late_matches
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.settings import DEFAULT_EMBEDDER
from tests.conftest import TIDEWATER

TEXTS = [path.read_text() for path in sorted(TIDEWATER.rglob("*.md"))]
OTHER_MODEL = "intfloat/e5-small-v2"


def vectors(texts, **options):
    return np.array(
        [each.vector for each in load_embedder(DEFAULT_EMBEDDER).embed_passages(texts, **options)]
    )


def test_a_vector_does_not_depend_on_its_batch():
    together = vectors(TEXTS)
    assert np.array_equal(together, np.concatenate([vectors([text]) for text in TEXTS]))
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


def test_the_model_reads_past_the_128_tokens_of_its_tokenizer_file():
    start = "word " * 200
    first, second = vectors([start + "kiln", start + "harbour"], first_recipe=True)
    assert not np.array_equal(first, second)


def test_a_search_leaves_no_telemetry_behind(tidewater, cli, tmp_path):
    user = tmp_path / "user"
    user.mkdir()
    environment = {
        name: value for name, value in os.environ.items() if "TELEMETRY" not in name and name != "CI"
    }
    hub = str(model_files()[1].parents[3])
    environment |= {"HOME": str(user), "XDG_CACHE_HOME": str(user), "HF_HUB_CACHE": hub}
    assert cli("search", "jitter", env=environment).stderr == ""
    assert list(user.iterdir()) == []


def test_without_the_model_search_goes_on_by_keyword(tidewater, cli, tmp_path):
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "empty"), "DOCSHELF_OFFLINE": "1"}
    result = cli("search", "jitter", env=environment)
    assert "Backoff" in result.stdout
    assert "by keyword alone" in result.stderr
    assert (
        "Cannot download" in cli("search", "jitter", "--mode", "semantic", env=environment, status=1).stderr
    )


def test_a_damaged_model_is_named(tidewater, cli, tmp_path):
    for file in model_files():
        copy = tmp_path / "hub" / Path(file).relative_to(model_files()[1].parents[3])
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes()[:1000])
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub")}
    assert "is damaged" in cli("search", "x", "--mode", "semantic", env=environment, status=1).stderr


def test_an_embedder_that_cannot_be_had_leaves_the_shelf_empty(shelf, tmp_path):
    with pytest.raises(DocshelfError, match="embedding model"):
        shelf.add(TIDEWATER, embedder=str(tmp_path / "no-such-model"))
    assert shelf.libraries() == []


@pytest.mark.sentence_transformers
def test_the_default_agrees_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    reference = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(
        list(map(for_embedding, TEXTS))
    )
    assert np.mean(np.sum(vectors(TEXTS, first_recipe=True) * reference, axis=1)) > 0.98


@pytest.mark.sentence_transformers
def test_vectors_of_two_models_are_never_mixed(tidewater):
    before = tidewater.search("run something every night", "tidewater")
    other = tidewater.add(TIDEWATER, name="other", embedder=OTHER_MODEL)
    assert other.embedded > 0
    assert tidewater.search("run something every night", "tidewater") == before
    both = {hit.ref for hit in tidewater.search("a cron job every night", limit=6)}
    assert {f"{name}/guide/scheduling.md#recurring-jobs" for name in ("tidewater", "other")} <= both
    assert tidewater.refresh("other").embedded == 0


@pytest.mark.sentence_transformers
def test_another_model_matches_word_by_word():
    embedder = load_embedder(OTHER_MODEL)
    question = embedder.embed_question("Unglazed kiln, please?")
    assert list(dict.fromkeys(word for word, _ in question.words)) == ["unglazed", "kiln", "please"]
    passages = embedder.embed_passages(["The port is open.", "The kiln is open."])
    without, with_it = late_matches(list(map(_pack, passages)), question.pieces)
    kiln = [word == "kiln" for word, _ in question.words]
    assert with_it[kiln].min() > without[kiln].max() + 0.2


def test_word_by_word_matching_agrees_with_the_plain_sum():
    embedder = load_embedder(DEFAULT_EMBEDDER)
    question, passages = embedder.embed_question("retry a failed job"), list(embedder.embed_passages(TEXTS))
    signs = [np.unpackbits(each.signs, axis=1) * 2.0 - 1 for each in passages]
    expected = [[max(row @ piece for row in rows) for piece in question.pieces] for rows in signs]
    matches = late_matches(list(map(_pack, passages)), question.pieces)
    assert matches * np.sqrt(384 * 2 / np.pi) == pytest.approx(np.array(expected), abs=1e-3)
