"""A TypeScript file as a tree. What the grammar cannot take is masked, byte for byte, before it is parsed.

So every node has its true place in the file, and its text is taken from there.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_STRING = rb"""\\.|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_COMMENT = re.compile(rb"%b|(//[^\n]*+|/\*.*?(?:\*/|\Z))" % _STRING, re.S)
_NOT_SPACE = re.compile(rb"\S|\Z")
_TO_SPACES = bytes(byte if byte == 10 else 32 for byte in range(256))
# Syntax that the grammar lacks or misreads. The group is replaced, and padded with the filler.
_MASKS = [
    (re.compile(pattern), replacement, filler)
    for pattern, replacement, filler in [
        (rb"\b(import\s*+\(\s*+[\"'][^()]*+\))", b"$", b"_"),
        (rb"export (type)\s*+\*", b"", b" "),
        (rb"[<,]\s*+(in\s++out|in|out)\s++(?!extends\b|as\b)[\w$]", b"", b" "),
        (rb"\][+-]?(\?\s++:)", b"?:", b" "),
        (rb"(abstract|accessor|using)\??\s*+[:(]", b"$", b"_"),
        (rb"(?<![\w$.])(?<!declare )(?<!namespace )(global)\s*+\{", b";", b" "),
        (rb"export (default function)\s*+[(<]", b"function $", b"_"),
    ]
]
# A member that starts with "<" is taken to go on from the line above, unless that has a semicolon.
_GENERIC_CALL = re.compile(rb"""(?<=[\w>\])}"'])(?<!extends)(?<!new)[ \t]*+\n\s*(\s)<""")
_TOKEN = re.compile(rb"%b|[\[\](){};]|\n[ \t]*+(?=[^\s;])" % _STRING, re.S)
_KEYWORDS = rb"export|declare|default|abstract|async|const|let|var|function|type|class|interface|enum"
_KEYWORDS += rb"|namespace|module"
_HEAD = re.compile(rb"\s*+((?:(?:%b|static|readonly|private|protected|public)\s++)*+)[\w$]++\??" % _KEYWORDS)
_NEW_STATEMENT = re.compile(rb"(?:import|%b)\s" % _KEYWORDS)
_MAX_NESTING = 8  # of the blocks that are searched for what is broken


@cache
def _language(has_jsx: bool) -> Language:
    grammar = tree_sitter_typescript.language_tsx if has_jsx else tree_sitter_typescript.language_typescript
    return Language(grammar())


