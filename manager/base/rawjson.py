"""JSON that stays as it was sent and is read a level at a time.

Parsing a whole document holds the GIL, and loses duplicate keys and the spelling of numbers. Here a
value is a view of the original bytes. Every function but `checked` expects one whole, valid value.
"""

import json
import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from manager.base.errors import DeckError
from manager.base.limits import MAX_NESTING

Kind = Literal["object", "array", "string", "number", "literal"]

TOO_DEEP = f"Nested over {MAX_NESTING} levels"

_KINDS: dict[int, Kind] = {
    ord("{"): "object",
    ord("["): "array",
    ord('"'): "string",
    **dict.fromkeys(b"tfn", "literal"),
}
_GAP = re.compile(rb"[\s,:]*+")
_SIMPLE = re.compile(rb'"[^"\\]{0,200}+"|[-+.\w]++')
_STOPPED_AT = re.compile(r"trailing characters \(byte (\d+)\)")
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD]")
_skip = msgspec.json.Decoder(msgspec.Raw).decode


class NotJsonError(DeckError):
    """Malformed, or nested too deeply to read."""


def checked(data: bytes | bytearray | msgspec.Raw) -> msgspec.Raw:
    """The one value in `data`, without the space around it."""
    view = memoryview(data)
    start = _GAP.match(view).end()  # type: ignore[union-attr]
    if start == len(view) or bytes(view[:start]).strip():
        raise NotJsonError("Not JSON")
    end = start + _length(view[start:])
    if bytes(view[end:]).strip():
        raise NotJsonError(f"Not JSON: more follows the value at byte {end:,}")
    return part(data, start, end)


def part(data: bytes | bytearray | msgspec.Raw, start: int, end: int) -> msgspec.Raw:
    return msgspec.Raw(memoryview(data)[start:end])


def slices(value: msgspec.Raw, step: int = 1_000_000) -> Iterator[bytes]:
    view = memoryview(value)
    return (bytes(view[at : at + step]) for at in range(0, len(view), step))


def kind(value: msgspec.Raw) -> Kind:
    return _KINDS.get(memoryview(value)[0], "number")


def is_container(value: msgspec.Raw) -> bool:
    return kind(value) in ("object", "array")


def child_ends(container: msgspec.Raw) -> Iterator[int]:
    """The offset just past each item or member. `child` turns two neighbours back into a value."""
    view = memoryview(container)
    keyed, last = kind(container) == "object", len(view) - 1
    at = 1
    while (at := _past_gap(view, at)) < last:
        if keyed:
            at = _past_gap(view, _end(view, at))
        at = _end(view, at)
        yield at


def child(container: msgspec.Raw, after: int, end: int) -> tuple[msgspec.Raw | None, msgspec.Raw]:
    """The key, if any, and the value that follow offset `after`, which is 1 for the first."""
    view = memoryview(container)
    start = _past_gap(view, after)
    if kind(container) == "array":
        return None, part(container, start, end)
    key_end = _end(view, start)
    return part(container, start, key_end), part(container, _past_gap(view, key_end), end)


def children(container: msgspec.Raw) -> Iterator[tuple[str, msgspec.Raw]]:
    """Names and values in the order sent, duplicates too. The items of an array have an empty name."""
    after = 1
    for end in child_ends(container):
        key, value = child(container, after, end)
        yield ("" if key is None else text(key)), value
        after = end


def text(string: msgspec.Raw) -> str:
    return b"".join(text_slices(string)).decode(errors="replace")


def text_slices(string: msgspec.Raw, step: int = 256_000) -> Iterator[bytes]:
    """What a JSON string says, as UTF-8, from about `step` bytes (16 or more) of it at a time."""
    view = memoryview(string)[1:-1]
    at = 0
    while at < len(view):
        piece = bytes(view[at : character_start(view, at + step)])
        if b"\\" not in piece:
            at += len(piece)
            yield piece
            continue
        more = at + len(piece) < len(view)
        if more:
            piece = _without_open_escape(piece)
        said: str = json.loads(f'"{piece.decode(errors="replace")}"', strict=False)
        at += len(piece)
        if more and "\ud800" <= said[-1] <= "\udbff":  # its other half opens the next piece
            said, at = said[:-1], at - len(r"\ud800")
        yield said.encode(errors="backslashreplace")


def character_start(data: bytes | bytearray | memoryview, at: int) -> int:
    """The nearest offset, at or before `at`, that is not inside a UTF-8 sequence."""
    if at >= len(data):
        return len(data)
    return next((start for start in range(at, max(at - 4, -1), -1) if data[start] & 0xC0 != 0x80), at)


def indented(value: msgspec.Raw) -> bytes:
    """With line breaks and indents; as it is, if msgspec cannot lay it out."""
    try:
        return msgspec.json.format(value, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return bytes(value)


def _without_open_escape(piece: bytes) -> bytes:
    last = piece.rfind(b"\\", -5)
    if last < 0:
        return piece
    backslashes = last + 1 - len(piece[: last + 1].rstrip(b"\\"))
    return piece[:last] if backslashes % 2 else piece


def _past_gap(view: memoryview, at: int) -> int:
    return _GAP.match(view, at).end()  # type: ignore[union-attr]


def _end(view: memoryview, start: int) -> int:
    simple = _SIMPLE.match(view, start)
    return simple.end() if simple else start + _length(view[start:])


def _length(view: memoryview) -> int:
    """Of the value that opens `view`. msgspec has no call for this, but its complaint names the place."""
    try:
        return len(_skip(view))
    except RecursionError:
        raise NotJsonError(TOO_DEEP) from None
    except msgspec.DecodeError as error:
        stopped = _STOPPED_AT.search(str(error))
        if not stopped:
            return _length_with_half_pairs(view, str(error))
    end = int(stopped[1]) - 1
    while view[end - 1] in b" \t\r\n":
        end -= 1
    return end


def _length_with_half_pairs(view: memoryview, complaint: str) -> int:
    """Half a surrogate pair is valid JSON, and JavaScript sends one when it cuts a string; msgspec balks."""
    if not _SURROGATE_ESCAPE.search(view):
        raise NotJsonError(f"Not JSON: {complaint.removeprefix('JSON is malformed: ').lower()}")
    reach = 1024  # grows, so that a small value in a large document costs little
    while True:
        start = bytes(view[:reach]).replace(rb"\ud", rb"\u0").replace(rb"\uD", rb"\u0")
        try:
            return _length(memoryview(start))
        except NotJsonError:
            if reach >= len(view):
                raise
            reach *= 8
