"""What each ranking signal is worth: recall with that one alone switched off."""

from collections.abc import Iterator
from unittest.mock import patch

from bench.common import LIBRARY_SETS, Bench
from bench.quality import mean_recalls
from docshelf.retrieval.search import weights

COLUMNS = ("Without", "httpx, uv, fastapi", "ray-docs")
SIGNALS = {
    "Word-by-word matching": {"LATE": 0, "COSINE": 0.75, "KEYWORD": 0.15},  # its weight goes to the others
    "The passage's BM25": {"KEYWORD": 0},
    "The page's BM25": {"PAGE": 0},
    "The section's best passage": {"SECTION": 0},
    "Feedback": {"FEEDBACK": 0},
    "The prior for prose": {"PROSE": 0},
    "The prior against changelogs": {"ASIDE": 0},
    "Definitions and verbatim matches": {"DEFINITION": 0, "MENTIONED_DEFINITION": 0, "VERBATIM": 0},
    "Spelling repair": {"MOST_REPAIRS": 0},
    "The cost of length": {"LENGTH": 0},
}


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    shelf = bench.shelf(*LIBRARY_SETS, "ray-docs")

    def row(label: str, **options: str) -> tuple[str, ...]:
        return label, *(
            mean_recalls(bench, shelf, names, **options) for names in (LIBRARY_SETS, ("ray-docs",))
        )

    yield row("Nothing: the default")
    yield row("Vectors (`--mode keyword`)", mode="keyword")
    yield row("Keywords and priors (`--mode semantic`)", mode="semantic")
    for label, changes in SIGNALS.items():
        with patch.multiple(weights, **changes):
            yield row(label)
