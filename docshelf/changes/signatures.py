"""How a signature changed, and whether a call that used to work can now fail."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|=>|[=!]=|[()\[\]{}<>,=]""")
_PYTHON_HEAD = re.compile(r"^(async )?(?:def|class) \w+(?=[(\[])", re.M)
_SCRIPT_HEAD = re.compile(
    r"\A(?:(?:function|static|async|abstract|new|const|var|let|readonly) )*[\w$]*\??(?:: )?(?=[(<])"
    r"|^\s*constructor(?=\()",
    re.M,
)
_LITERAL = re.compile(r"""None|True|False|-?[\d.]+|'[^']*'|"[^"]*\"""")
_LONGEST_QUOTE = 160


class SignatureChange(NamedTuple):
    text: str
    breaking: bool
    parameters: tuple[str, ...] = ()


class _Parameter(NamedTuple):
    name: str
    default: str | None
    is_optional: bool
    by_position: bool
    by_name: bool


class _Callable(NamedTuple):
    parameters: dict[str, _Parameter]
    takes_more: bool  # by position
    takes_any_name: bool
    is_async: bool

    @property
    def positions(self) -> list[str]:
        return [name for name, each in self.parameters.items() if each.by_position]


def signature_changes(old: Sequence[str], new: Sequence[str], is_python: bool) -> list[SignatureChange]:
    if old == new:
        return []
    before, after = (list(filter(None, (_callable(each, is_python) for each in side))) for side in (old, new))
    if not (before and after):
        return list(_of_values(old, new, bool(before), bool(after), is_python))
    changes = list(_by_name(before, after) if is_python else _by_position(before, after))
    if len(waits := {each.is_async for each in after}) == 1 and waits.isdisjoint(e.is_async for e in before):
        changes.append(
            SignatureChange("must now be awaited" if True in waits else "is no longer async", True)
        )
    return changes or ([] if is_python else _retyped(old, new))


def _of_values(
    old: Sequence[str], new: Sequence[str], was_called: bool, is_called: bool, is_python: bool
) -> Iterator[SignatureChange]:
    before, after = "\n".join(old), "\n".join(new)
    if not is_python:
        if re.match(r"(?:readonly )?[\w$]+\?:", before) and re.match(r"(?:readonly )?[\w$]+:", after):
            yield SignatureChange("is no longer optional", False)
        elif not re.search(r"^(?:abstract )?(?:class|interface|namespace) ", before, re.M):
            yield from _retyped(old, new)
    elif was_called and re.match(r"@\w*property", after):
        yield SignatureChange("is now a property", True)
    elif is_called and re.match(r"@\w*property", before):
        yield SignatureChange("is now a method", True)


def _retyped(old: Sequence[str], new: Sequence[str]) -> list[SignatureChange]:
    def plain(signatures: Sequence[str]) -> set[str]:
        return {re.sub(r"\b\w+\.(?=[\w$])|[\s;,]", "", each).replace("'", '"') for each in signatures}

    if plain(old) == plain(new):
        return []
    quote = " ".join(new[0].split()) if len(new) == 1 and "`" not in new[0] else ""
    is_short = 0 < len(quote) <= _LONGEST_QUOTE
    return [SignatureChange(f"is now `{quote}`" if is_short else "has other types", False)]


def _by_name(before: list[_Callable], after: list[_Callable]) -> Iterator[SignatureChange]:
    # The first signature is the implementation's, which has the real defaults.
    old, new = ({n: p for each in side[::-1] for n, p in each.parameters.items()} for side in (before, after))
    was, now = before[0].positions, after[0].positions
    # A parameter that only has a position may be called anything.
    renamed = {a: b for a, b in zip(was, now, strict=False) if a not in new and b not in old}
    renamed = {
        a: b
        for a, b in renamed.items()
        if not old[a].by_name or not (old[a].is_optional or new[b].is_optional)
    }
    for name, successor in renamed.items():
        if old[name].by_name:
            yield SignatureChange(f"takes `{name}` as `{successor}`", True, (name,))
    gone = [name for name in old if name not in new and name not in renamed and name[0] != "_"]
    passed_on = [
        name
        for name in gone
        if any(each.takes_any_name if old[name].by_name else each.takes_more for each in after)
    ]
    kept = [name for name in old if name in new]
    required = [name for name in new if _is_required(name, after) and not _is_required(name, before)]
    required = [name for name in required if name not in renamed.values() and name[0] != "_"]
    yield from _told("no longer takes {}", [name for name in gone if name not in passed_on], True)
    yield from _told("no longer names {}, which may still be passed on", passed_on, False)
    yield from _told("now requires {}", required, True)
    yield from _told(
        "takes {} by name only", [n for n in kept if old[n].by_position > new[n].by_position], True
    )
    yield from _told("takes {} by position only", [n for n in kept if old[n].by_name > new[n].by_name], True)
    if shifted := [name for name in was if name in now and was.index(name) != now.index(name)]:
        yield from _told(
            "takes {} at another position" + " (and those after it)" * bool(shifted[1:]), shifted[:1], True
        )
    for name in kept:
        defaults = (old[name].default or "", new[name].default or "")
        if defaults[0] != defaults[1] and all(map(_LITERAL.fullmatch, defaults)):
            # None often stands for "not given", with the old default worked out within.
            text = f"`{name}` defaults to `{defaults[1]}`, not `{defaults[0]}`"
            yield SignatureChange(text, "None" not in defaults, (name,))
    if before[0].takes_any_name and not any(each.takes_any_name for each in after):
        yield SignatureChange("no longer takes other keyword arguments", not set(new) - set(old))
    added = [name for name in new if name not in old and name not in (*required, *renamed.values())]
    if not any(each.takes_any_name for each in before):
        yield from _told("also takes {}", (name for name in added if name[0] != "_"), False)


