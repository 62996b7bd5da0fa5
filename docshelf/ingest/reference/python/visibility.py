"""Which modules and objects are for a package's users, and which are its own business."""

import re

_NEVER_PUBLIC = re.compile(r"tests|test_\w+|\w+_tests?|conftest|vendor(ed)?|third_party|internals?|impl")
# Deeper down, such a name is as often a feature: fastapi.openapi.docs.
_FOR_MAINTAINERS = re.compile(r"docs?|examples?|benchmarks?|compat|externals?")
_THIS = r"(?:module|file|package|subpackage)"
_PRIVATE_MODULE = re.compile(
    rf"(?:^|[.=~-] )(?:this is an? )?(?:private|internal) "
    rf"(?:{_THIS}|implementation|logic|helpers|utilities)\b"
    rf"|\bthis {_THIS} (?:is|contains) (?:an? )?(?:private|internal)(?:[.,]| (?:{_THIS}|functionality|to)\b)"
    rf"|(?:^|\. |this {_THIS} is )(?:only )?for internal (?:use|usage)"
    rf"|(?:^|\. )(?:this (?:{_THIS} )?is |it is )?not (?:a |part of (?:the |\S+ )?)public API"
    r"|(?:^|\. )used internally[^.]* not (?:intended|meant) for",
    re.I,
)
_PRIVATE_OBJECT = re.compile(r"^ *:meta private:|\A\W*for internal use only", re.M | re.I)


def is_public(name: str) -> bool:
    return not name.startswith("_")


def has_public_name(module: str) -> bool:
    below = module.split(".")[1:]
    if {"locale", "locales"}.intersection(below[:-1]):  # a module of data for each language
        return False
    return all(is_public(part) and not _NEVER_PUBLIC.fullmatch(part) for part in below) and not (
        below and _FOR_MAINTAINERS.fullmatch(below[0])
    )


def calls_module_private(docstring: str) -> bool:
    return bool(_PRIVATE_MODULE.search(" ".join(docstring[:500].split())))


def calls_object_private(docstring: str) -> bool:
    return bool(_PRIVATE_OBJECT.search(docstring))
