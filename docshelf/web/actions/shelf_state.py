"""How the page learns from any reply that a library has changed."""

from collections.abc import Sequence

from xxhash import xxh3_64_hexdigest

from docshelf.types import Library


def shelf_state(libraries: Sequence[Library]) -> str:
    """Differs whenever a ref or a search could give something else."""
    states = [(each.label, each.generation, each.embedded) for each in libraries]
    return xxh3_64_hexdigest(repr(states).encode())
