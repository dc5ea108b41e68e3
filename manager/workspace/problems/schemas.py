"""Whether a tool's schema is valid JSON Schema.

The metaschema takes a millisecond for each part of a schema. So a part is checked without the parts inside
it and without its prose; what is left is the same in most tools, and is checked once.
"""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator, validators
from jsonschema.exceptions import best_match

from manager.base.masking import MASK
from manager.base.text import one_line
from manager.schema.references import References

MOST_BYTES = 1_000_000  # a larger schema cannot be parsed without holding up the window
_MOST_LISTED = 200  # telling the items of a list apart can take quadratic time

_BY_NAME = {"properties", "patternProperties", "$defs", "definitions", "dependentSchemas"}
_LISTED = {"allOf", "anyOf", "oneOf", "prefixItems", "items"}
_SINGLE = {
    *("items", "additionalItems", "unevaluatedItems", "contains", "not", "if", "then", "else"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
}
_FREE_TEXT = {"title", "description", "pattern", "format", "$ref"}


def first_fault(text: bytes, revision: str, rest: Callable[[], object]) -> str:
    """As `place: what`, or empty. `rest` is called between small steps."""
    try:
        root = json.loads(text)
    except (ValueError, RecursionError):
        return ""
    draft: Any = Draft202012Validator if revision >= "2025-11-25" else Draft7Validator
    if isinstance(root, dict) and isinstance(root.get("$schema"), str):
        try:
            draft = validators.validator_for(root, default=None)  # type: ignore[arg-type]
        except ValueError:
            draft = None
        if draft is None:  # a dialect whose rules we do not have
            return ""
    references = References(root)
    waiting: list[tuple[str, Any]] = [("$", root)]
    while waiting:
        rest()
        place, node = waiting.pop()
        if isinstance(node, bool):
            continue
        if not isinstance(node, dict):
            fault = f": {one_line(json.dumps(node), 60)} is not a schema"
        elif not (fault := _own_fault(draft, json.dumps(dict(_own_rules(node))))):
            reference = node.get("$ref", "")
            if str(reference).startswith("#") and references.target(node, "$ref") is None:
                fault = f": the reference {reference} leads nowhere"
            waiting += reversed([(f"{place[:200]}.{step}", part) for step, part in _parts(node)])
        if fault and MASK not in fault and not ("leads nowhere" in fault and MASK.encode() in text):
            return place + fault
    return ""


def _parts(node: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in node.items():
        if key in _BY_NAME and isinstance(value, dict):
            yield from ((f"{key}.{name}", part) for name, part in value.items())
        elif key in _LISTED and isinstance(value, list):
            yield from ((f"{key}[{number}]", part) for number, part in enumerate(value))
        elif key in _SINGLE and isinstance(value, dict):
            yield key, value


def _own_rules(node: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in node.items():
        if key in ("default", "const") or (key in _FREE_TEXT and isinstance(value, str)):
            continue
        if (key in _BY_NAME or key in _SINGLE) and isinstance(value, dict):
            yield key, {}
        elif key in (*_LISTED, "enum", "examples") and isinstance(value, list):
            yield key, [{}][: len(value)]
        elif key == "required" and value and _are_distinct_names(value):
            continue
        else:
            yield key, value[:_MOST_LISTED] if isinstance(value, list) else value


def _are_distinct_names(value: object) -> bool:
    return isinstance(value, list) and len({name for name in value if isinstance(name, str)}) == len(value)


@lru_cache(maxsize=4096)
def _own_fault(draft: Any, rules: str) -> str:
    error = best_match(draft(draft.META_SCHEMA).iter_errors(json.loads(rules)))
    if error is None:
        return ""
    message = error.message
    if list(error.absolute_path) == ["items"] and isinstance(error.instance, list):
        message = "a list of schemas belongs in prefixItems"
    return f"{error.json_path[1:]}: {one_line(message, 160)}"
