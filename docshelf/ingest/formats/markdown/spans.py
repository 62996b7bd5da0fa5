"""What the dialects of Markdown add within a paragraph: roles, references, expressions and components."""

import re

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.markdown.jsx import Components
from docshelf.ingest.formats.markdown.references import References
from docshelf.ingest.formats.sphinx import roles

_INLINE = re.compile(
    r"(?=[{`\[\]<:]|data:)(?:"
    r"(?:\{(?P<role>[a-z][\w:+-]{0,40})\})?(?<!`)(?P<ticks>`{1,3}+)(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![\w!\]])\[\]\((?P<untitled>[\w#./-]{1,200})\)"
    r"|<project:(?P<project>[\w#./-]{1,200})>|\]\((?P<label>#?[\w-]{1,200})\)"
    r"|(?<![\w\]])\[(?:`(?P<object>[\w.]{1,200})`\]\[\]|(?P<words>[^\[\]\n]{1,200})\]\[(?P<id>[\w.-]{1,200})\])"
    r"|(?P<unseen>(?<=[)`])\{:? ?\.[\w. -]{1,100}\}|data:[\w/+.-]{1,60};base64,[\w+/=]++"
    r"|:(?:material|octicons|fontawesome|simple)-[\w-]{1,80}: ?)"
    r"|(?P<comment>\{/\*)|(?<!\\)(?:\{(?P<expression>[\w.]{1,100}|'[^'\n]{0,300}'|\"[^\"\n]{0,300}\")\}|<)"
    r")",
    re.S,
)


def flatten_spans(text: str, components: Components, references: References) -> str:
    parts, position, last_comment_end = [], 0, text.rfind("*/}")
    while match := _INLINE.search(text, position):
        replacement, end = match[0], match.end()
        if match["role"]:
            replacement = roles.role(match["role"], match["code"], components.conversion)
        elif match["ticks"]:  # PyMdown names a code span's language in it
            replacement = re.sub(r"^(`+)#![a-z][\w+-]* ", r"\1", match[0]) if "#!" in match[0] else match[0]
        elif target := match["untitled"] or match["project"]:
            replacement = references.untitled(target)
        elif match["label"]:
            replacement = f"]({references.by_label(match['label'])})"
        elif name := match["object"] or match["id"]:
            if target := references.by_id(name):
                replacement = f"[{match['words'] or f'`{name}`'}]({target})"
        elif match["expression"] and components.is_mdx:
            value = components.value(match["expression"])
            replacement = match[0] if value is None else writing.escape(value)
        elif match["unseen"]:
            replacement = ""
        elif match["comment"] and components.is_mdx and end <= last_comment_end:
            replacement, end = "", text.index("*/}", end) + 3
        elif match[0] == "<" and (tag := components.tag(text, match.start())):
            replacement, end = tag.caption(), tag.end
            replacement += " " if replacement and tag.has_children else ""
            components.conversion.grow(end - match.start())
        parts += [text[position : match.start()], replacement]
        position = end
    return "".join(parts) + text[position:]
