"""Which schemas Claude can be held to. The prompt asks for the others, and the reply is validated."""

from collections.abc import Iterator

from docshelf.assistant.messages import Json

_MOST_OPTIONAL = 24
_MOST_UNIONS = 16


def enforceable_form(schema: Json) -> Json | None:
    """The schema as the API can enforce it, or None where that would change which values it allows."""
    from anthropic import transform_schema

    try:
        strict = transform_schema(schema) if _enforceable(schema, schema.get("$defs", {})) else None
    except ValueError:  # a field of any type
        return None
    parameters = list(_parameters(strict))
    optional = sum(not required for _, required in parameters)
    unions = sum("anyOf" in each or isinstance(each.get("type"), list) for each, _ in parameters)
    return strict if optional <= _MOST_OPTIONAL and unions <= _MOST_UNIONS else None


def _parameters(node: object) -> Iterator[tuple[Json, bool]]:
    """The schema of each property at any depth, and whether it is required."""
    if isinstance(node, dict):
        for name, schema in node.get("properties", {}).items():
            yield schema, name in node.get("required", ())
            yield from _parameters(schema)
        for inner in (*node.get("$defs", {}).values(), *node.get("anyOf", ()), node.get("items")):
            yield from _parameters(inner)


def _enforceable(node: object, definitions: Json, within: tuple[str, ...] = ()) -> bool:
    """False for recursive types, tuples, and dicts, which `transform_schema` would force to be empty."""
    if isinstance(node, list):
        return all(_enforceable(item, definitions, within) for item in node)
    if not isinstance(node, dict):
        return True
    if isinstance(ref := node.get("$ref"), str):
        target = definitions.get(ref.rpartition("/")[2])
        return ref not in within and _enforceable(target, definitions, (*within, ref))
    if (node.get("type") == "object" and "properties" not in node) or "prefixItems" in node:
        return False
    return _enforceable([value for key, value in node.items() if key != "$defs"], definitions, within)
