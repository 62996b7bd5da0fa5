"""What each ranking signal is worth: recall with that one alone switched off."""

from collections.abc import Iterator
from unittest.mock import patch

from bench.common import LIBRARY_SETS, Bench
from bench.package_sets import OPEN
from bench.quality import mean_recalls
from docshelf.retrieval.search import weights

COLUMNS = ("Without", "httpx, uv, fastapi", "The four open sets", "ray-docs")
SIGNALS = {
    "Word-by-word matching": {"LATE": 0, "COSINE": 1.05, "KEYWORD": 0.29},  # its weight goes to the others
    "The passage's BM25": {"KEYWORD": 0},
    "The page's BM25": {"PAGE": 0},
    "The section's best passage": {"SECTION": 0},
    **{f"The trait `{name}`": {"TRAITS": weights.TRAITS | {name: 0}} for name in weights.TRAITS},
    "All five traits": {"TRAITS": dict.fromkeys(weights.TRAITS, 0)},
    "The loss for changelogs and blogs": {"ASIDE": 0},
    "The loss for API reference": {"REFERENCE": 0},
    "The loss for a page's further hits": {"SAME_PAGE": 0},
    "Searching a question's parts": {"PART_BEHIND": 9},
    "The ceiling": {"WIDEST_GAP": 1e9, "WEAK_TOKENS": 1e9},
    "Definitions and verbatim matches": {"DEFINITION": 0, "MENTIONED_DEFINITION": 0, "VERBATIM": 0},
    "Spelling repair": {"MOST_REPAIRS": 0},
    "The cost of length": {"LENGTH": 0},
}


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    shelf = bench.shelf(*LIBRARY_SETS, *OPEN, "ray-docs")

    def row(label: str, **options: str) -> tuple[str, ...]:
        return label, *(
            mean_recalls(bench, shelf, names, **options)
            for names in (LIBRARY_SETS, tuple(OPEN), ("ray-docs",))
        )

    yield row("Nothing: the default")
    yield row("Vectors (`--mode keyword`)", mode="keyword")
    yield row("Keywords and priors (`--mode semantic`)", mode="semantic")
    for label, changes in SIGNALS.items():
        with patch.multiple(weights, **changes):
            yield row(label)
