"""Reading aws-docs, as one library and as 200. It uses the shelf that `scale` leaves, or else makes it."""

import shutil
from collections.abc import Iterator

from bench.common import DOCSHELF, Bench, milliseconds, run, typical
from bench.scale import NAME, SHELF, copy
from docshelf import Shelf

LIBRARIES = 200


def measure(bench: Bench) -> Iterator[tuple[str, str]]:
    home, asked = bench.scratch / SHELF, bench.asked(NAME)
    run([DOCSHELF, "add", bench.folder(NAME) / "docs", "--name", NAME], home)
    with Shelf(home) as shelf, bench.shelf("uv") as small:
        large_ms = milliseconds(shelf.search, asked)
        small_ms = milliseconds(lambda question: small.search(question, "uv"), bench.asked("uv"))
        yield "Warm search", f"{large_ms:.1f} ms; {large_ms / small_ms:.1f} times uv's"
    for label, arguments in {
        "One search in a new process": ["search", asked[0]],
        "`toc`": ["toc", NAME],
        "`refresh` with no change": ["refresh"],
        "`check`": ["check"],
    }.items():
        yield label, str(typical(lambda: run([DOCSHELF, *arguments], home), 3))  # noqa: B023
    with many_libraries(bench) as shelf:
        everywhere = milliseconds(lambda question: shelf.search(question, "*"), asked)
        one = milliseconds(lambda question: shelf.search(question, "part0"), asked)
        yield (
            f"Warm search, {LIBRARIES} libraries of {len(shelf.pages('part0'))} pages",
            f"{everywhere:.0f} ms in all, {one:.1f} ms in one",
        )


def many_libraries(bench: Bench) -> Shelf:
    """The same pages again as many libraries, which finds their vectors already there."""
    docs, home = bench.folder(NAME) / "docs", bench.scratch / "parts-shelf"
    if not home.exists():
        shutil.copytree(bench.scratch / SHELF, home)
    shelf = Shelf(home)
    if NAME in {library.name for library in shelf.libraries()}:
        files, parts = sorted(docs.rglob("*.md")), bench.empty("parts")
        size = len(files) // LIBRARIES
        for number in range(LIBRARIES):
            shelf.add(copy(files[number * size :][:size], docs, parts / f"part{number}"))
        shelf.remove(NAME)
    return shelf
