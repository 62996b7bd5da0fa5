"""A declaration's code as a reader wants it: under its public name, without bodies, and of a sane length."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent

from tree_sitter import Node

from docshelf.ingest.reference.typescript.declarations import TypeDeclaration

_LONGEST = 1200  # characters of one signature
_BRIEF = 160  # what is aimed at for one of many overloads that are too long together
_ALL_OVERLOADS = 3000
_WIDTH = 160  # of one that is put on a single line
_IMPORT = re.compile(r"""\bimport\(["'][^()]*\)\.""")
_BUNDLED = re.compile(r"(?<=\w)\$\d+\b")  # what bundlers add to a name that occurs twice
_NOISE = re.compile(r"^(?:(?:export|declare|default|public)\s+)+")
_OPTIONAL = re.compile(r"(\?: [^;,(){}\n]{1,200}?) \| undefined(?=[;,)\n]|$)")

Cut = tuple[int, int, str]  # a span of the file, and what is shown in its place


def plain_name(name: str) -> str:
    return _BUNDLED.sub("", name)


def span(declaration: TypeDeclaration) -> tuple[int, int]:
    """Where its code lies, without a body of members or statements."""
    node = declaration.node
    if declaration.kind in ("module", "namespace"):
        return node.start_byte, node.start_byte
    value = node.child_by_field_name("value")
    holder = value if value and value.type in ("arrow_function", "function_expression") else node
    if body := holder.child_by_field_name("body"):
        return node.start_byte, body.start_byte
    annotation = node.child_by_field_name("type")
    return node.start_byte, annotation.end_byte if annotation and value else node.end_byte


def write(
    declarations: Sequence[tuple[TypeDeclaration, str]], name: str, folded: Sequence[Node], *, is_value: bool
) -> list[str]:
    """A signature for each declaration, after its remark. `folded` are bodies that are described apart."""

    def signature(each: TypeDeclaration, aim: int) -> str:
        # A type is not called: a value of it is, whatever its name.
        is_nameless = not is_value and each.node.type in ("call_signature", "function_type")
        return _signature(each, "" if is_nameless else name, folded, aim)

    written = [signature(each, _LONGEST) for each, _ in declarations]
    if sum(map(len, written)) > _ALL_OVERLOADS:
        written = [signature(each, _BRIEF) for each, _ in declarations]
    remarks = {code: remark for code, (_, remark) in zip(written, declarations, strict=True) if code}
    shown: list[str] = []
    for code, remark in remarks.items():
        if len(shown) > 1 and sum(map(len, shown)) + len(code) > _ALL_OVERLOADS:
            left = len(remarks) - len(shown)
            shown[-1] += f"\n// and {left} more overload{'s' * (left > 1)}"
            break
        shown.append(f"// {remark}\n{code}" if remark else code)
    return shown


def _signature(declaration: TypeDeclaration, name: str, folded: Sequence[Node], aim: int) -> str:
    node = declaration.node
    if declaration.kind in ("module", "namespace"):
        return f"namespace {name}"
    start, end = span(declaration)
    cuts = [(body.start_byte, body.end_byte, "{ … }") for body in folded if _holds(node, body, end)]
    prefix, renaming = _naming(declaration, name)
    cuts += renaming
    code = prefix + _cut(declaration, start, end, cuts)
    for shortening in _shortenings(node, end, is_brief=aim == _BRIEF) if len(code) > aim else ():
        cuts += shortening
        if len(code := prefix + _cut(declaration, start, end, cuts)) <= aim:
            break
    if len(code) > _LONGEST:
        stop = max(code.rfind("\n", 0, _LONGEST), code.rfind(" | ", 0, _LONGEST))
        kept = code[: stop if stop > _LONGEST // 2 else _LONGEST]
        code = f"{kept}\n/* … {len(code) - len(kept):,} more characters */"
    # `class Hono extends Hono$1` would extend itself.
    return code if name and f"{name}$" in code else plain_name(code)


def _holds(node: Node, body: Node, end: int) -> bool:
    parent = body.parent
    while parent is not None and parent != node:
        parent = parent.parent
    return parent is not None and body.end_byte <= end


def _naming(declaration: TypeDeclaration, name: str) -> tuple[str, list[Cut]]:
    """What goes before its code, and what changes in it, so that it bears the name."""
    node, kind = declaration.node, declaration.kind
    own = node.child_by_field_name("name")
    if node.type == "index_signature" or kind in ("method", "property"):
        return "", []
    if node.type == "construct_signature":
        return "", [(node.start_byte, node.children[0].end_byte, f"new {name}")]
    if node.type in ("call_signature", "function_type"):
        return name + ": " * (node.type == "function_type" and bool(name)), []
    if node.type == "arrow_function" or (kind == "variable" and not own):
        return f"const {name} = ", []
    if own is None:
        return "", [(word.end_byte, word.end_byte, f" {name}") for word in node.children if word.type == kind]
    if declaration.syntax.text(own) == "constructor":
        return "", [(own.start_byte, own.end_byte, f"new {name}")]
    if kind == "variable":
        return f"{declaration.syntax.text(node.parent and node.parent.child(0))} ", [
            (own.start_byte, own.end_byte, name)
        ]
    if declaration.syntax.code(node.start_byte, own.end_byte) == "default function":
        return "", [(node.start_byte, own.end_byte, f"function {name}")]
    return "", [(own.start_byte, own.end_byte, name)]


def _shortenings(node: Node, end: int, is_brief: bool) -> Iterator[list[Cut]]:
    """What can go, the least missed first. The outermost objects stay: they are all that there is to read."""
    listed = node.child_by_field_name("type_parameters")
    named = ((each, each.child_by_field_name("name")) for each in (listed.named_children if listed else ()))
    yield [(name.end_byte, each.end_byte, "") for each, name in named if name]
    objects: list[list[Cut]] = [[], [], []]
    generics: list[Cut] = []
    pending = [(node, 0)]
    while pending:
        each, depth = pending.pop()
        is_long = each.end_byte - each.start_byte > 30
        if is_long and each.type in ("type_arguments", "type_parameters"):
            generics.append((each.start_byte, each.end_byte, "<…>"))
        elif is_long and each.type in ("object_type", "object", "statement_block"):
            objects[depth].append((each.start_byte, each.end_byte, "{ … }"))
            depth += 1
        if depth < len(objects):
            pending += [(child, depth) for child in each.named_children if child.start_byte < end]
    yield from (objects[2], objects[1], generics * is_brief)


def _cut(declaration: TypeDeclaration, start: int, end: int, cuts: list[Cut]) -> str:
    pieces = []
    for first, last, replacement in sorted(cuts, key=lambda cut: (cut[0], -cut[1])):
        if first >= start:
            pieces += [declaration.syntax.code(start, first), replacement]
            start = last
    return _tidy("".join([*pieces, declaration.syntax.code(start, end)]))


def _tidy(code: str) -> str:
    lines = [line.rstrip() for line in _IMPORT.sub("", code).expandtabs(2).split("\n") if line.strip()]
    if not lines:
        return ""
    rest = dedent("\n".join(lines[1:]))
    if rest and lines[-1].lstrip()[0] not in "})]>":
        rest = "\n".join(f"  {line}" for line in rest.split("\n"))
    code = _NOISE.sub("", f"{lines[0].strip()}\n{rest}").rstrip(" \n;,")
    code = _OPTIONAL.sub(r"\1", re.sub(r"^(function [\w$]+) (?=[(<])", r"\1", code))
    if "{\n" in code:  # its members may be parted by nothing but the lines
        return code
    flat = re.sub(r"(?<=[(<\[])\n *|,?\n *(?=[)>\]])", "", code)
    flat = re.sub(r"\n *", " ", flat).replace("= | ", "= ").replace(": | ", ": ")
    return flat if len(flat) <= _WIDTH or len(flat) / len(lines) < 25 else code
