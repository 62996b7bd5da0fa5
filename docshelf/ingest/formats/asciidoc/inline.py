"""The markup within a paragraph."""

import html
import re
from collections.abc import Callable

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.asciidoc.attributes import Attributes, attribute_list
from docshelf.ingest.formats.asciidoc.xrefs import ANCHOR, Xrefs
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.cross_links import cross_link

# No pattern passes over a mark of its own kind, so that a mark which is never closed costs little.
_BRACKETS = r"\[((?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\]"
_ROLE = r"(?:\[[\w.#% -]{1,80}\])?"
_HELD = re.compile("\0(\\d+)\0")  # no document has a NUL in it
_PASSTHROUGH = re.compile(
    rf"(?=[\\+$psla])(\\?)(?:(pass|stem|latexmath|asciimath):([a-z,]*+){_BRACKETS}"
    r"|\+\+\+((?:(?!\+\+\+).)++)\+\+\+|\+\+((?:(?!\+\+).)++)\+\+|\$\$((?:(?!\$\$).)++)\$\$"
    r"|(?<![\w;:+])\+(?=\S)((?:[^+]|\+(?=\w)(?<=\w.))++)(?<=\S)\+(?!\w))",
    re.S,
)
_MACRO = re.compile(
    rf"(\\?)(?:\b(xref|link|mailto|image|icon|kbd|btn|menu|footnote|footnoteref|anchor|indexterm2?):"
    rf"(?!:)([^\s\[]{{0,500}}+){_BRACKETS}"
    rf"|\b((?:https?|ftp|irc)://[^\s\[\]<>`\0]++)(?:{_BRACKETS})?"
    r"|<<([\w#/.:{\0][^<>]{0,500}+)>>|\(\(\(((?:(?!\(\(\(|\)\)\)).)++)\)\)\)|\(\(([^()]++)\)\))",
    re.S,
)
_CODE = re.compile(
    rf"(?=[\[`\\])(\\?){_ROLE}(?:``((?:(?!``).)++)``|(?<![\w;:\"'`])`(?=\S)([^`]++)(?<=\S)`(?![\w\"'`]))",
    re.S,
)
_QUOTED = re.compile(r"""(["'])`(?=\S)((?:(?!["']`|`["']).)++)`\1""", re.S)
_STYLED = {
    mark: re.compile(
        rf"(?=[\[\\{mark}])(\\?){_ROLE}(?:[{mark}]{{2}}((?:(?![{mark}]{{2}}).)++)[{mark}]{{2}}"
        rf"|(?<![\w;:&])[{mark}](?=\S)((?:[^{mark}]|(?<=\w)[{mark}](?=\w))++)(?<=\S)[{mark}](?!\w))",
        re.S,
    )
    for mark in "*_#'"
}
_WRITTEN_AS = {"*": "**", "_": "*", "#": "", "'": "*"}
_ENTITY = re.compile(r"(?<!\\)&(?:[a-zA-Z]{2,8}\d{0,2}|#\d{2,6}|#x[\da-fA-F]{2,5});")
_SIGNS = {"(C)": "©", "(R)": "®", "(TM)": "™", " -- ": " — ", "`'": "’", " +\n": "\n"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)) + r"|\\(?=\.\.\.|--|[-=]>|<[-=]|\([CRT]|[~^&\[])")
_MAY_BE_MARKUP = re.compile(r"[*_#`'+{\[<&\\(]|\$\$|--")
_TAG = re.compile(r"<[^<>]*+>")


