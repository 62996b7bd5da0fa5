"""Answering a question that is one name with its definition."""

from collections.abc import Callable, Mapping

from docshelf.reading.names.asked import asked_name
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.context.direct_answer import DirectAnswer
from docshelf.retrieval.search.error_reports import read_error
from docshelf.retrieval.search.matches import Matches
from docshelf.retrieval.search.query import Searchable
from docshelf.store.catalog import Catalog


def look_up_name(
    question: str, catalog: Catalog, indexes: Mapping[str, Searchable], search: Callable[[str], Matches]
) -> DirectAnswer | None:
    """None leaves the question to an ordinary search."""
    asked = asked_name(question)
    error = None if asked else read_error(question)
    if not asked and not (error and (error.missing or error.wrong_call)):
        return None
    from docshelf.reading.names.answers import answer_error, answer_name
    from docshelf.reading.names.reference import ApiReference

    references = [ApiReference(catalog, label, each.passages) for label, each in indexes.items()]
    if asked:
        lookup = answer_name(asked, references)
    else:
        lookup = error and answer_error(error, references, lambda: search(question))
    if not lookup:
        return None
    # A context keeps one cut of a passage, and the first is the one that was made for this question.
    first: dict[tuple[str, int], Candidate] = {}
    for each in lookup.candidates:
        first.setdefault((each.passage.ref, each.row), each)
    return lookup._replace(candidates=list(first.values()))
