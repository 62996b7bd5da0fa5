"""The errors in the output of Python, Node and tsc, each with its frames, and the words around them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from docshelf.retrieval.search.pastes import PastedLine, pasted_lines

_PATH = r"(?P<path>(?:[A-Za-z]:)?[^:\"]{0,400}\.py[xi]?)"
_PYTHON_FRAMES = [
    re.compile(r'\s*File "(?P<path>[^"]*)", line \d+(?:, in (?P<function>\S+))?'),
    # IPython, pytest and rich
    re.compile(rf"\s*(?:File )?{_PATH}(?::\d+[:,]?)? in (?P<function>[\w.<>]+)(?:\(.*)?$"),
    re.compile(rf"(?:File )?{_PATH}:\d+(?::(?: \w+)?)?$"),
    re.compile(r"(?P<path>Cell In ?\[\d+\]|Input In \[\d+\]|<ipython-input-[\w-]+>)"),
]
_NODE_FRAME = re.compile(
    r"\s*(?:at|❯) (?:async |new )?(?:(?P<function>[^\s(]+)(?: \[as (?P<alias>[\w$]+)\])? \(?)?"
    r"(?P<path>.*:\d+:\d+|<anonymous>|native|index \d+)\)?(?: \{|,)?$"
)
_PLACE = re.compile(r"\s*(?P<path>\S+\.[cm]?[jt]sx?):\d+(?::\d+)?(?: - .*)?$")  # above a line of code
_TSC = re.compile(r"(?:\berror |^|\s)(?P<kind>TS\d{4,5}): (?P<message>.*)")
_EDITOR = re.compile(r"(?P<message>.*\S)\s?ts\((?P<number>\d{4,5})\)")
_WARNING = re.compile(rf"\s*(?:{_PATH}|<\w+>):\d+: (?P<kind>[A-Z]\w+): (?P<message>.*)")
_TYPE = r"(?P<kind>(?:[A-Za-z_]\w*+\.|<locals>\.)*+[$A-Za-z_]\w*+)(?: \[(?P<code>\w+)\])?"
_RAISED = re.compile(rf"{_TYPE}(?::\s*(?P<message>.*))?$")
_INDENTED = re.compile(r"\s+[\w.]+(?:Error|Exception): \S+ \S")  # a whole paste may be, but so is code
_WITHIN = re.compile(rf"(?<![\w.$/\\]){_TYPE}: +(?=\S)")
_ERROR_NAME = re.compile(
    r"(?:Error|Exception|Warning|ExceptionGroup|[a-z](?:Timeout|NotFound|NotExist))$|\.(?:exc|exceptions|errors)\."
)
_LEAD_IN = re.compile(
    r"\s*(?:E\s+|Uncaught (?:\(in promise\) )?|\[?cause\]?: |Caused by: |\(node:\d+\) (?:\[\w+\] )?|[⨯×] )"
)
_PROPERTY = re.compile(r"""\s+"?(?P<key>[\w$]+)"?: (?:["'`](?P<value>.*)["'`],?$)?""")
_BETWEEN = re.compile(
    r".*Traceback \(most recent|During handling of the above|The above exception was the|Node\.js v\d"
    r"|Found \d+ errors?|Errors +Files|\(Use `node --trace|Require stack:"
    r"|\s*+[-=_─╭╰+][-=_─+ ]{4}|\s*\.\.\. \d+ "
    r"|(?:FAILED|ERROR|FAIL) |\d+ (?:failed|passed)|platform \w+ --|rootdir:|plugins:|collected \d"
    r"|(?:\(\S+\) )?(?:\S*[$%❯]|>>>|In \[\d+\]:|PS \S+>) |-- Docs: |npm (?:ERR|error)"
)
_HELP_LINK = re.compile(r"\s*(?:For (?:further|more) information|\(Background on this).* https?://")
_DECLARED = re.compile(r"\s+\d+ +(?:(?:export|declare|function|const|static) )*([\w$]+)[<(]")
_WORD = re.compile(r"[^\W\d_]+[,.?!:;]?|[^\W\d_]+['’][a-z]+")
_CODE = re.compile(
    r"(?:import|from \S+ import|const|let|def|class|return|raise|throw|await|export) |\w+ +=|[\d>]"
)
_ASKS = re.compile(r"(?:how|what|why|when|where|which|is|are|does|do|can|should)\b.*\?$", re.IGNORECASE)


class Frame(NamedTuple):
    path: str
    function: str = ""


@dataclass
class Raised:
    kind: str  # its class as printed, or tsc's code
    lines: list[str]  # of its message
    frames: list[Frame] = field(default_factory=list)  # innermost first
    is_python: bool = False
    is_warning: bool = False


class Paste(NamedTuple):
    errors: list[Raised]  # the one that matters most comes first
    remarks: list[str]  # the words of whoever pasted them


def read_paste(text: str) -> Paste:
    reader = _TracebackReader()
    lines = pasted_lines(text)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        reader.read(line, following)
    errors = reader.errors
    if reader.frames and not errors:  # cut off before the error itself
        errors = [Raised("", [], reader.frames[::-1], is_python=True)]
    # Python prints a cause before its effect, and a group before its members.
    if any(error.is_python for error in errors):
        errors.reverse()
    errors.sort(key=lambda error: (error.is_warning, error.kind.endswith("ExceptionGroup")))
    return Paste(errors, reader.remarks)


class _TracebackReader:
    def __init__(self) -> None:
        self.errors: list[Raised] = []
        self.remarks: list[str] = []
        self.frames: list[Frame] = []  # Python's, which come before their error
        self._in_message = False
        self._in_traceback = False
        self._awaits_declaration = False  # tsc shows the line that it has just named
        self._remarks_before = 0  # the last error

    def read(self, line: PastedLine, following: str) -> None:
        if not line.strip() or self._read_frame(line):
            self._in_message = False
        elif _BETWEEN.match(line) and not (line.startswith("FAILED") and not self.errors):
            self._in_message = False
            self._in_traceback |= "Traceback" in line
        elif error := self._error_in(line, following):
            if self._in_traceback:
                error.frames += reversed(self.frames)
                error.is_python, self.frames, self._in_traceback = True, [], False
            self.errors.append(error)
            self._in_message, self._awaits_declaration = True, False
            self._remarks_before = len(self.remarks)
        elif self.errors and not self._in_traceback and (found := _PROPERTY.match(line)):
            if found["key"] in ("code", "message") and found["value"]:
                self.errors[-1].lines.append(found["value"])
        elif self._in_message and not _ASKS.match(line):
            line = PastedLine(line.removeprefix("E "))
            is_source = self.errors[-1].is_warning and line.startswith(" ")
            if not is_source and len(line.split()) > 1:  # a word alone is the user's field or value
                self.errors[-1].lines.append(line)
        elif self.errors and _HELP_LINK.match(line):
            # It ends a message of several paragraphs, which were therefore no one's remarks.
            del self.remarks[self._remarks_before :]
            self.errors[-1].lines.append(line)
        elif self.errors and self._awaits_declaration and (declared := _DECLARED.match(line)):
            frames = self.errors[-1].frames
            frames[-1], self._awaits_declaration = frames[-1]._replace(function=declared[1]), False
        elif not line.is_logged and _is_prose(line):
            self.remarks.append(line)

    def _read_frame(self, line: str) -> bool:
        if found := _NODE_FRAME.match(line):
            if not self.errors:
                self.errors.append(Raised("", []))
            self.errors[-1].frames.append(Frame(found["path"], found["alias"] or found["function"] or ""))
        elif found := _PLACE.match(line):
            if _TSC.search(line):
                return False
            if self.errors and self.errors[-1].kind.startswith("TS"):
                self.errors[-1].frames.append(Frame(found["path"]))
                self._awaits_declaration = True
        elif found := next(filter(None, (pattern.match(line) for pattern in _PYTHON_FRAMES)), None):
            frame = Frame(found["path"], found.groupdict().get("function") or "")
            if self.errors and line.endswith(f": {self.errors[-1].kind.rpartition('.')[2]}"):
                self.errors[-1].frames.insert(0, frame)  # pytest names the last place after the error
                self.errors[-1].is_python = True
            else:
                self.frames.append(frame)
                self._in_traceback = True
        return bool(found)

    def _error_in(self, line: PastedLine, following: str) -> Raised | None:
        if found := _TSC.search(line):
            before = line[: found.start()]
            self._remark(before if not re.search(r"\.[cm]?[jt]sx?\b", before) else "", line)
            return Raised(found["kind"], [found["message"]])
        if "ts(" in line and (found := _EDITOR.match(line)):
            return Raised(f"TS{found['number']}", [found["message"]])
        if found := _WARNING.match(line):
            return Raised(found["kind"], [found["message"]], [Frame(found["path"] or "")], True, True)
        lead_in = _LEAD_IN.match(line)
        rest = line[lead_in.end() :] if lead_in else line
        has_stack = bool(_NODE_FRAME.match(following))
        is_python = line.startswith("E ")
        if found := _RAISED.match(rest.lstrip() if has_stack or _INDENTED.match(rest) else rest):
            kind, message = found["kind"], found["message"] or ""
            is_class = kind.rpartition(".")[2].lstrip("$_")[:1].isupper()
            is_placed = has_stack or self._in_traceback or (is_python and not self._in_message)
            if is_class and (
                is_placed or (_ERROR_NAME.search(kind) and message and not _ASKS.match(message))
            ):
                code = found["code"] if found["code"] != "Error" else None
                return Raised(kind, [*filter(None, [code]), message], [], is_python, kind.endswith("Warning"))
        if self._in_message or line.startswith(" "):
            return None
        for found in _WITHIN.finditer(line):
            if (
                _ERROR_NAME.search(found["kind"])
                and found.start()
                and (has_stack or found["kind"] != "Error")
            ):
                self._remark(line[: found.start()], line)
                return Raised(found["kind"], [line[found.end() :]])
        return None

    def _remark(self, words: str, line: PastedLine) -> None:
        if not line.is_logged and not line.startswith("FAILED") and _is_prose(words):
            self.remarks.append(words.strip())


def _is_prose(line: str) -> bool:
    words = line.split()
    if line.startswith(("  ", "\t")) or _CODE.match(line) or not words:
        return False
    return 2 * sum(bool(_WORD.fullmatch(word)) for word in words) > len(words) > (not line.endswith("?"))