class Syntax:
    def __init__(self, text: str, has_jsx: bool = False) -> None:
        self._source = text.encode(errors="replace")
        self._docs: dict[int, list[str]] = {}  # by the place of what follows them
        self._code = _COMMENT.sub(self._take_comment, self._source)
        self._doc_places = list(self._docs)
        self._parser = Parser(_language(has_jsx))
        masked = bytearray(self._code)
        for pattern, replacement, filler in _MASKS:
            for match in pattern.finditer(self._code):
                masked[match.start(1) : match.end(1)] = replacement.ljust(len(match[1]), filler)
        self._tree = self._parser.parse(bytes(masked))
        if self._tree.root_node.has_error:
            for match in _GENERIC_CALL.finditer(self._code):
                masked[match.start(1)] = ord(";")
            self._repair(masked, 0, len(masked), b"", 0)
            self._tree = self._parser.parse(bytes(masked))

    @property
    def root(self) -> Node:
        return self._tree.root_node

    def code(self, start: int, end: int) -> str:
        """Without comments."""
        return self._code[start:end].decode(errors="replace")

    def text(self, node: Node | None) -> str:
        return self.code(node.start_byte, node.end_byte) if node else ""

    def docs_at(self, start: int) -> list[str]:
        """The JSDoc comments that stand before a place."""
        return self._docs.get(start, [])

    def documented_within(self, start: int, end: int) -> list[int]:
        places = self._doc_places
        return places[bisect_right(places, start) : bisect_left(places, end)]

    def uses_of(self, name: str) -> int:
        """How often a member of it is named, as in an example."""
        return len(re.findall(rb" %b\.\w" % re.escape(name.encode()), self._source))

    def line(self, place: int) -> int:
        return bisect_left(self._line_ends, place) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer(b"\n", self._source)]

    def _take_comment(self, match: re.Match[bytes]) -> bytes:
        if not match[1]:
            return match[0]
        docs = self._docs.pop(match.start(), [])  # those that this comment parts from their declaration
        if match[0].startswith(b"/**"):
            docs.append(match[0].decode(errors="replace"))
        if docs and (following := _NOT_SPACE.search(self._source, match.end())):
            self._docs[following.start()] = docs
        return match[0].translate(_TO_SPACES)

    def _repair(self, code: bytearray, start: int, end: int, opening: bytes, depth: int) -> None:
        """Mask each statement or member that does not parse alone. `opening` starts a block of its kind."""
        has_members = opening in (_BLOCKS[b"class"], _BLOCKS[b"interface"])
        for first, last in _pieces(bytes(code[start:end]), start, has_members):
            if self._parses(opening, code[first:last]):
                continue
            head = _HEAD.match(code, first, last)
            kind = head[1].split()[-1] if head and head[1] else b""
            body = _last_block(bytes(code[first:last]), first)
            if head and body and depth < _MAX_NESTING and kind in _BLOCKS:
                self._repair(code, *body, _BLOCKS[kind], depth + 1)
                if not self._parses(opening, code[first:last]) and body[0] - head.end() > 4:
                    code[head.end() : body[0] - 1] = _padded(b"<$>", body[0] - 1 - head.end())
            elif head and last - head.end() > 6:  # Its name and its text are all that a reader needs.
                is_method = code[head.end()] in b"(<"
                stand_in = _STAND_INS.get(kind, b"():$" if is_method else b":$")
                stop = last - (code[last - 1] in b";,")
                code[head.end() : stop] = _padded(stand_in, stop - head.end())
            if not self._parses(opening, code[first:last]):
                code[first:last] = b" " * (last - first)

    def _parses(self, opening: bytes, piece: bytearray) -> bool:
        return not self._parser.parse(opening + piece + b"\n}" * bool(opening)).root_node.has_error


_BLOCKS = {
    b"class": b"declare class A {",
    b"interface": b"interface A {",
    b"namespace": b"declare namespace A {",
    b"module": b"declare namespace A {",
    b"declare": b"declare namespace A {",  # global
}
_STAND_INS = {b"type": b"=$", b"class": b"<$>{}", b"interface": b"<$>{}"}


def _padded(stand_in: bytes, size: int) -> bytes:
    return stand_in.replace(b"$", b"$".ljust(size - len(stand_in) + 1, b"_"))


def _pieces(code: bytes, offset: int, has_members: bool) -> Iterator[tuple[int, int]]:
    """The spans of a block's statements or members: by brackets, or by indentation if those do not pair."""
    tokens = list(_TOKEN.finditer(code))
    steps = [(token[0] in b"([{") - (token[0] in b")]}") for token in tokens]
    is_balanced = sum(steps) == 0
    margin = min((len(token[0]) for token in tokens if token[0].startswith(b"\n")), default=0)
    start = depth = 0
    for token, step in zip(tokens, steps, strict=True):
        depth += step
        is_end = token[0] == b";" and depth <= 0
        if token[0].startswith(b"\n") and len(token[0]) == margin:
            before, after = code[token.start() - 1 : token.start()], code[token.end() : token.end() + 1]
            is_finished = (
                before not in b"=|&:?<" and after not in b"|&:?>)]}" if has_members else before == b"}"
            )
            is_new = (depth <= 0 or not is_balanced) and _NEW_STATEMENT.match(code, token.end())
            is_end = (depth <= 0 and is_finished) or bool(is_new)
        if is_end:
            if piece := code[start : token.end()].rstrip():
                yield offset + start, offset + start + len(piece)
            start, depth = token.end(), 0
    if piece := code[start:].rstrip():
        yield offset + start, offset + start + len(piece)


def _last_block(code: bytes, offset: int) -> tuple[int, int] | None:
    """The span within the braces that end a statement."""
    depth, start, end = 0, 0, len(code.rstrip(b";")) - 1
    for token in _TOKEN.finditer(code, 0, end):
        if token[0] == b"{" and not depth:
            start = token.end()
        depth = max(0, depth + (token[0] == b"{") - (token[0] == b"}"))
    return (offset + start, offset + end) if start and code[end:].startswith(b"}") else None
