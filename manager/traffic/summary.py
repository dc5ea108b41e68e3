"""What a line says, in a few words."""

import itertools
import json
import re
from typing import Any

import msgspec
from msgspec import Raw

from manager.base.text import count, one_line
from manager.traffic.message import Message
from manager.traffic.records import EVENT, STDERR, STDOUT

LENGTH = 160
_HEAD_BYTES = 4 * LENGTH
_PARSED_BYTES = 4_000_000  # of a longer line only the start is looked at
_LISTS = {
    "tools/list": ("tools", "tool"),
    "prompts/list": ("prompts", "prompt"),
    "resources/list": ("resources", "resource"),
    "resources/templates/list": ("resourceTemplates", "template"),
    "roots/list": ("roots", "root"),
}
_PLUMBING = ("_meta", "resultType", "ttlMs", "cacheScope")
_FIRST_TEXT = re.compile(rb'"text"\s*:\s*("(?:[^"\\]|\\.)*)')
_STRING_START = re.compile(rb'"(?:[^"\\]|\\u[0-9a-fA-F]{4}|\\[^u])*')
_UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)

Members = dict[str, Raw]


class _Outcome(msgspec.Struct, rename="camel"):
    is_error: bool = False


class _Named(msgspec.Struct):
    name: str | None = None


def is_failure(response: Message, method: str) -> bool:
    """A protocol error, or a tool's own."""
    if response.error and response.error != Raw(b"null"):
        return True
    try:
        return method == "tools/call" and msgspec.json.decode(response.result, type=_Outcome).is_error
    except _UNREADABLE:
        return False


def tool_name(request: Message) -> str | None:
    try:
        is_call = request.method == "tools/call"
        return msgspec.json.decode(request.params, type=_Named).name if is_call else None
    except _UNREADABLE:
        return None


def summarize(kind: int, method: str, text: bytes) -> str:
    """`text` is already masked."""
    if kind in (STDERR, STDOUT):
        words = _head(text)
    elif kind == EVENT:
        words = _head(text).removeprefix(method)
    elif len(text) > _PARSED_BYTES:
        first = _FIRST_TEXT.search(text[: 4 * _HEAD_BYTES])
        words = _plain(Raw(first[1])) if first else _head(text)
    else:
        try:
            words = _of_message(method, msgspec.json.decode(text, type=Message))
        except _UNREADABLE:
            words = _head(text)
    return one_line(words, LENGTH)


def _of_message(method: str, message: Message) -> str:
    if message.method:
        return _of_params(method, _members(message.params))
    if is_failure(message, ""):
        return f"error: {_plain(_members(message.error).get('message', message.error))}"
    return _of_result(method, _members(message.result))


def _of_params(method: str, params: Members) -> str:
    match method:
        case "tools/call" | "prompts/get":
            return f"{_plain(params.get('name'))} {_pairs(_members(params.get('arguments')))}"
        case "initialize":
            return _identity(params.get("clientInfo"))
        case "notifications/message":
            level = _plain(params.get("level"))
            return ("" if level in ("", "info") else f"{level}: ") + _plain(params.get("data"))
        case "notifications/progress":
            total = _plain(params.get("total"))
            done = _plain(params.get("progress")) + (f" of {total}" if total else "")
            return f"{done} {_plain(params.get('message'))}"
        case "notifications/cancelled":
            return f"request {_plain(params.get('requestId'))} {_plain(params.get('reason'))}"
    return _plain(params.get("uri") or params.get("message")) or _pairs(params)


def _of_result(method: str, result: Members) -> str:
    if method in _LISTS and _LISTS[method][0] in result:
        key, noun = _LISTS[method]
        more = ", more to come" if _plain(result.get("nextCursor")) else ""
        return count(len(_items(result[key])), noun) + more
    if method in ("initialize", "server/discover"):
        in_meta = _members(result.get("_meta")).get("io.modelcontextprotocol/serverInfo")
        return _identity(result.get("serverInfo") or in_meta) or _pairs(result)
    if _plain(result.get("resultType")) == "input_required":
        return "input required"
    if blocks := _items(result.get("content") or result.get("contents")):
        first = _members(blocks[0])
        words = _plain(first.get("text") or first.get("uri") or first.get("type"))
    else:
        words = _plain(result.get("structuredContent")) or _pairs(result)
    return f"error: {words}" if result.get("isError") == Raw(b"true") else words


def _identity(info: Raw | None) -> str:
    members = _members(info)
    return f"{_plain(members.get('name'))} {_plain(members.get('version'))}".strip()


def _pairs(members: Members) -> str:
    shown = (name for name in members if name not in _PLUMBING)
    return " ".join(f"{name[:LENGTH]}={_json(members[name])}" for name in itertools.islice(shown, 20))


def _members(raw: Raw | None) -> Members:
    return msgspec.json.decode(raw, type=Members) if raw and _starts(raw, b"{") else {}


def _items(raw: Raw | None) -> list[Raw]:
    return msgspec.json.decode(raw, type=list[Raw]) if raw and _starts(raw, b"[") else []


def _starts(raw: Raw, first: bytes) -> bool:
    return memoryview(raw)[:1] == first


def _json(raw: Raw) -> str:
    return f'"{_plain(raw)}"' if _starts(raw, b'"') else _head(raw)


def _plain(raw: Raw | None) -> str:
    """The start of a string without its quotes, or of any other value as JSON. Null is nothing."""
    if raw is None or raw == Raw(b"null"):
        return ""
    if start := _STRING_START.match(memoryview(raw)[: 2 * _HEAD_BYTES]):
        try:
            return str(json.loads(_head(start[0], len(start[0])) + '"', strict=False))
        except ValueError:
            pass
    return _head(raw)


def _head(data: Any, length: int = _HEAD_BYTES) -> str:
    return str(memoryview(data)[:length], errors="ignore")
