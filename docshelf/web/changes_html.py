"""The report of an upgrade as HTML, in which each ref is a link to its section."""

import re
from urllib.parse import quote

from docshelf.changes.report import Changes
from docshelf.refs import Ref
from docshelf.web.markdown import document_html, web_only

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def changes_html(changes: Changes) -> str:
    refs = {part.ref for parts in (changes.api, changes.changelog, changes.guide) for part in parts}
    refs |= {str(Ref.parse(ref).page) for ref in refs}  # differences in an API are listed under their page
    targets = {ref: f"#{quote(ref)}" for ref in refs}

    def linked(line: str) -> str:
        """A line that starts with a ref in brackets labels the lines below it."""
        ref = line[1:].partition("]")[0]
        if not line.startswith("[") or ref not in targets:
            return line
        escaped = _PUNCTUATION.sub(r"\\\g<0>", ref)
        return f"[{escaped}]({targets[ref]}){line[len(ref) + 2 :]}\n"

    text = "\n".join(map(linked, changes.text.split("\n")))
    own = set(targets.values())
    return document_html(text, 1, {}, lambda target: target if target in own else web_only(target))
