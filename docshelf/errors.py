"""Every failure that a user can act on. A message is one line: the cause, then the next step."""

from docshelf.advice import Advice, Notice


class DocshelfError(Exception):
    """The base of all of docshelf's errors. Its message is the parts, joined as in a Notice."""

    def __init__(self, *parts: str | Advice | BaseException) -> None:
        super().__init__(Notice(*parts))


class SourceError(DocshelfError):
    """A source cannot be found, fetched or read."""


class FormatError(SourceError):
    """One document cannot be turned into Markdown."""


class LimitError(DocshelfError):
    """Input is past a stated limit."""


class NotFoundError(DocshelfError):
    """A library, ref, saved pick or chat is unknown or ambiguous."""


class BudgetError(DocshelfError):
    """The picks do not fit the budget."""


class StoreError(DocshelfError):
    """The shelf cannot be opened or written."""


class DamagedIndexError(StoreError):
    """An index is missing, cut short or altered. It can be rebuilt from the stored pages."""

    def __init__(self, message: str, generation: str, is_newer: bool = False) -> None:
        super().__init__(message)
        self.generation = generation
        self.is_newer = is_newer  # it is from a later release of docshelf


class EmbedderError(DocshelfError):
    """The embedding model cannot be loaded."""


class ModelError(DocshelfError):
    """A language model cannot be reached, or its reply cannot be used."""
