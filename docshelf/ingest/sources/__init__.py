"""Each kind of source is a module with an `open_source`, loaded on first use."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest.origin import Lookup
from docshelf.ingest.source import Source
from docshelf.specs import Spec, looks_like_source, parse_spec
from docshelf.types import Progress, SourceOptions


def open_source(
    spec: str, options: SourceOptions, progress: Progress, lookup: Lookup | None = None
) -> Source:
    """Find a source's name and version. Its documents are read as `pages` is consumed."""
    from docshelf.ingest.ingestion import Ingestion

    lookup, parsed = lookup or Lookup(), parse_spec(spec)
    if not (lookup.is_refresh and lookup.earlier):
        parsed = _in_project(parsed, lookup.start)
    source: Source = import_module(f"{__name__}.{parsed.kind}").open_source(
        parsed, Ingestion(options, progress, lookup)
    )
    return source


def canonical_spec(text: str) -> str | None:
    """The `Source.spec` that the text would get, or None if it does not look like a source."""
    try:
        return str(_in_project(parse_spec(text))) if looks_like_source(text) else None
    except SourceError:
        return None


def _in_project(spec: Spec, start: Path | None = None) -> Spec:
    """Write in what the working folder decides, so that a refresh from elsewhere reads the same package."""
    if spec.kind not in ("installed", "npm") or spec.version or spec.place:
        return spec
    from docshelf.project.environment import find_environment, node_package, python_package

    environment = find_environment(start) if spec.kind == "installed" else None
    if environment and python_package(spec.target, environment):
        return replace(spec, place=str(environment.resolve()))
    if not (found := node_package(spec.target, start)):
        return spec
    if spec.kind == "npm":
        return replace(spec, version=found.version)
    return replace(spec, place=str(found.project))
