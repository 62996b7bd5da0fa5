"""What answers a question that needs no search, such as a name or an upgrade."""

from collections.abc import Sequence
from typing import NamedTuple

from docshelf.retrieval.context.budget import Candidate


class DirectAnswer(NamedTuple):
    candidates: Sequence[Candidate]  # best first; a context holds these alone
    notes: Sequence[str] = ()
    weak: bool = False
