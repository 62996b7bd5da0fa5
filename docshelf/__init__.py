"""Answer questions about a library from its own documentation."""

__version__ = "0.2.0"

from docshelf.errors import DocshelfError
from docshelf.shelf import Shelf
from docshelf.types import (
    Context,
    Drift,
    Hit,
    Library,
    Meter,
    Outline,
    Passage,
    Section,
    Step,
    Update,
    Updates,
)

__all__ = [
    "Context",
    "DocshelfError",
    "Drift",
    "Hit",
    "Library",
    "Meter",
    "Outline",
    "Passage",
    "Section",
    "Shelf",
    "Step",
    "Update",
    "Updates",
]
