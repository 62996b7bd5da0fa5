"""Formulas as TeX, in which a fraction or an exponent does not run into what is beside it."""

from selectolax.lexbor import LexborNode

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.html.page import attribute

_MAX_DEPTH = 40
_TEX = {
    ("mfrac", 2): r"\frac{{{}}}{{{}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys([("msup", 2), ("mover", 2)], "{}^{{{}}}"),
    **dict.fromkeys([("msub", 2), ("munder", 2)], "{}_{{{}}}"),
    **dict.fromkeys([("msubsup", 3), ("munderover", 3)], "{}_{{{}}}^{{{}}}"),
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & "}


def formula(math: LexborNode) -> str:
    """The author's own TeX, if the MathML carries it."""
    source = math.css_first("annotation[encoding*=tex i]")
    tex = source.text() if source is not None else attribute(math, "alttext") or _as_tex(math, 0)
    mark = "$$" if attribute(math, "display") == "block" else "$"
    return mark + tex + mark if (tex := writing.one_line(tex)) else ""


def _as_tex(node: LexborNode, depth: int) -> str:
    children = [child for child in node.iter() if not (child.tag or "-").startswith(("annotation", "-"))]
    if not children or depth > _MAX_DEPTH:
        return node.text(separator=" ").strip()
    tag, parts = node.tag or "", [_as_tex(child, depth + 1) for child in children]
    if pattern := _TEX.get((tag, len(parts))):
        return pattern.format(*parts)
    text = _SEPARATORS.get(tag, " ").join(parts)
    return rf"\sqrt{{{text}}}" if tag == "msqrt" else text
