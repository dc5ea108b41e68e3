"""Takes the wrappers off a schema: local `$ref`, a lone `allOf`, and "or null"."""

from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

_MOST_WRAPPERS = 32  # past this, the references go in a circle
_NOTES = ("title", "description", "default")
_STRUCTURE = {"properties", "items", "required"}


def unwrap(node: object, root: object) -> tuple[Schema, bool]:
    """The schema inside, and whether it allows null. What cannot be resolved allows anything."""
    schema: Schema = node if isinstance(node, dict) else {}
    nullable = False
    for _ in range(_MOST_WRAPPERS):
        if "$ref" in schema:
            key, inner = "$ref", _look_up(schema["$ref"], root)
        elif wrapper := _lone_branch(schema):
            key, inner = wrapper
            nullable = nullable or len(schema[key]) > 1
        else:
            return _without_null(schema, nullable)
        if not isinstance(inner, dict) or any(
            inner[k] is not schema[k] for k in _STRUCTURE & inner.keys() & schema.keys()
        ):
            break
        schema = inner | {name: value for name, value in schema.items() if name != key}
    return {name: schema[name] for name in _NOTES if name in schema}, nullable


def _lone_branch(schema: Schema) -> tuple[str, object] | None:
    for key in ("allOf", "anyOf", "oneOf"):
        branches = schema.get(key)
        if isinstance(branches, list) and len(branches) <= (1 if key == "allOf" else 2):
            others = [branch for branch in branches if not _is_null(branch)]
            if len(others) == 1:
                return key, others[0]
    return None


def _is_null(schema: object) -> bool:
    return isinstance(schema, dict) and (
        schema.get("type") in ("null", ["null"])
        or schema.get("enum") == [None]
        or schema.get("const", 0) is None
    )


def _without_null(schema: Schema, nullable: bool) -> tuple[Schema, bool]:
    types, options = schema.get("type"), schema.get("enum")
    if isinstance(types, list):
        others = [name for name in types if name != "null"]
        nullable = nullable or len(others) < len(types)
        schema = schema | {"type": others[0] if len(others) == 1 else others or "null"}
    return schema, nullable or (isinstance(options, list) and None in options)


def _look_up(reference: object, root: object) -> object:
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    node = root
    for token in unquote(reference).split("/")[1:]:
        if isinstance(node, dict):
            node = node.get(token.replace("~1", "/").replace("~0", "~"))
        elif isinstance(node, list) and token.isdecimal() and len(token) < 10 and int(token) < len(node):
            node = node[int(token)]
        else:
            return None
    return node
