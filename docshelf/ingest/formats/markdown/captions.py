"""What a reader sees of the attributes of a component, shortcode or template tag."""

import re
from collections.abc import Mapping

from docshelf.ingest.formats import writing

ADMONITIONS = {"note", "tip", "info", "warning", "danger", "caution", "important", "check"}
_BOXES = {"callout", "admonition", "aside", "alert", "hint", "notice"}
_KINDS = ("type", "style", "kind", "variant", "color", "context", "0")
_TITLES = ["title", "label", "name", "text", "summary", "header", "heading", "path", "query", "body"]
_TITLES += ["titleText", "filename", "file-name", "caption", "alt"]
_MORE = ("subtitle", "description", "details", "tip", "attr")
_IS_FIELD = re.compile(r"field$|^(api)?(param|prop|option|argument|attribute)")


def caption(name: str, attributes: Mapping[str, str]) -> str:
    """Attributes that have no name go by their numbers, from "0"."""
    name = name.lower()
    titles = [attributes[key] for key in _TITLES if attributes.get(key, "true") not in ("", "true", "false")]
    title = titles[0] if titles else ""
    kind = name if name in ADMONITIONS else ""
    if name in _BOXES:
        kind = next((attributes[key] for key in _KINDS if attributes.get(key, "").isalpha()), "")
        title = title or attributes.get("1", "")
    elif name in ("tab", "tabitem", "details", "expand", "collapse"):
        title = title or attributes.get("value") or attributes.get("0", "")
    elif _IS_FIELD.search(name) and (facts := _facts(attributes)):
        title += f" ({facts})"
    target = attributes.get("href") or attributes.get("link") or attributes.get("to", "")
    more = [attributes[key] for key in _MORE if key in attributes]
    more += [each for each in titles[1:] if " " in each]  # a sentence, where a word may be a mere id
    label = writing.link(writing.titled(kind, title), target)
    return writing.one_line(" ".join([label, *dict.fromkeys(more)]))


def _facts(attributes: Mapping[str, str]) -> str:
    """Of a parameter or field."""
    facts = [attributes.get("type", "")]
    facts += [
        key for key in ("required", "optional", "deprecated") if attributes.get(key, "false") != "false"
    ]
    facts += [f"default: {attributes[key]}" for key in ("default", "defaultValue") if attributes.get(key)]
    return ", ".join(filter(None, facts))


def code_language(attributes: Mapping[str, str]) -> str:
    return next((attributes[key] for key in ("language", "lang", "codelang") if key in attributes), "")
