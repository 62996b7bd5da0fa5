"""Print a distribution's public names as JSON. It imports them all, so run it in a throwaway environment.

It shares no code with docshelf. docs/benchmarks.md says how names are counted.
"""

import ast
import contextlib
import importlib
import inspect
import io
import json
import re
import sys
import warnings
from functools import cache, cached_property
from importlib.metadata import distribution
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType

NOT_API = re.compile(r"_.*|tests|test_\w+|\w+_tests?|conftest|vendor(ed)?|setup")
METHODS = (classmethod, staticmethod, property, cached_property)


def is_a(value, kinds):
    return issubclass(type(value), kinds)  # isinstance would wake a lazy object


def is_routine(value):
    is_descriptor = hasattr(type(value), "__get__") and not hasattr(type(value), "__set__")
    return is_a(value, (FunctionType, BuiltinFunctionType, MethodType)) or (is_descriptor and callable(value))


def modules_of(name):
    for file in distribution(name).files:
        if file.suffix in (".py", ".so", ".pyd"):
            parts = [part for part in (*file.parts[:-1], file.name.partition(".")[0]) if part != "__init__"]
            if all(map(str.isidentifier, parts)):
                yield parts


@cache
def bindings(module):
    """The names that a module's text defines, and those that it imports."""
    try:
        tree = ast.parse(inspect.getsource(module))
    except (OSError, TypeError):
        return set(), set()
    defined, imported = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.alias):
            imported.add(node.asname or node.name)
    return defined, imported


def compiled_names(module):
    """Compiled code is not made at run time, so its names count though no source has them."""
    if not str(vars(module).get("__file__")).endswith((".so", ".pyd")):
        return set()
    classes = [value for value in vars(module).values() if is_a(value, type)]
    return {name for owner in (module, *classes) for name in vars(owner)}


def public_names(module, tops):
    """`__all__`, or else what it defines and, in a package, what it takes from the modules within."""
    if hasattr(module, "__all__"):
        return list(module.__all__)
    names = []
    for name, value in list(vars(module).items()):
        is_code = is_a(value, type) or is_routine(value)
        home = str(getattr(value if is_code else type(value), "__module__", ""))
        if is_code:
            is_within = home.startswith(f"{module.__name__}.") and hasattr(module, "__path__")
            is_own = is_within or home == module.__name__
        else:
            is_own = name in bindings(module)[0] and (name.isupper() or home.partition(".")[0] in tops)
        if is_own and not name.startswith("_") and type(value).__name__ not in ("TypeVar", "ParamSpec"):
            names.append(name)
    return names


def main(name):
    modules = list(modules_of(name))
    tops = {parts[0] for parts in modules}
    loaded, failed = [], []
    for parts in sorted(parts for parts in modules if not any(map(NOT_API.fullmatch, parts))):
        try:
            loaded.append(importlib.import_module(".".join(parts)))
        except BaseException:  # it needs another platform or an optional package, or it exits
            failed.append(".".join(parts))
    own = [module for key, module in list(sys.modules.items()) if key.partition(".")[0] in tops and module]
    written = {name for module in own for name in bindings(module)[0] | compiled_names(module)}
    written |= {name for module in own for name in bindings(module)[1]}
    names, members, classes = {}, [], {}
    for module in dict.fromkeys(loaded):
        for key in public_names(module, tops) if module.__name__.partition(".")[0] in tops else ():
            try:
                value = getattr(module, key)
            except Exception:
                continue
            if not is_a(value, ModuleType) and not key.startswith("_"):
                # A module's __getattr__ may lend it all the names of another, with their `__all__`.
                is_lent = hasattr(module, "__all__") and "__all__" not in vars(module)
                names[full_name := f"{module.__name__}.{key}"] = key not in written or is_lent
                if is_a(value, type) and value.__module__.partition(".")[0] in tops:
                    classes.setdefault(id(value), (value, []))[1].append(full_name)
    for cls, its_names in classes.values():
        for key, value in vars(cls).items():
            if not key.startswith("_") and (is_a(value, METHODS) or is_routine(value)):
                members.append((its_names, key, key not in written))
    return {"names": names, "members": members, "failed": failed}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    wanted, sys.argv = sys.argv[1], sys.argv[:1]
    with contextlib.redirect_stdout(io.StringIO()):
        found = main(wanted)
    json.dump(found, sys.stdout)
