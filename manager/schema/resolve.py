"""Folds `$ref` and `allOf` into one flat schema: enough to draw it. Validation uses the original."""

from collections.abc import Callable
from typing import Any

from manager.schema.references import References
from manager.schema.values import identity, is_number

Schema = dict[str, Any]

NOTES = ("title", "description", "default", "examples", "deprecated")
# Two keywords of our own, in a flat schema.
UNIONS = "\0unions"  # the branches of each `anyOf` and `oneOf`
CONDITIONALS = "\0conditionals"  # the schemas that apply only in some cases

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_FOLDED = {*_REFERENCES, "allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies"}
_MOST_PARTS = 1_000


def flatten(nodes: list[Any], references: References, followed: set[int]) -> Schema:
    """What fits all the nodes; an empty `enum` if nothing does. The first one's notes win.

    A reference that leads nowhere, or to something in `followed`, adds nothing.
    """
    flat: Schema = {}
    waiting = nodes[::-1]
    for _ in range(_MOST_PARTS):
        if not waiting:
            break
        node = waiting.pop()
        if node is False or (isinstance(node, dict) and node.get("not") in ({}, True)):
            flat["enum"] = []
        elif isinstance(node, dict):
            for key, setting in _normal(node).items():
                if key not in flat:
                    flat[key] = setting
                elif both := _MERGES.get(key):
                    flat[key] = both(flat[key], setting)
            waiting += list_at(node, "allOf")[::-1]
            for keyword in _REFERENCES:
                if keyword in node and id(target := references.target(node, keyword)) not in followed:
                    followed.add(id(target))
                    waiting.append(target)
    return flat


def list_at(schema: Schema, keyword: str) -> list[Any]:
    setting = schema.get(keyword)
    return setting if isinstance(setting, list) else []


def dict_at(schema: Schema, keyword: str) -> Schema:
    setting = schema.get(keyword)
    return setting if isinstance(setting, dict) else {}


def _normal(node: Schema) -> Schema:
    """One spelling for what the drafts spell in several ways, without settings of the wrong type."""
    schema = {
        key: setting
        for key, setting in node.items()
        if key not in _FOLDED and isinstance(setting, _SETTING_TYPES.get(key, object))
    }
    if "type" in schema:
        stated = schema.pop("type")
        names = stated if isinstance(stated, list) else [stated]
        if known := list(dict.fromkeys(name for name in names if name in TYPES)):
            schema["type"] = known
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    elif titles := list_at(schema, "enumNames"):
        schema["enumNames"] = dict(zip(map(identity, list_at(schema, "enum")), titles, strict=False))
    if isinstance(schema.get("items"), list):
        schema["prefixItems"], schema["items"] = schema["items"], schema.get("additionalItems", True)
    if not _FOLDED.isdisjoint(node):
        if unions := [branches for key in ("oneOf", "anyOf") if (branches := list_at(node, key))]:
            schema[UNIONS] = unions
        cases = [node[key] for key in ("then", "else") if key in node]
        cases += [*dict_at(node, "dependentSchemas").values(), *dict_at(node, "dependencies").values()]
        if cases:
            schema[CONDITIONALS] = cases
    return schema


def _both(first: Any, second: Any) -> Any:
    return False if first is False or second is False else {"allOf": [first, second]}


def _members(first: Schema, second: Schema) -> Schema:
    return first | {
        name: _both(first[name], node) if name in first else node for name, node in second.items()
    }


def _positions(first: list[Any], second: list[Any]) -> list[Any]:
    return [*map(_both, first, second), *first[len(second) :], *second[len(first) :]]


def _types(first: list[str], second: list[str]) -> list[str]:
    shared = [name for name in first if name in second]
    whole = all("integer" in names or "number" in names for names in (first, second))
    return [*shared, "integer"] if whole and not {"integer", "number"} & set(shared) else shared


def _options(first: list[Any], second: list[Any]) -> list[Any]:
    allowed = set(map(identity, second))
    return [option for option in first if identity(option) in allowed]


def _tighter(pick: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda first, second: pick(first, second) if is_number(first) and is_number(second) else first


_SETTING_TYPES: dict[str, type] = {
    **dict.fromkeys(("properties", "patternProperties"), dict),
    **dict.fromkeys(("required", "enum", "prefixItems", UNIONS, CONDITIONALS), list),
}
_MERGES: dict[str, Callable[[Any, Any], Any]] = {
    "type": _types,
    "enum": _options,
    "prefixItems": _positions,
    **dict.fromkeys(("properties", "patternProperties"), _members),
    **dict.fromkeys(("items", "additionalProperties"), _both),
    **dict.fromkeys(("required", UNIONS, CONDITIONALS), lambda first, second: first + second),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), _tighter(max)),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), _tighter(min)),
}
