"""The text of a calls file, checked and turned into saved calls."""

from typing import Any

from manager.config import jsonc
from manager.config.document import Items, Lines, Number, Table, TextError
from manager.schema.values import parse_number, preview
from manager.workspace.saved.model import Place, SavedCall

VERSION = 1

_TOP: dict[str, type] = {"version": Number, "calls": Items}
_CALL: dict[str, type] = {"name": str, "server": str, "tool": str, "arguments": Table, "expect": Table}
_EXPECT: dict[str, type] = {"exact": Table, "subset": Table, "contains": str, "error": bool}
_WORDS = {Number: "a number", Items: "a list", Table: "an object", str: "text", bool: "true or false"}


def parse(text: str, place: Place) -> tuple[Table, list[SavedCall]]:
    """Raises TextError. An unknown key is one too: a misspelt expectation would pass unchecked."""
    root = jsonc.parse(text)
    if (
        isinstance(root, Table)
        and type(version := root.get("version")) is Number
        and float(version) > VERSION
    ):
        raise TextError(root.spans["version"].start, "written by a newer MCP Deck: upgrade to use it")
    root = _checked(root, 0, _TOP, required=("version", "calls"))
    if root["version"] != str(VERSION):
        raise TextError(root.spans["version"].start, f'"version" must be {VERSION}')
    entries = root["calls"]
    assert isinstance(entries, Items)
    lines = Lines(text)
    calls: dict[tuple[str, str], SavedCall] = {}
    for entry, span in zip(entries, entries.spans, strict=True):
        entry = _checked(entry, span.start, _CALL, required=("name", "server", "tool"))
        if "expect" in entry:
            _checked(entry["expect"], span.start, _EXPECT)
        call = SavedCall(place, **{"arguments": {}, **_value(entry)}, line=lines.at(span.start))
        if calls.setdefault((call.server, call.name), call) is not call:
            raise TextError(span.start, f"this server already has a call named {preview(call.name)}")
    return root, list(calls.values())


def _checked(value: object, offset: int, kinds: dict[str, type], required: tuple[str, ...] = ()) -> Table:
    names = ", ".join(kinds)
    if not isinstance(value, Table):
        raise TextError(offset, f"expected an object with {names}")
    _refuse_repeats(value)
    for key, member in value.items():
        if key not in kinds:
            raise TextError(value.spans[key].start, f"unknown key {preview(key)}: use {names}")
        if type(member) is not kinds[key]:
            raise TextError(value.spans[key].start, f'"{key}" must be {_WORDS[kinds[key]]}')
        if member == "":
            raise TextError(value.spans[key].start, f'"{key}" is empty')
    for key in required:
        if key not in value:
            raise TextError(offset, f'"{key}" is missing')
    return value


def _refuse_repeats(table: Table) -> None:
    for key in table.repeated:
        raise TextError(table.spans[key].start, f"{preview(key)} is given twice")


def _value(written: object) -> Any:
    if isinstance(written, Table):
        _refuse_repeats(written)
        return {key: _value(member) for key, member in written.items()}
    if isinstance(written, Items):
        return [_value(item) for item in written]
    return parse_number(written) if isinstance(written, Number) else written
