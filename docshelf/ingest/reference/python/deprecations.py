"""The ways in which Python code says that a whole object, and not only an argument of it, is out of date."""

import ast
import re
from collections.abc import Sequence

from docshelf.ingest.reference.model import Deprecation

# Any other word narrows it, as in deprecate_kwarg, deprecated_params and deprecated_instance_property.
_WHOLE = r"(?:mark|as|is|became|with|doc|warn(?:ing)?|api|func(?:tion)?|method|class|cls|property|\d|_)*"
_DECORATOR = re.compile(rf"{_WHOLE}(deprecat(?:ed?|ion)|legacy){_WHOLE}", re.I)
_ABOUT_ARGUMENTS = re.compile(r"(deprecated_)?(arg|kwarg|param)\w*|target")
_VERSION = re.compile(r"v?\d+(\.\w+)*")
_SUCCESSOR_KEYS = ("alternative", "alternate", "replacement", "new_name", "use_instead", "instead")
_REASON_KEYS = (None, "message", "msg", "reason", "details", "addendum", "extra", "instructions")
_OUTDATED_CATEGORY = re.compile(r"deprecat|RemovedIn", re.I)

_NOTICE = re.compile(
    r"""^(?:\.\. (deprecated|legacy)::(?: *v?\d\S*)?"""
    r"""|!!! (?:\w+ +")?(deprecated)\b.*|(?:Warning: )?(deprecated):? *$)"""
    r"((?:.*)(?:\n+[ \t]+.*)*)",
    re.M | re.I,
)
_OPENING = re.compile(
    r"\W*(?:(?:this|the) (?:\w+ )?(?:function|method|class|property|module|package) (?:is|has been) (?:now )?"
    r"(deprecated|legacy)|(deprecated)(?=\W*$|[^\w\s]| (?:since|in|as|alias|name|use|and|-)))",
    re.I,
)
_KIND = r"(?:function|method|class|property|attribute|module|package|alias|extension|construct|object|type)"
_PART = re.compile(
    r"\b(?:param(?:eter)?s?|arguments?|keywords?|options?|flags?|passing|returning"
    r"|default|behaviou?r|override)\b",
    re.I,
)
_OF_THE_WHOLE = (
    r"\W*(?:$|use |please |prefer |replaced |renamed |superseded |will be |to be removed|deprecated\b"
    r"|(?:this|the) (?:\w+ )?{kind} (?:is|was|has|will)\b|this (?:is|will)\b"
    r"|(?:the (?:\w+ )?)?\W*(?:\w+:\W*)*(?:[\w.]*\.)?{name}\W*(?:{kind} )?(?:is|was|has|will)\b)"
)
_FOR_OLD_PROGRAMS = re.compile(
    r"\b(?:solely|only) for backwards?.compatibility|\bthis module is legacy", re.I
)


def of_decorator(name: str, decorator: ast.expr) -> Deprecation | None:
    if not (kind := _DECORATOR.fullmatch(name)):
        return None
    arguments: list[tuple[str | None, ast.expr]] = []
    if isinstance(decorator, ast.Call):
        arguments = [(None, each) for each in decorator.args]
        arguments += [(each.arg, each.value) for each in decorator.keywords]
    if any(key and _ABOUT_ARGUMENTS.fullmatch(key) for key, _ in arguments):
        return None
    sentences = []
    for key, value in arguments:
        text = _text(value)
        if _VERSION.fullmatch(text):
            sentences.append(f"To be removed in {text}." if "remov" in (key or "") else f"Since {text}.")
        elif text and key in _SUCCESSOR_KEYS:
            sentences.append(text if text[0].isupper() and " " in text else f"Use {text} instead.")
        elif " " in text and key in _REASON_KEYS:
            sentences.append(text)
    return Deprecation(" ".join(sentences), is_legacy=kind[1].lower() == "legacy")


def of_statements(body: Sequence[ast.stmt]) -> Deprecation | None:
    """A warning that is given on every call, or on every import."""
    for number, statement in enumerate(body):
        if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
            called = getattr(call.func, "attr", getattr(call.func, "id", ""))
            if called not in ("warn", "warn_deprecated"):
                continue
            arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
            message = _text(arguments[0]) if arguments else ""
            says_so = "deprecat" in message.lower() or _OUTDATED_CATEGORY.search(ast.unparse(call))
            # With no words of its own, it warns on behalf of other code.
            if says_so and " " in message and not _is_of_a_part(message):
                return None if any(map(_may_return, body[:number])) else Deprecation(message)
    return None


def _may_return(statement: ast.stmt) -> bool:
    is_block = isinstance(statement, ast.If | ast.Try | ast.For | ast.While | ast.With)
    return is_block and any(isinstance(node, ast.Return) for node in ast.walk(statement))


def of_docstring(docstring: str, name: str) -> Deprecation | None:
    """There is no reason with it, since the docstring gives that."""
    if opening := _OPENING.match(docstring):
        return Deprecation(is_legacy=(opening[1] or "").lower() == "legacy")
    for notice in _NOTICE.finditer(docstring):
        words = " ".join(notice[4].split())[:300]
        is_whole = re.match(_OF_THE_WHOLE.format(kind=_KIND, name=re.escape(name)), words, re.I)
        if is_whole and not _is_of_a_part(words.replace(name, "")):
            return Deprecation(is_legacy=(notice[1] or "").lower() == "legacy")
    return None


def of_module_docstring(docstring: str, name: str) -> Deprecation | None:
    if _FOR_OLD_PROGRAMS.search(" ".join(docstring[:250].split())):
        return Deprecation(is_legacy=True)
    return of_docstring(docstring, name)


def _is_of_a_part(notice: str) -> bool:
    subject = re.split(r"\. |; |, | use | deprecated", notice, maxsplit=1)[0]
    return bool(_PART.search(subject))


def _text(node: ast.expr) -> str:
    """A string, with an ellipsis for whatever is filled in at run time."""
    if isinstance(node, ast.JoinedStr):
        return "".join(str(part.value) if isinstance(part, ast.Constant) else "…" for part in node.values)
    if isinstance(node, ast.BinOp):
        return _text(node.left) + (_text(node.right) if isinstance(node.op, ast.Add) else "")
    return node.value.strip() if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
