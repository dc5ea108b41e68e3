"""A tool's arguments as they are written on the command line."""

from collections.abc import Sequence
from typing import Any

from manager.base.errors import DeckError
from manager.base.limits import MAX_NESTING
from manager.base.text import one_line
from manager.schema.containers import ListField, ObjectField
from manager.schema.fields import ChoiceField, Field, TextField
from manager.schema.tree import root_field
from manager.schema.values import Unparsed, decode, preview

Texts = list[tuple[list[str], str]]  # what was given for one value: each text, with its path inside it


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
    root = root_field(schema)
    texts: Texts = []
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not (name and equals):
            raise DeckError(f"Expected NAME=VALUE, not {preview(pair)}")
        texts.append((_path(root, name), text))
    return _object(root.variants, texts, "")


def _path(root: Field, name: str) -> list[str]:
    """A name is split only if the schema does not have it whole, and has what comes before its first dot."""
    named = {each for variant in root.variants if isinstance(variant, ObjectField) for each in variant.names}
    if name in named:
        return [name]
    if name.startswith("/"):
        path = [token.replace("~1", "/").replace("~0", "~") for token in name.split("/")[1:]]
    else:
        path = name.split(".") if name.partition(".")[0] in named else [name]
    if len(path) > MAX_NESTING:
        raise DeckError(f"{one_line(name, 40)} is nested more than {MAX_NESTING} levels deep")
    return path


def _grouped(texts: Texts) -> dict[str, Texts]:
    groups: dict[str, Texts] = {}
    for path, text in texts:
        groups.setdefault(path[0], []).append((path[1:], text))
    return groups


def _object(fields: list[Field], texts: Texts, place: str) -> dict[str, Any]:
    groups = _grouped(texts)
    objects = [field for field in fields if isinstance(field, ObjectField)]
    objects = [field for field in objects if _agrees(field, groups)] or objects
    objects = [field for field in objects if groups.keys() <= field.names.keys()] or objects
    objects = [field for field in objects if field.required.keys() <= groups.keys()] or objects
    members = {}
    for name, group in groups.items():
        owners = [field for field in objects if name in field.names] or objects
        # A key that the schema forbids is sent all the same: how the server answers is worth testing.
        allowed = [each for field in owners if not _is_forbidden(each := field.member(name))]
        members[name] = _value(allowed or [fields[0].tree.field(True)], group, place + one_line(name))
    return members


def _is_forbidden(field: Field) -> bool:
    return isinstance(field, ChoiceField) and not field.options


def _agrees(field: ObjectField, groups: dict[str, Texts]) -> bool:
    """Whether each of its choices, such as a discriminator, has what was given for it."""
    return not any(
        isinstance(member := field.member(name), ChoiceField)
        and isinstance(member.read(group[0][1]), Unparsed)
        for name, group in groups.items()
    )


def _value(fields: list[Field], texts: Texts, place: str) -> Any:
    variants = [variant for field in fields for variant in field.variants]
    lists = [variant for variant in variants if isinstance(variant, ListField)]
    if all(path for path, _ in texts):
        groups = _grouped(texts)
        if lists and set(groups) == set(map(str, range(len(groups)))):
            return _items(lists, [groups[str(index)] for index in range(len(groups))], place)
        if any(variant.holds({}) for variant in variants):
            return _object(variants, texts, f"{place}.")
        raise DeckError(
            f"{place}: number its items from 0, with no gap" if lists else f"{place} has no parts"
        )
    if any(path for path, _ in texts) or (len(texts) > 1 and not lists):
        raise DeckError(f"{place} is given twice")
    if len(texts) == 1:
        text = texts[0][1]
        value = _read(fields, text)
        if not isinstance(value, Unparsed):
            return value
        if not lists or not text or text.lstrip().startswith("["):
            raise DeckError(f"{place}: {preview(text)} does not fit. {value.reason}")
    if place.count(".") > MAX_NESTING:
        raise DeckError(f"{one_line(place, 40)} takes only lists: give it as JSON")
    return _items(lists, [[given] for given in texts], place)


def _items(lists: list[ListField], items: list[Texts], place: str) -> list[Any]:
    """All by one of the lists, since a mix of their types would fit none. Strings come last."""
    fitting = [each for each in lists if _takes(each, items)]
    lists = sorted(fitting, key=lambda each: isinstance(each.item, TextField))[:1] or lists
    return [
        _value([each.item_at(index) for each in lists], texts, f"{place}.{index}")
        for index, texts in enumerate(items)
    ]


def _takes(field: ListField, items: list[Texts]) -> bool:
    return not any(
        path or isinstance(_read([field.item_at(index)], text), Unparsed)
        for index, texts in enumerate(items)
        for path, text in texts
    )


def _read(fields: list[Field], text: str) -> Any:
    if text == "null" and any(field.nullable for field in fields):
        return None
    fields = [variant for field in fields for variant in field.variants]
    typed = [field for field in fields if type(field) is not Field]
    # Any text is a string, so that reading comes last.
    readings = [field.read(text) for field in sorted(typed, key=lambda field: isinstance(field, TextField))]
    if len(typed) < len(fields):
        readings += [next(field for field in fields if type(field) is Field).read(text), text]
    return next((value for value in readings if not isinstance(value, Unparsed)), readings[0])
