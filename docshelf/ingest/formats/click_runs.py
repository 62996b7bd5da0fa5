"""The `click:run` directive, whose Python calls the published docs show as a terminal session."""

import ast
import shlex
import warnings

from docshelf.ingest.formats import writing


def session(code: str) -> str:
    """The commands and what is typed at their prompts. Their output would take running them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            lines = [line for statement in ast.parse(code).body for line in _command(statement)]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return writing.fence(code, "python")
    return writing.fence("\n".join(lines), "console")


def _command(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Expr(ast.Call(ast.Name("println"), [])):
            return []
        case ast.Expr(ast.Call(ast.Name("invoke"), [ast.Name(function), *rest], keywords)):
            nodes = dict(zip(("args", "prog_name"), rest, strict=False)) | {k.arg: k.value for k in keywords}
            given = {name: ast.literal_eval(node) for name, node in nodes.items()}
            variables = [f"{name}={shlex.quote(value)}" for name, value in dict(given.get("env", {})).items()]
            program = given.get("prog_name", function.replace("_", "-"))
            command = " ".join(["$", *variables, program, *map(shlex.quote, _items(given.get("args", [])))])
            lines = [command, *(f"(typed: {text or 'Enter'})" for text in _items(given.get("input", [])))]
            if all(map(str.isprintable, lines)):
                return lines
    raise ValueError("not a plain call")


def _items(value: str | list[str]) -> list[str]:
    return value.splitlines() if isinstance(value, str) else value
