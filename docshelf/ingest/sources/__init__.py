"""Where bytes come from. Each kind of source is a module with an `open_source`, loaded on first use."""

from importlib import import_module

from docshelf.errors import SourceError
from docshelf.ingest.source import Source
from docshelf.ingest.sources.specs import Spec, looks_like_source, parse_spec
from docshelf.types import Progress, SourceOptions


def open_source(spec: str, options: SourceOptions, progress: Progress) -> Source:
    """Find a source's name and version. Its documents are read as `pages` is consumed."""
    from docshelf.ingest.sources.job import Job

    parsed = _registry_spec(spec) if options.public_only else parse_spec(spec)
    source: Source = import_module(f"{__name__}.{parsed.kind}").open_source(parsed, Job(options, progress))
    return source


def canonical_spec(text: str) -> str | None:
    """The `Source.spec` that the text would get, or None if it does not look like a source."""
    try:
        return str(parse_spec(text)) if looks_like_source(text) else None
    except SourceError:
        return None


def _registry_spec(text: str) -> Spec:
    if not text.strip().lower().startswith(("pypi:", "npm:")):
        raise SourceError("Only registry packages can be added here. Use pypi:NAME or npm:NAME.")
    return parse_spec(text)
