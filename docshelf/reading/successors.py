"""Where a page or section stands that is not stored, because it repeats another."""

import json

from docshelf.ingest import stamps
from docshelf.refs import Ref
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow


def successor(store: LibraryTables, library: LibraryRow, ref: Ref) -> Ref:
    """The ref itself, if it has none."""
    if (stamp := store.stamp(library, ref.path)) is None:
        holders = store.stamps_holding(library, json.dumps(ref.path)).items()
        found = (
            (path, each)
            for path, each in holders
            if ref.path in stamps.of_any_release(each).get("copies", ())
        )
        path, stamp = next(found, (ref.path, ""))
        ref = ref._replace(path=path)
    if '"moved":' not in stamp:
        return ref
    path, anchor = stamps.of_any_release(stamp).get("moved", {}).get(ref.anchor, (ref.path, ref.anchor))
    return Ref(ref.label, path, anchor)
