"""DOCSHELF_FOLLOW=0. It holds for one run: it is not stored, and costs no library what it has."""

from dataclasses import replace

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.source import Source, keep_all
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import SourceOptions
from docshelf.update.placement import Placement, command_label, pinned


def keeping_followed_guides(
    storage: Storage, source: Source, placement: Placement, options: SourceOptions
) -> tuple[Source, Placement]:
    """A release stays as it is if links gave its guides. A newer one then goes beside it."""

    def has_them(library: LibraryRow) -> bool:
        with storage.reading() as store:
            return any(map(_was_followed, store.stamps(library).values()))

    old = placement.replaces
    is_same_release = old and old.version == source.version
    outgrown = [*placement.outgrown, *([old] if old and not is_same_release else [])]
    if staying := [row for row in outgrown if not row.other_source and has_them(row)]:
        source.notes.extend(
            f"{command_label(row)} stays on the shelf, since DOCSHELF_FOLLOW=0 and links gave its guides."
            for row in staying
        )
        placement = placement._replace(
            replaces=None if old in staying else old,
            outgrown=[
                *(row for row in placement.outgrown if row not in staying),
                *(row._replace(other_source=pinned(row)) for row in staying),
            ],
        )
    if not (old and is_same_release and has_them(old)):
        return source, placement
    if (options.include, options.exclude) != (old.source_options.include, old.source_options.exclude):
        raise SourceError(
            f"Kept {old.name} as it was. Links gave its guides, and to choose among them anew they must be "
            "followed again. Run this without DOCSHELF_FOLLOW=0."
        )
    source.notes.append(f"Kept the guides of {old.name} as they were, since DOCSHELF_FOLLOW=0.")
    return replace(source, pages=keep_all), placement


def _was_followed(text: str) -> bool:
    stamp = stamps.of_any_release(text)
    is_of_a_repository = "published" not in stamp and "/blob/" in stamp.get("url", "")  # in earlier releases
    return "ref" in stamp or "fetched" in stamp or (is_of_a_repository and "reference" not in stamp)
