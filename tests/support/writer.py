"""Changes a shelf over and over, until its input is closed: python -m tests.support.writer NAME FOLDER"""

import itertools
import sys
import threading
from pathlib import Path

from docshelf import Shelf
from tests.support.sites import zipped

PAGES = 4


def publish(archive, edition):
    """Every page names its edition, and the archive is replaced in one step."""
    pages = {f"{n}.md": f"# Shelf {n}\n\nFire the kiln as edition {edition} says.\n" for n in range(PAGES)}
    draft = archive.with_suffix(f".{edition}")
    draft.write_bytes(zipped(pages))
    draft.replace(archive)
    return archive


def main(name, folder):
    waiting = threading.Thread(target=sys.stdin.read, daemon=True)
    waiting.start()
    with Shelf() as shelf:
        for round in itertools.count():
            shelf.add(publish(folder / "kiln.zip", f"{name}{round}"))
            shelf.add(publish(folder / f"{name}.zip", f"{name}{round}"), embed=False)
            shelf.picks.save(name, ["kiln/0.md"])
            shelf.saved_chats.save(f"{name}{round}", "Chat", "{}")
            shelf.remove(name)
            print(round, flush=True)
            if not waiting.is_alive():
                return
            waiting.join(0.05)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
