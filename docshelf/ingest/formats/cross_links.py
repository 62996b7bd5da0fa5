"""Links between the pages of a source, written as the reading pane and a repository's host follow them."""

import posixpath
import re
from urllib.parse import quote

_RESERVED = re.compile(r"""[\s%#?:()<>|\\"'`]""")
_INNER_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()\s]*+\)")
_LABEL = re.compile(r"(?:[^\[\]]|\[[^\[\]]{0,200}\]){1,400}+(?<!\\)")  # what passages can take the link from


def address(page: str, path: str, anchor: str = "") -> str:
    """From a page to another, or to a section. Both paths are from the top of the source."""
    is_here = path == page and anchor
    way = "" if is_here else posixpath.relpath(f"/{path}", posixpath.dirname(f"/{page}"))
    way, anchor = (_RESERVED.sub(lambda mark: quote(mark[0], safe=""), part) for part in (way, anchor))
    return f"{way}#{anchor}" if anchor else way


def cross_link(text: str, page: str, path: str, anchor: str = "") -> str:
    text = _INNER_LINK.sub(r"\1", text)
    return f"[{text}]({address(page, path, anchor)})" if path and _LABEL.fullmatch(text) else text
