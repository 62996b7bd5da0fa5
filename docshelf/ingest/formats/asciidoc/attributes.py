"""A document's attributes, and the lists of attributes that blocks and macros take."""

import re
from collections.abc import Mapping

from docshelf.ingest.formats.conversion import Conversion

ENTRY = re.compile(r":(!?)(\w[\w -]{0,200}+)(!?):(?:[ \t]++(.*))?")
_REFERENCE = re.compile(r"(\\?)\{(?:(counter2?):)?(\w[\w-]*+)(?::(\w{1,9}))?\}")
_ITEM = re.compile(
    r"""\s*+(?:([\w-]++) *= *)?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'(?=\s*+(?:,|$))|([^,]*+))[^,]*+,?"""
)
_SHORTHAND = re.compile(r"([#.%])([^#.%]++)")
_BUILT_IN = {
    "empty": "",
    "blank": "",
    "sp": " ",
    "nbsp": "\xa0",
    "zwsp": "",
    "wj": "",
    "deg": "°",
    "brvbar": "¦",
}
_BUILT_IN |= {"apos": "'", "quot": '"', "lsquo": "‘", "rsquo": "’", "ldquo": "“", "rdquo": "”"}
_BUILT_IN |= {"cpp": "C++", "cxx": "C++", "pp": "++", "two-colons": "::", "two-semicolons": ";;"}
_BUILT_IN |= {"backend": "html5", "backend-html5": "", "basebackend-html": "", "asciidoctor": ""}
_BUILT_IN |= {"outfilesuffix": ".html", "docdir": "."}
_MARKS = {
    "plus": "+",
    "vbar": "|",
    "amp": "&",
    "lt": "<",
    "gt": ">",
    "startsb": "[",
    "endsb": "]",
    "caret": "^",
}
_MARKS |= {"asterisk": "*", "tilde": "~", "backslash": "\\", "backtick": "`"}


class Attributes:
    def __init__(self, conversion: Conversion, given: Mapping[str, str]) -> None:
        self._conversion = conversion
        self.values = {**_BUILT_IN, **given}

    def read_entry(self, line: str) -> bool:
        """Whether a line sets or unsets an attribute, which is then done."""
        if not (entry := ENTRY.fullmatch(line)):
            return False
        name, value = entry[2].lower().replace(" ", ""), entry[4] or ""
        if entry[1] or entry[3]:
            self.values.pop(name, None)
        elif name == "leveloffset" and re.fullmatch(r"[+-]\d", value):
            self.values[name] = str(self.level_offset + int(value))
        else:
            self.values[name] = self.substitute(value)
        return True

    @property
    def level_offset(self) -> int:
        offset = self.values.get("leveloffset", "")
        return int(offset) if re.fullmatch(r"-?[0-9]{1,3}", offset) else 0

    def substitute(self, text: str, *, as_entities: bool = False) -> str:
        """A reference to what is not set stays. `as_entities` keeps `{asterisk}` from being markup."""

        def value(reference: re.Match[str]) -> str:
            escape, counter, name, first = reference.groups()
            name = name.lower()
            if escape:
                return reference[0][1:]
            if counter:
                last = self.values.get(name, "")[:9]
                self.values[name] = str(int(last) + 1) if last.isdecimal() else first or "1"
                return self.values[name] * (counter == "counter")
            if name in _MARKS and name not in self.values:
                return f"&#{ord(_MARKS[name])};" if as_entities else _MARKS[name]
            self._conversion.grow(len(found := self.values.get(name, reference[0])))
            return found

        return _REFERENCE.sub(value, text) if "{" in text else text


def attribute_list(text: str) -> dict[str, str]:
    """Those with no name go by position, from "1". `%header` and `opts=header` both give "%header"."""
    found = {}
    for position, (name, *values) in enumerate(_ITEM.findall(text), 1):
        if (value := "".join(values).strip()) or name:
            found[name or str(position)] = value.replace('\\"', '"')
    for option in found.get("options", found.get("opts", "")).split(","):
        found[f"%{option.strip()}"] = ""
    return found


def block_attributes(text: str) -> dict[str, str]:
    """As `attribute_list`, with the style, id and options of `style#id.role%option` apart."""
    if text.startswith("["):
        name, _, reftext = text[1:-1].partition(",")
        return {"id": name, "reftext": reftext.strip()}
    found = attribute_list(text)
    first = found.pop("1", "")
    for mark, name in _SHORTHAND.findall(first):
        found[{"#": "id", ".": "role"}.get(mark, mark + name)] = name
    if style := re.split(r"[#.%]", first)[0]:
        found["style"] = style
    return found
