"""Where the symbolic links of an archive or a commit lead. Nothing on disk is looked at."""

import posixpath
from bisect import bisect_left
from collections.abc import Collection, Mapping

from docshelf.ingest.files.names import folders_of, text_name

LONGEST_TARGET = 4096
_MOST_HOPS = 8
_MOST_COPIES = 4  # of each file, on average, through linked folders; they can nest into millions


def link_target(path: str, written: bytes) -> str:
    target = text_name(written[:LONGEST_TARGET].decode(errors="surrogateescape"))
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def resolve_links(files: Collection[str], targets: Mapping[str, str]) -> dict[str, str]:
    """Each path that a link to a file or a folder adds, with the regular file that it stands for."""
    real = {path: _followed(target, targets) for path, target in targets.items()}
    found = {path: target for path, target in real.items() if target in files}
    # The shallowest first: those are the ones that put the docs somewhere.
    folders = sorted((path for path in real if path not in found), key=lambda path: path.count("/"))
    listed = sorted([*files, *real]) if folders else []
    room = _MOST_COPIES * len(listed)
    pending: list[tuple[str, str, tuple[str, ...]]] = [(path, real[path], (path,)) for path in folders]
    for path, folder, crossed in pending:
        if any(link.startswith(f"{folder}/") for link in crossed):  # it leads back up
            continue
        for inner in listed[bisect_left(listed, f"{folder}/") : bisect_left(listed, f"{folder}0")]:
            if (room := room - 1) < 0:
                return found
            alias, target = path + inner[len(folder) :], real.get(inner, inner)
            if target in files:
                found[alias] = target
            else:
                pending.append((alias, target, (*crossed, inner)))
    return found


def _followed(path: str, targets: Mapping[str, str]) -> str:
    for _ in range(_MOST_HOPS):
        steps = [*(folder[:-1] for folder in folders_of(path)), path]
        if not (link := next((step for step in steps if step in targets), None)):
            break
        path = posixpath.normpath(targets[link] + path[len(link) :])
    return path