class Inline:
    """What is settled is held aside, as Markdown and as plain words, out of the reach of later rules."""

    def __init__(self, lines: list[str], conversion: Conversion, attributes: Attributes) -> None:
        self._conversion = conversion
        self._attributes = attributes
        self._xrefs = Xrefs(lines, conversion, self._title_words)
        self._held: list[tuple[str, str]] = []
        self._in_title = False  # of an xref's target, whose own xrefs are not followed

    def markdown(self, text: str) -> str:
        return self._as_markdown(self._settled(text)) if _MAY_BE_MARKUP.search(text) else text

    def words(self, text: str) -> str:
        return self._as_words(self._settled(text))

    def _title_words(self, title: str) -> str:
        return self._as_words(self._title(title))

    def _title(self, title: str) -> str:
        outer, self._in_title = self._in_title, True
        settled = self._settled(title)
        self._in_title = outer
        return settled

    def _settled(self, text: str) -> str:
        text = _PASSTHROUGH.sub(self._passthrough, text)
        if "{" in text:
            text = self._attributes.substitute(text, as_entities=True)
            if "pass:" in text:
                text = _PASSTHROUGH.sub(self._passthrough, text)
        return self._formatted(_MACRO.sub(self._macro, ANCHOR.sub(_bibliography_mark, text)))

    def _formatted(self, text: str) -> str:
        text = _ENTITY.sub(lambda entity: self._literal(_character(entity[0])), text)
        if "`" in text:
            if "compat-mode" in self._attributes.values:
                text = re.sub(r"``([^`']++)''", r"“\1”", text)
            text = _QUOTED.sub(
                lambda quoted: ("“{}”" if quoted[1] == '"' else "‘{}’").format(quoted[2]), text
            )
            text = _CODE.sub(self._code, text)
        for mark in _STYLED:
            if mark in text and (mark != "'" or "compat-mode" in self._attributes.values):
                text = _STYLED[mark].sub(self._styler(_WRITTEN_AS[mark]), text)
        text = _SIGN.sub(lambda sign: _SIGNS.get(sign[0], ""), text)
        return text.replace("`", self._hold("\\`", "`")) if "`" in text else text

    def _hold(self, markdown: str, words: str) -> str:
        self._held.append((markdown, words))
        return f"\0{len(self._held) - 1}\0"

    def _literal(self, text: str) -> str:
        text = self._as_words(text)
        return self._hold(re.sub(r"(?<!\\)[*`]|(?<![^\W_])_|<$", r"\\\g<0>", writing.escape(text)), text)

    def _as_markdown(self, text: str) -> str:
        return _HELD.sub(lambda held: self._held[int(held[1])][0], writing.escape(text))

    def _as_words(self, text: str) -> str:
        return _HELD.sub(lambda held: self._held[int(held[1])][1], text)

    def _passthrough(self, match: re.Match[str]) -> str:
        escape, macro, substitutions, content, raw, *literals = match.groups()
        if escape:
            return self._literal(match[0][1:])
        if not macro and not raw:
            return self._literal(next(filter(None, literals)))
        content = self._as_words(raw or content.replace("\\]", "]"))
        if macro and macro != "pass":
            return self._hold(writing.code_span(content), content)
        kinds = {name[:1] for name in (substitutions or "").split(",")}
        if kinds & {"a", "n"}:
            content = self._attributes.substitute(content)
        if not kinds & {"c", "n", "s", "v"}:  # it goes to the browser as HTML
            content = _character(_TAG.sub("", content))
        return content if kinds & {"q", "n", "m"} else self._literal(content)

    def _code(self, match: re.Match[str]) -> str:
        if match[1]:
            return self._literal(match[0][1:])
        content = match[2] or match[3]
        if (only := _HELD.fullmatch(content)) and (link := self._held[int(only[1])])[0].endswith(")"):
            _, bracket, target = link[0].rpartition("](")
            if bracket and link[0].startswith("["):
                return self._hold(f"[{writing.code_span(link[1])}]({target}", link[1])
        words = self._as_words(re.sub(r"\\(?=[*_#]\w|\.\.\.|--|[-=]>|<[-=])", "", content))
        return self._hold(writing.code_span(words), words)

    def _styler(self, marks: str) -> Callable[[re.Match[str]], str]:
        def styled(match: re.Match[str]) -> str:
            if match[1]:
                return self._literal(match[0][1:])
            mark = self._hold(marks, "")
            return mark + (match[2] or match[3]) + mark

        return styled

    def _macro(self, match: re.Match[str]) -> str:
        escape, name, target, content, url, url_text, xref, hidden_term, term = match.groups()
        if escape:
            return self._literal(match[0][1:])
        if hidden_term or term:
            return term or ""
        if xref:
            target, _, content = xref.partition(",")
            return self._xref(target.strip(), content.strip().strip('"'))
        if url and url_text is None:
            address = url.rstrip("*_.,;:!?)")
            return self._hold(address, address) + url[len(address) :]
        target, content = self._as_words(url or target), (url_text or content or "").replace("\\]", "]")
        if name in ("image", "icon"):
            description = (listed := attribute_list(self._as_words(content))).get("alt", listed.get("1", ""))
            return self._hold(writing.image(description, target) if name == "image" else "", "")
        if name in ("anchor", "indexterm"):
            return ""
        if name in ("footnote", "footnoteref"):
            with self._conversion.nested():
                return content and f" ({_MACRO.sub(self._macro, content)})"
        if name == "kbd":
            return self._hold(writing.code_span(keys := self._as_words(content)), keys)
        if name in ("btn", "menu", "indexterm2"):
            return " > ".join(filter(None, (target, content)))
        if "=" in content and re.search(r"(?:^|,) *[\w-]+=", content):
            content = attribute_list(content).get("1", "")
        if name == "xref":
            return self._xref(target, content)
        shown = self._formatted(content.removesuffix("^")) or self._hold(target, target)
        address = f"mailto:{target}" if name == "mailto" else target
        return self._hold(writing.link(self._as_markdown(shown), address), self._as_words(shown))

    def _xref(self, target: str, text: str) -> str:
        target = self._as_words(target)
        found = None if self._in_title else self._xrefs.find(target)
        if text:
            shown = self._formatted(text)
        else:
            shown = self._title(found.title) if found and found.title else self._literal(target)
        markdown = self._as_markdown(shown)
        self._conversion.grow(len(markdown))
        if found:
            markdown = cross_link(markdown, self._conversion.path, found.path, found.anchor)
        return self._hold(markdown, self._as_words(shown))


def _bibliography_mark(anchor: re.Match[str]) -> str:
    return f"[{anchor[2] or anchor[1]}]" if anchor[0].startswith("[[[") else ""


def _character(entities: str) -> str:
    return html.unescape(entities).replace("\r", "")
