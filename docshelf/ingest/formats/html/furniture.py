"""What themes put before and after a page's text in no element of its own, known by its words."""

import re

_LONGEST = 400  # characters, with a link's address
_MOST = 8  # blocks at either end
_LABELS = (
    r"(what.s )?on this page|in this (article|page)|(back|return|scroll) to (the )?top"
    r"|skip to (main )?content|(edit|improve) (this )?(page|doc|article)( on git(hub|lab))?"
    r"|edit on git(hub|lab)|suggest (an edit|changes)|copy (page|as markdown)"
    r"|was this (page |article )?helpful\??"
)
_DATE = r"last (updated|modified|edited)( on|:)? [\w ,./:-]{0,30}\d[\w ,./:-]{0,20}"
_BLOCK = r"(#+ )?[\[*]*({})[*:]*(\]\(\S+\))?( \{{#\S+\}})?"
_AT_START = re.compile(_BLOCK.format(_LABELS), re.I)
_AT_END = re.compile(_BLOCK.format(f"{_LABELS}|{_DATE}"), re.I)


def without_furniture(markdown: str) -> str:
    for _ in range(_MOST):
        first, gap, _rest = markdown[:_LONGEST].partition("\n\n")
        start = markdown.rfind("\n\n")
        if gap and _AT_START.fullmatch(first):
            markdown = markdown[len(first) + 2 :]
        elif start > 0 and len(markdown) - start < _LONGEST and _AT_END.fullmatch(markdown, start + 2):
            markdown = markdown[:start]
        else:
            break
    return markdown
