"""Answer questions about a library from its own documentation."""

from docshelf.errors import DocshelfError

__version__ = "0.1.0"
__all__ = ["DocshelfError"]
