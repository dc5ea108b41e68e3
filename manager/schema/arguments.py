"""A tool's arguments as they are written on the command line."""

from collections.abc import Sequence
from typing import Any

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.schema.fields import Field, ObjectField, TextField, field_for
from manager.schema.values import Unparsed, decode, preview

_MOST_BRANCHES = 200


def parse_arguments(text: str | bytes) -> dict[str, Any]:
    try:
        value = decode(text)
    except DeckError as error:
        raise DeckError(f"The arguments are not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise DeckError(f'The arguments must be a JSON object, such as {{"a": 1}}, not {preview(value)}')
    return value


def parse_assignments(schema: object, pairs: Sequence[str]) -> dict[str, Any]:
    """Each `NAME=VALUE` takes its type from the schema. Bounds and patterns are left to the server."""
    objects = [ObjectField(field.schema, schema) for field in _branches(field_for(schema, schema))]
    arguments: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not (name and equals):
            raise DeckError(f"Expected NAME=VALUE, not {preview(pair)}")
        if name in arguments:
            raise DeckError(f"{one_line(name)} is given twice")
        owners = [owner for owner in objects if name in owner.properties] or objects[:1]
        value = _read([field for owner in owners for field in _branches(owner.member(name))], text)
        if isinstance(value, Unparsed):
            raise DeckError(f"{one_line(name)}: {preview(text)} does not fit. {value.reason}")
        arguments[name] = value
    return arguments


def _branches(field: Field) -> list[Field]:
    """The field and every alternative that it offers."""
    found = [field]
    for each in found:
        nodes = [
            branch
            for key in ("anyOf", "oneOf", "allOf")
            if isinstance(each.schema.get(key), list)
            for branch in each.schema[key]
        ]
        if isinstance(types := each.schema.get("type"), list):
            nodes += [{"type": name} for name in types]
        found += [field_for(node, field.root) for node in nodes[: _MOST_BRANCHES - len(found)]]
    return found


def _read(fields: list[Field], text: str) -> Any:
    if text == "null" and any(field.nullable or field.schema.get("type") == "null" for field in fields):
        return None
    typed = [field for field in fields if type(field) is not Field]
    if not typed:
        value = fields[0].read(text)
        return text if isinstance(value, Unparsed) else value
    # Any text is a string, so that reading comes last.
    readings = [field.read(text) for field in sorted(typed, key=lambda field: isinstance(field, TextField))]
    return next((value for value in readings if not isinstance(value, Unparsed)), readings[0])
