"""Code blocks that Sphinx shows otherwise than they are written."""

import re

from docshelf.ingest.formats.sphinx import roles

_DOCTEST_MARK = re.compile(r"#\s*+doctest:.++$|^ *<BLANKLINE>$", re.M)
_STYLED = re.compile(r"(?<![\w*])(\*\*?|``)(?=\S)([^*`\n]++)(?<=\S)\1(?![\w*])")
_RULE_NAME = re.compile(r"`(?:~[\w-]*:)?([\w-]+)`")
_WIDEST_NAME = 60


def without_doctest_marks(code: str) -> str:
    if not code.lstrip().startswith(">>>") or not _DOCTEST_MARK.search(code):
        return code
    return "\n".join(line.rstrip() for line in _DOCTEST_MARK.sub("", code).split("\n"))


def parsed_literal(text: str) -> str:
    return _STYLED.sub(r"\2", roles.as_plain_text(text))


def grammar(text: str) -> str:
    """A `productionlist`. A line with no colon only names the grammar."""
    rules = [line.partition(":") for line in _RULE_NAME.sub(r"\1", text).split("\n") if ":" in line]
    width = min(max((len(name.strip()) for name, _, _ in rules), default=0), _WIDEST_NAME)
    return "\n".join(
        f"{name.strip():{width}} {'::=' if name.strip() else '   '} {rule}" for name, _, rule in rules
    )
