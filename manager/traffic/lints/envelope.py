"""Reads a line however far it is from JSON-RPC, and says how far that is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw

from manager.base import rawjson

Members = dict[str, Raw]
Id = int | str

_SMALL_BYTES = 200_000
_NULL = Raw(b"null")
_BOM = b"\xef\xbb\xbf"
_MEANT_AS_MESSAGE = re.compile(rb'\s*\[?\s*\{.*"jsonrpc"')
_SOME_ID = re.compile(rb'"id"\s*:\s*(-?\d{1,30}|"[^"\\]{0,200}")')
_EDGE_BYTES = 300
_decode_members = msgspec.json.Decoder(Members).decode


def members(value: Raw | None) -> Members:
    """Those of an object. Anything else has none."""
    if not is_a(value, "object"):
        return {}
    assert value
    try:
        return _decode_members(value)
    except (ValueError, RecursionError):  # such as half a surrogate pair
        with suppress(rawjson.NotJsonError):
            return dict(rawjson.children(value))
        return {}


def is_a(value: Raw | None, kind: rawjson.Kind) -> bool:
    return bool(value and rawjson.kind(value) == kind)


def small(value: Raw | None, kind: Any) -> Any:
    """The value, parsed. None if it is absent, large, or of another kind."""
    if value and len(value) <= _SMALL_BYTES:
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(value, type=kind)
    return None


def read(line: bytes) -> Members:
    """Raises NotJsonError. JSON that is no object has no members."""
    try:
        return _decode_members(line)
    except (ValueError, RecursionError):
        return members(rawjson.checked(line.removeprefix(_BOM)))


def mentions_json_rpc(line: bytes) -> bool:
    is_json = line[:_EDGE_BYTES].lstrip().startswith((b"{", b"["))
    return is_json and _MEANT_AS_MESSAGE.match(_edges(line)) is not None


def is_meant_as_message(message: Members) -> bool:
    """Tells a message that lacks `jsonrpc` from a line of a JSON log."""
    if "jsonrpc" in message:
        return True
    named = small(message.get("method"), str) or ""
    is_whole = message.keys() <= {"id", "method", "params", "result", "error"}
    return is_whole and (("id" in message and len(message) > 1) or named.startswith("notifications/"))


def ids_in(line: bytes) -> list[Id]:
    """What may be the id of a line that cannot be parsed."""
    found = (small(Raw(text), Id) for text in _SOME_ID.findall(_edges(line)))
    return [each for each in found if each is not None]


def id_of(message: Members) -> Id | None:
    found = small(message.get("id"), Id | float)
    if isinstance(found, float):
        return int(found) if found.is_integer() else None
    return found  # type: ignore[no-any-return]


def has_failed(response: Members) -> bool:
    return response.get("error", _NULL) != _NULL


def faults(message: Members) -> Iterator[str]:
    """The rules that it breaks."""
    if small(message.get("jsonrpc"), str) != "2.0":
        yield "version"
    if "method" in message:
        if not small(message["method"], str):
            yield "method"
        if "params" in message and not is_a(message["params"], "object"):
            yield "params"
        if "id" in message and id_of(message) is None:
            yield "id"
        return
    if ("result" in message) == ("error" in message):
        yield "both" if "result" in message else "neither"
    elif "error" in message:
        error = members(message["error"])
        if small(error.get("code"), int) is None or not is_a(error.get("message"), "string"):
            yield "error"
    # An error has no id when that of the request could not be read.
    if id_of(message) is None and ("result" in message or message.get("id", _NULL) != _NULL):
        yield "id"


def _edges(line: bytes) -> bytes:
    return line if len(line) <= 2 * _EDGE_BYTES else line[:_EDGE_BYTES] + line[-_EDGE_BYTES:]
