"""Antora's layout: where an id such as `api:partial$intro.adoc` leads, and a component's attributes."""

import posixpath
import re

from docshelf.ingest.formats.conversion import Conversion, Included
from docshelf.ingest.formats.fields import Fields, read_fields

_PLACE = re.compile(r"(?P<root>(?:.*/)?)modules/(?P<module>[^/]+)/(?P<family>page|partial|example)s/")
_RESOURCE = re.compile(
    r"(?:[^@:$]++@)?(?:(?:(?P<component>[^@:$]++):)?(?P<module>[^@:$]*+):)?(?:(?P<family>[a-z]++)\$)?(?P<path>[^:$]+)"
)
_PREFIX = "asciidoc.attributes."


def component_attributes(conversion: Conversion) -> dict[str, str]:
    if not _PLACE.match(conversion.path):
        return {}
    fields = _descriptor(conversion)
    given = {name.removeprefix(_PREFIX): value for name, value in fields.items() if name.startswith(_PREFIX)}
    return {
        "env-site": "",
        "site-gen-antora": "",
        "partialsdir": "partial$",
        "examplesdir": "example$",
        **{f"page-component-{name}": fields[name] for name in ("name", "title", "version") if name in fields},
        **{name: value.removesuffix("@") for name, value in given.items() if value not in ("false", "~")},
    }


def _descriptor(conversion: Conversion) -> Fields:
    return read_fields(file.text) if (file := conversion.site_file("antora.yml")) else {}


def resolve(target: str, within: str, conversion: Conversion, *, is_xref: bool = False) -> Included | None:
    """The file that an include or xref names, in the file `within`. Outside Antora it is a plain path."""
    place, resource = _PLACE.match(conversion.path if is_xref else within), _RESOURCE.fullmatch(target)
    if not place or not resource:
        return conversion.find(target, anywhere_above=is_xref)
    if resource["component"] and resource["component"] != _descriptor(conversion).get("name"):
        return None
    has_coordinates = resource["family"] or resource["module"] is not None
    if resource["path"].startswith("./") or not (is_xref or has_coordinates):
        folder = posixpath.dirname(within)
    else:
        module = resource["module"] or ("ROOT" if resource["component"] else place["module"])
        folder = f"{place['root']}modules/{module}/{resource['family'] or 'page'}s"
    return conversion.read(posixpath.join(folder, resource["path"].lstrip("/")))
