from collections.abc import Iterator, Sequence

from docshelf.ingest.files import Files


class Api:
    fingerprint = ""

    def __init__(self, *trees: Files) -> None:
        self._trees = trees

    def pages(self, packages: Sequence[str] | None = None) -> Iterator[tuple[str, str, str]]:
        yield from ()
