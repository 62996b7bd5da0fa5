"""What a template's variable stands for, where the page or the site's settings spell it out."""

import re

from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.fields import read_fields

_OF_THE_PAGE = re.compile(r"(?:page(?:\.meta)?|\$(?:markdoc\.)?frontmatter)\.([\w.-]+)")
_DATA = re.compile(r"site\.data\.([\w.-]+)")
_ADDRESS = re.compile(r"""(["'])([^"']*+)\1 *\| *(?:relative_url|absolute_url|url|prepend: *site\.baseurl)""")
_HUGO_SETTINGS = [
    f"{name}.{suffix}"
    for name in ("hugo", "config", "config/_default/params", "config/_default/hugo", "config/_default/config")
    for suffix in ("toml", "yaml")
]


def variable(expression: str, conversion: Conversion) -> str | None:
    fields = conversion.fields
    if own := _OF_THE_PAGE.fullmatch(expression):
        return fields.get(own[1])
    if address := _ADDRESS.fullmatch(expression):
        return address[2]
    if expression in ("site.baseurl", "site.url") and conversion.fields:
        return ""  # so that links stay within the source
    if data := _DATA.fullmatch(expression):
        return _from_data_files(data[1].split("."), conversion)
    if expression.startswith("site.") and (settings := conversion.site_file("_config.yml")):
        return read_fields(settings.text).get(expression.removeprefix("site.")) or None
    return fields.get(f"myst.substitutions.{expression}") or fields.get(f"substitutions.{expression}")


def _from_data_files(names: list[str], conversion: Conversion) -> str | None:
    """The first name or two are the file's. A list or table is there, with no text."""
    for count in (1, 2):
        stem = "/".join(["_data", *names[:count]])
        if file := conversion.site_file(f"{stem}.yml", f"{stem}.yaml", f"{stem}.json"):
            return read_fields(file.text, takes_list=True).get(".".join(names[count:]))
    return None


def hugo_parameter(name: str, conversion: Conversion) -> str | None:
    if value := conversion.fields.get(f"params.{name}") or conversion.fields.get(name):
        return value
    for file in filter(None, map(conversion.site_file, _HUGO_SETTINGS)):
        fields = read_fields(file.text, is_toml=file.path.endswith(".toml"))
        if value := fields.get(name if "/params." in file.path else f"params.{name}"):
            return value
    return None
