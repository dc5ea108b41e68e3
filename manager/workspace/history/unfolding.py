"""A document as the lines that a comparison works on. No one step holds the GIL for long."""

import re
from collections.abc import Iterator

import msgspec

from manager.base import rawjson
from manager.base.limits import MAX_NESTING

LINE_CHARACTERS = 500  # a longer line is folded
SMALL_BYTES = 100_000  # laid out in one call
JSON_INSIDE = "JSON in text: "

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_STRING_LINE = re.compile(rf"( *+)((?:{_STRING}: )?+)({_STRING})")
_WORTH_UNFOLDING = re.compile(r'"\s*+[{[]|\\n')


def lines_of(data: bytes) -> Iterator[str]:
    """JSON is indented, less its commas, and the JSON or lines inside its strings are unfolded."""
    try:
        lines = _value(rawjson.checked(data), "", "")
    except rawjson.NotJsonError:
        lines = _text(data, "")
    for line in lines:
        if len(line) <= 2 * LINE_CHARACTERS:
            yield line
        else:
            yield from _folded(line, "")


def _value(value: msgspec.Raw, margin: str, key: str) -> Iterator[str]:
    kind = rawjson.kind(value)
    if len(margin) > 2 * MAX_NESTING:
        yield from _text(bytes(value), margin + key)
    elif kind == "string":
        yield from _string(value, margin, key)
    elif len(value) <= SMALL_BYTES or not rawjson.is_container(value):
        for line in (key + rawjson.indented(value).decode(errors="backslashreplace")).split("\n"):
            line = line.removesuffix(",")
            worth = len(line) > LINE_CHARACTERS or _WORTH_UNFOLDING.search(line)
            if worth and (match := _STRING_LINE.fullmatch(line)):
                yield from _string(msgspec.Raw(match[3].encode()), margin + match[1], match[2])
            else:
                yield margin + line
    else:
        opening, closing = "{}" if kind == "object" else "[]"
        yield margin + key + opening
        after = 1
        for end in rawjson.child_ends(value):
            name, child = rawjson.child(value, after, end)
            yield from _value(child, margin + "  ", "" if name is None else f"{_decoded(name)}: ")
            after = end
        yield margin + closing


def _string(value: msgspec.Raw, margin: str, key: str) -> Iterator[str]:
    said = b"".join(list(rawjson.text_slices(value)))
    if said[:1000].lstrip()[:1] in (b"{", b"["):
        try:
            inner = rawjson.checked(said)
        except rawjson.NotJsonError:
            pass
        else:
            yield from _value(inner, margin, key + JSON_INSIDE)
            return
    if len(said) > LINE_CHARACTERS or b"\n" in said:
        yield f"{margin}{key}text:"
        yield from _text(said, margin + "  │ ")
    else:
        yield margin + key + _decoded(value)


def _text(data: bytes, margin: str) -> Iterator[str]:
    at = 0
    while at <= len(data):
        reach = rawjson.character_start(data, at + SMALL_BYTES)
        newline = data.find(b"\n", at, reach)
        end = reach if newline < 0 else newline
        lead = margin if at == 0 or data[at - 1] == ord("\n") else margin + "↪ "
        yield from _folded(data[at:end].decode(errors="backslashreplace"), lead)
        at = end if newline < 0 and end < len(data) else end + 1


def _folded(line: str, margin: str) -> Iterator[str]:
    yield margin + line[:LINE_CHARACTERS]
    for at in range(LINE_CHARACTERS, len(line), LINE_CHARACTERS):
        yield f"{margin.removesuffix('↪ ')}↪ {line[at : at + LINE_CHARACTERS]}"


def _decoded(value: msgspec.Raw) -> str:
    return bytes(value).decode(errors="backslashreplace")
