"""The passages worth scoring, from all libraries, on scales that do not depend on the library."""

import re

import numpy as np

from docshelf.retrieval.index.bm25 import hashed
from docshelf.retrieval.index.outdated import asked_versions, asks_for_outdated
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.index.priors import REFERENCE, asked_names, beside_the_point
from docshelf.retrieval.index.traits import TRAITS
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.query import Query
from docshelf.store.arrays import Array

_BY_KEYWORD = 100
_BY_VECTOR = 300  # or one passage in this many, if that is more
_VERBATIM_PASSAGES = 20
_VERBATIM_KEYWORD = 0.6  # one that has every word is not far behind the best
_MOST_NAMESAKES = 200
_IN_ANOTHER_CASE = 0.7
_DEEPER = 0.8

_ENTRY = np.dtype(
    [
        ("library", np.int32),  # its position among those searched
        ("row", np.int64),
        ("section", np.int64),
        ("keyword", np.float32),  # BM25, as a share of the best
        ("cosine", np.float32),
        ("prior", np.float32),  # what its page and its kind add
        ("exact", np.float32),  # what it gets for defining the question or holding it word for word
    ]
)


def gather(query: Query, depth: int) -> Array:
    """Entries in reading order: the best by keyword, the nearest by vector, and the definitions asked for."""
    names, is_whole_question = asked_names(query.text)
    name_hashes = hashed(names)
    by_kind = -weights.ASIDE * np.array(beside_the_point(query.text))
    by_kind[REFERENCE] = -weights.REFERENCE
    trait_weights = np.array([weights.TRAITS[name] for name in TRAITS], np.float32)
    parts = []
    for number, (index, vectors, model, _, is_preferred, guides) in enumerate(query.libraries):
        defining, certainties = index.defining(name_hashes)
        asked = query.vectors.get(model)
        near = guides.cosines(len(index), asked.vector) if guides and asked else np.zeros(0)
        rows = np.sort(np.concatenate([_propose(query, number, depth), _best(near, depth), defining]))
        rows = rows[np.diff(rows, prepend=-1) > 0]  # np.unique would import numpy.ma, which is slow
        on_page = index.page_of[rows]
        part = np.zeros(len(rows), _ENTRY)
        part["library"], part["row"] = number, rows
        part["section"] = (number << 32) + index.section_of[rows].astype(np.int64)
        part["keyword"] = query.passage_scores[number][rows] / query.best_passage_score
        part["prior"] = (
            weights.PAGE / query.best_page_score * query.page_scores[number][on_page]
            + np.vecdot(index.traits[rows], trait_weights)
            + by_kind[index.page_kinds[on_page]]
            + weights.PREFERRED * is_preferred
        )
        if query.operator_shares:
            part["prior"] += weights.OPERATOR * query.operator_shares[number][rows]
        if (index.marked_at[rows] >= 0).any():
            part["prior"] -= weights.OUTDATED * _unwanted(query.text, index, rows, names)
        if len(defining):
            if is_whole_question:
                certainties = certainties * _as_written(query.text, index, defining)
            defines = np.zeros(len(rows))
            np.maximum.at(defines, np.searchsorted(rows, defining), certainties)
            if is_whole_question:
                part["exact"] = weights.DEFINITION * defines
            else:
                part["prior"] += weights.MENTIONED_DEFINITION * defines
        if asked and (vectors or guides):
            part["cosine"] = asked.calibrated(vectors.cosines(rows, asked.vector) if vectors else near[rows])
        parts.append(part)
    pool = np.concatenate(parts)
    if query.is_all_known:
        _reward_verbatim(query, pool)
    return pool


def _as_written(question: str, index: PassageIndex, rows: Array) -> Array:
    """The function `select` is not the class `Select`, and is likelier than some class's method."""
    name = re.compile(rf"(?<![\w-]){re.escape(question.strip(' `?()'))}`?(?:\(.*\)`?)?$")
    titles = ["".join(index.chunk(row).headings[-1:]) for row in rows[:_MOST_NAMESAKES].tolist()]
    depths = {place: title.count(".") for place, title in enumerate(titles) if name.search(title)}
    least = max(1, min(depths.values(), default=0))
    shares = np.full(len(rows), _IN_ANOTHER_CASE if depths else 1.0)
    shares[list(depths)] = [1 if depth <= least else _DEEPER for depth in depths.values()]
    return shares


def _unwanted(question: str, index: PassageIndex, rows: Array, names: list[str]) -> Array:
    """Which rows are deprecated or legacy, while the question asks for neither that nor them by name."""
    if asks_for_outdated(question):
        return np.zeros(len(rows), bool)
    unwanted = index.marked_at[rows] >= 0
    for version in filter(None, asked_versions(question)):
        unwanted &= index.old_versions[rows] != version
    for name in names:
        for row in _meant(name, index):
            unwanted &= (index.section_of[rows] != index.section_of[row]) & (index.marked_at[rows] != row)
    return np.asarray(unwanted)


def _meant(name: str, index: PassageIndex) -> Array:
    """A name's surest definitions: the current ones, else the deprecated, else those of an old version."""
    rows, certainties = index.defining(hashed([name]))
    if not len(rows):  # as in user.dict()
        return _meant(name.rpartition(".")[2], index) if "." in name else rows
    rows = rows[certainties == certainties.max()]
    ages = (index.marked_at[rows] >= 0).astype(int) + (index.old_versions[rows] > 0)
    return np.asarray(rows[ages == ages.min()])


def _propose(query: Query, number: int, depth: int) -> Array:
    index, vectors, model, *_ = query.libraries[number]
    by_keyword = _best(query.passage_scores[number], max(depth, _BY_KEYWORD))
    if not query.vectors:
        return by_keyword
    if not vectors:
        return np.arange(len(index)) if len(index) <= weights.ON_THE_SPOT else by_keyword
    closeness = vectors.closeness(query.vectors[model].vector)
    return np.concatenate([by_keyword, _best(closeness, max(depth, _BY_VECTOR, len(index) // _BY_VECTOR))])


def _reward_verbatim(query: Query, pool: Array) -> None:
    phrase = " ".join(query.text.lower().split()).strip("\"'`?.(")
    likeliest = _best(pool["keyword"], _VERBATIM_PASSAGES)
    for place in likeliest[pool["keyword"][likeliest] > _VERBATIM_KEYWORD].tolist():
        text = query.libraries[pool["library"][place]].passages.chunk(pool["row"][place]).text
        if phrase in " ".join(text.lower().split()):
            pool["exact"][place] += weights.VERBATIM


def _best(scores: Array, count: int) -> Array:
    """The places of the highest scores above zero, in no order."""
    # A sample's count-th best is a floor for the whole's, and spares a large library a full partition.
    sample = scores[:: max(1, len(scores) // (count * 16))]
    floor = np.sort(sample)[-count] if len(sample) > count else 0
    places = np.flatnonzero(scores >= floor if floor else scores > 0)
    return places if len(places) <= count else places[np.argpartition(scores[places], -count)[-count:]]
