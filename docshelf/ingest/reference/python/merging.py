"""An object that is both in the source and in a stub: types from the stub, all else from the source."""

import copy
from dataclasses import replace
from typing import Any

from docshelf.ingest.reference.python.marks import marks_of, set_marks


def merged(source: Any, stub: Any) -> Any:
    """Takes and gives griffe objects, and changes neither."""
    if source.is_alias or stub.is_alias:
        return stub if source.is_alias else source
    if source.kind != stub.kind:  # a value that is made at run time, of which the stub knows more
        is_opaque = source.is_attribute and "property" not in source.labels
        return _with_docstring(stub, source.docstring or stub.docstring) if is_opaque else source
    result = _with_docstring(source, source.docstring or stub.docstring)
    own, stubbed = marks_of(source), marks_of(stub)
    if source.is_class:
        result.bases = source.bases or stub.bases
        result.members = source.members | {
            name: merged(source.members[name], member) if name in source.members else member
            for name, member in stub.members.items()
        }
    elif source.is_attribute:
        result.annotation = source.annotation or stub.annotation
    elif source.is_function and stub.overloads and not source.overloads:
        docstring = None if source.docstring else stub.docstring
        result.overloads = [_typed(_with_docstring(each, docstring), source) for each in stub.overloads]
        stubbed = replace(stubbed, deprecation=None)  # that is only its first overload's
    elif source.is_function and not _has_types(source):
        result.parameters, result.returns = _typed(copy.copy(stub), source).parameters, stub.returns
        if "ContextManager" in str(stub.returns):  # the stub has applied the decorator already
            own = replace(own, decorators=stubbed.decorators)
    set_marks(result, replace(own, deprecation=own.deprecation or stubbed.deprecation))
    return result


def _with_docstring(obj: Any, docstring: Any) -> Any:
    result = copy.copy(obj)
    result.docstring = docstring
    return result


def _has_types(function: Any) -> bool:
    return function.returns is not None or any(each.annotation is not None for each in function.parameters)


def _typed(stub: Any, source: Any) -> Any:
    """Gives a stub's function the defaults for which it has only `...`."""
    defaults = {each.name: each.default for each in source.parameters if each.default is not None}
    parameters = list(map(copy.copy, stub.parameters))
    for parameter in parameters:
        # An overload's `...` may stand for another value than the default.
        if str(parameter.default) == "..." and "Literal" not in str(parameter.annotation):
            parameter.default = defaults.get(parameter.name, "...")
    stub.parameters = type(stub.parameters)(*parameters)
    return stub
