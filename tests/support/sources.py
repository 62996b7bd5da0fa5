"""Running a source to its end, as an add or a refresh does."""

from dataclasses import dataclass

from docshelf.ingest.source import Kept, Source
from docshelf.ingest.sources import open_source
from docshelf.types import Page, Problem, SourceOptions, no_progress


@dataclass
class Reading:
    source: Source
    pages: dict
    kept: dict
    problems: dict

    @property
    def stamps(self):
        return {path: item.stamp for path, item in (self.pages | self.kept).items()}

    @property
    def text(self):
        return "\n".join(page.text for page in self.pages.values())

    @property
    def notes(self):
        return "\n".join(self.source.notes)


def read(spec, after=None, **options):
    source = open_source(str(spec), SourceOptions(**options), no_progress)
    items = list(source.pages(after.stamps if after else {}))
    stored = [item.path for item in items if not isinstance(item, Problem)]
    assert len(stored) == len(set(stored))
    return Reading(
        source, *({i.path: i for i in items if isinstance(i, kind)} for kind in (Page, Kept, Problem))
    )


def documents(*paths):
    return {path: f"# Title\n\nText of {path!a}.\n" for path in paths}