def _by_position(before: list[_Callable], after: list[_Callable]) -> Iterator[SignatureChange]:
    def counts(each: _Callable) -> range:
        least = sum(not parameter.is_optional for parameter in each.parameters.values())
        return range(least, 20 if each.takes_more else len(each.parameters) + 1)

    old, new = ({count for each in side for count in counts(each)} for side in (before, after))
    longest_before, longest_after = (max((e.positions for e in side), key=len) for side in (before, after))
    if min(new, default=0) > min(old, default=0):
        yield from _told("now requires {}", longest_after[min(old) : min(new)], True)
    if max(new, default=0) < min(max(old, default=0), len(longest_before)):
        gone = [name for name in longest_before if name not in longest_after]
        is_plain = len(gone) == len(longest_before) - len(longest_after)
        yield from _told("no longer takes {}", gone if is_plain else longest_before[max(new) :], True)
    elif len(longest_after) > max(len(longest_before), min(new, default=0)):
        yield from _told("also takes {}", longest_after[len(longest_before) :], False)


def _is_required(name: str, callables: list[_Callable]) -> bool:
    return all(name in each.parameters and not each.parameters[name].is_optional for each in callables)


def _told(sentence: str, names: Iterable[str], breaking: bool) -> Iterator[SignatureChange]:
    if names := tuple(names):
        yield SignatureChange(sentence.format(", ".join(f"`{name}`" for name in names)), breaking, names)


def _callable(signature: str, is_python: bool) -> _Callable | None:
    head = (_PYTHON_HEAD if is_python else _SCRIPT_HEAD).search(signature)
    if not head or not (split := _split(signature, head.end(), is_python)):
        return None
    written, result = split
    parameters: dict[str, _Parameter] = {}
    takes_more = takes_any_name = is_past_star = False
    for text, default in written:
        name = re.match(r"(?:(?:public|private|protected|readonly) )*([\w$]*)(\??)", text)
        assert name
        if text.startswith(("**", "<the rest")):
            takes_any_name = True
        elif text.startswith(("*", "...")):
            takes_more, is_past_star = takes_more or text != "*", True
        elif text == "/":
            parameters = {key: each._replace(by_name=False) for key, each in parameters.items()}
        elif name[1] != "this" or is_python:
            key = name[1] or f"argument {len(parameters) + 1}"
            is_optional = default is not None or bool(
                name[2] or (not name[1] and re.search(r"[}\]]\?:", text))
            )
            parameters[key] = _Parameter(
                key, default, is_optional, not is_past_star, not key.startswith("__")
            )
    is_async = bool(head[1]) if is_python else bool(re.match(r"\s*(?::|=>)\s*[\w.]*Promise", result))
    # An async generator is not awaited, and may be declared either way.
    is_async = is_async and not re.search(r"Async(?:Iterator|Generator|Iterable)", result)
    return _Callable(parameters, takes_more, takes_any_name, is_async)


def _split(signature: str, start: int, is_python: bool) -> tuple[list[tuple[str, str | None]], str] | None:
    """Each parameter with its default, and what follows the list."""
    found: list[tuple[str, str | None]] = []
    depth, first, equals = 0, -1, -1
    for token in _TOKEN.finditer(signature, start):
        mark = token[0]
        if mark in ("(", "[", "{") or (mark == "<" and not is_python):
            first = token.end() if mark == "(" and not depth else first
            depth += 1
        elif mark in (")", "]", "}") or (mark == ">" and not is_python):
            depth -= 1
        if first < 0:
            continue
        if mark == "=" and depth == 1 and equals < 0:
            equals = token.end()
        elif (mark == "," and depth == 1) or not depth:
            if text := signature[first : token.start()].strip():
                found.append((text, signature[equals : token.start()].strip() if equals >= 0 else None))
            first, equals = token.end(), -1
            if not depth:
                return found, signature[token.end() :]
    return None  # it was shortened
