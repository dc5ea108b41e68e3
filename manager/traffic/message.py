"""The envelope of a JSON-RPC message. Its body stays raw bytes."""

import codecs
import re
from contextlib import suppress

import msgspec
from msgspec import Raw

from manager.base.limits import MAX_NESTING

Line = bytes | bytearray

PARSE_ERROR = -32700


class Message(msgspec.Struct, frozen=True, gc=False):
    id: int | str | None = None
    method: str | None = None
    params: Raw = Raw()
    result: Raw = Raw()
    error: Raw = Raw()
    jsonrpc: str = ""


class _BareAnswer(msgspec.Struct, forbid_unknown_fields=True):  # any other member makes it a log line
    id: int | str
    result: Raw = Raw()
    error: Raw = Raw()
    jsonrpc: Raw = Raw()


class MalformedAnswer(Exception):
    """A line that answers a request but cannot be read. `stand_in` is an error that ends the request."""

    def __init__(self, request_id: int | str, cause: str) -> None:
        error = {"code": PARSE_ERROR, "message": f"The server's answer {cause}."}
        self.stand_in = Message(id=request_id, error=Raw(msgspec.json.encode(error)), jsonrpc="2.0")


_decode = msgspec.json.Decoder(Message).decode
_decode_bare_answer = msgspec.json.Decoder(_BareAnswer).decode
_decode_batch = msgspec.json.Decoder(list[Raw]).decode

# The first two branches step over what only looks like half of a surrogate pair.
_SURROGATES = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)
_VERSION = rb'\s*"jsonrpc"\s*:\s*"2\.0"\s*'
_ID = rb'\s*"id"\s*:\s*(0|[1-9]\d{0,30}|"[\w .:/-]*")\s*'
_BODY = rb'\s*"(?:result|error)"'
_VERSION_AND_ID = b"(?:%b,%b|%b,%b)" % (_VERSION, _ID, _ID, _VERSION)
_ID_FIRST = re.compile(rb"\s*\{%b,%b" % (_VERSION_AND_ID, _BODY))
_BODY_FIRST = re.compile(rb"\s*\{(?:%b,)?%b" % (_VERSION, _BODY))
_ID_LAST = re.compile(rb",%b(?:,%b)?\}\s*$" % (_ID, _VERSION))
_UNVERSIONED = re.compile(rb'\s*\{\s*"(?:id|result|error|jsonrpc)"')
_EDGE_BYTES = 200


def parse_clean(lines: list[Line]) -> list[Message] | None:
    """The quick way, for when every line is one well-formed message."""
    try:
        messages = list(map(_decode, lines))
    except (msgspec.DecodeError, RecursionError):
        return None
    return messages if all(map(_is_json_rpc, messages)) else None


def parse(line: Line) -> list[tuple[Line, Message]]:
    """The line's message or the members of its batch, each with its text. Empty for anything else."""
    try:
        try:
            return _parse(line, line)
        except msgspec.DecodeError:
            return _parse(_mended(line), line)
    except RecursionError:
        cause = f"is nested more than {MAX_NESTING} levels deep"
    except msgspec.DecodeError as error:
        cause = f"is not valid JSON-RPC: {error}"
    if (request_id := _answered_id(line)) is not None:
        raise MalformedAnswer(request_id, cause)
    return []


def refuse_unversioned(line: Line) -> None:
    """Raises MalformedAnswer for a line that would be an answer if it had `"jsonrpc": "2.0"`."""
    if _UNVERSIONED.match(line):
        with suppress(msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            answer = _decode_bare_answer(line)
            if answer.result or answer.error:
                raise MalformedAnswer(answer.id, 'lacks "jsonrpc": "2.0"')


def _parse(data: Line, line: Line) -> list[tuple[Line, Message]]:
    found: list[tuple[Line, Message]]
    if data[:_EDGE_BYTES].lstrip().startswith(b"["):
        found = [(text, _decode(text)) for text in map(bytes, _decode_batch(data))]
    else:
        found = [(line, _decode(data))]
    return found if all(_is_json_rpc(message) for _, message in found) else []


def _is_json_rpc(message: Message) -> bool:
    return message.jsonrpc == "2.0" and bool(message.method or message.result or message.error)


def _mended(line: Line) -> bytes:
    """JavaScript writes half of a surrogate pair where it cut a string, and .NET may write a BOM."""
    text = bytes(line).removeprefix(codecs.BOM_UTF8)
    if b"\\ud" not in text and b"\\uD" not in text:
        return text
    return _SURROGATES.sub(lambda match: rb"\ufffd" if match[1] else match[0], text)


def _answered_id(line: Line) -> int | str | None:
    head, tail = line[:_EDGE_BYTES], line[-_EDGE_BYTES:]
    match = _ID_FIRST.match(head) or (_BODY_FIRST.match(head) and _ID_LAST.search(tail))
    if not match or not tail.rstrip().endswith(b"}"):
        return None
    request_id: int | str = msgspec.json.decode(next(filter(None, match.groups())))
    return request_id
