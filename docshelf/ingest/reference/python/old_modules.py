"""Modules that are deprecated as a whole, or that keep an earlier version of their package."""

import re
from typing import Any

from docshelf.ingest.reference.model import Deprecation
from docshelf.ingest.reference.python import deprecations
from docshelf.ingest.reference.python.marks import marks_of
from docshelf.ingest.reference.python.symbols import Symbols

_SHADOWED_SHARE = 1 / 3  # of its names that the package has too. Of a service's API versions it has none.


def module_deprecation(module: Any, symbols: Symbols) -> Deprecation | None:
    """Its own, or that of a package that it is in."""
    if module is None or module.parent is None:  # marking every name would tell none from another
        return None
    docstring = module.docstring.value if module.docstring else ""
    if found := marks_of(module).deprecation or deprecations.of_module_docstring(docstring, module.name):
        return found
    if module.name.strip("_") in ("deprecated", "legacy"):
        return Deprecation(is_legacy="legacy" in module.name)
    if (version := re.fullmatch(r"v(\d+)", module.name)) and _is_earlier(module, int(version[1]), symbols):
        return Deprecation(f"Version {version[1]} of `{module.parent.path}`.", is_legacy=True)
    above = module_deprecation(module.parent, symbols)
    return above and Deprecation(is_legacy=above.is_legacy)


def _is_earlier(module: Any, version: int, symbols: Symbols) -> bool:
    """A later number, as in torchvision.transforms.v2, is a preview or the successor."""
    if version > 1 and version >= _major_version(module.package, symbols):
        return False
    old, current = symbols.members(module), symbols.members(module.parent)
    shadowed = [name for name, obj in old.items() if name in current and current[name].path != obj.path]
    return len(shadowed) > _SHADOWED_SHARE * len(old)


def _major_version(package: Any, symbols: Symbols) -> int:
    stated = (getattr(symbols.member(package, name), "value", "") for name in ("__version__", "VERSION"))
    return next((int(found[1]) for value in stated if (found := re.match(r"\W(\d+)", str(value)))), 0)
