"""The arguments that a schema marks as secret, whatever their names."""

from typing import Any

from manager.schema.values import walk

MARKS = (b'"password"', b'"writeOnly"')  # a schema's text holds one of these if it marks anything


def marked_names(schema: object) -> frozenset[str]:
    """Of properties at any depth that take a password, a write-only string or a list of those."""
    parts = [part for _, part in walk(schema) if isinstance(part, dict)]
    types = _marked_under(parts, ("$defs", "definitions"), frozenset())
    return _marked_under(parts, ("properties",), types)


def _marked_under(
    parts: list[dict[str, Any]], keys: tuple[str, ...], types: frozenset[str]
) -> frozenset[str]:
    tables = (table for part in parts for key in keys if isinstance(table := part.get(key), dict))
    return frozenset(name for table in tables for name, part in table.items() if _is_marked(part, types))


def _is_marked(schema: object, types: frozenset[str]) -> bool:
    """`types` are the names of the definitions that are marked."""
    pending = [schema]
    while pending:
        if not isinstance(part := pending.pop(), dict):
            continue
        if part.get("format") == "password" or str(part.get("$ref")).rpartition("/")[2] in types:
            return True
        if part.get("writeOnly") is True and "string" in _listed(part.get("type")):
            return True
        pending += [each for key in ("anyOf", "oneOf", "allOf", "items") for each in _listed(part.get(key))]
    return False


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
