"""What a chat needs of its tools."""

from abc import ABC, abstractmethod

from docshelf.assistant.messages import Json, Result


class ToolRunner(ABC):
    schemas: tuple[Json, ...]  # in Anthropic's form

    @abstractmethod
    def run(self, name: str, arguments: object) -> Result:
        """A mistake of the model's is a failed result: it is told, and can try again."""
