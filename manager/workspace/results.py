"""A raw result as the blocks that both faces show. Whatever its shape, every part is in some block."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec

from manager.base import rawjson
from manager.base.text import one_line, size

MOST_MEMBERS = 16  # an object with more is no ordinary result or block
SMALL_BYTES = 1_000_000  # up to this, parsing a value whole is quick

_SAID_BY_STATUS = {("isError", b"true"), ("isError", b"false"), ("resultType", b'"complete"')}


@dataclass(frozen=True)
class Text:
    value: msgspec.Raw  # a JSON string, still escaped
    title: str = "Text"


@dataclass(frozen=True)
class Structured:
    value: msgspec.Raw
    title: str = "Structured content"


@dataclass(frozen=True)
class Other:
    """Content of another type, or a member that the protocol does not name."""

    value: msgspec.Raw
    title: str


@dataclass(frozen=True)
class Metadata:
    """About the result or the block before it, and seldom what the person asked for."""

    value: msgspec.Raw
    title: str


Block = Text | Structured | Other | Metadata


def blocks(result: msgspec.Raw) -> Iterator[Block]:
    """The content, then the other members as sent. Reads no further than it is asked to."""
    if rawjson.kind(result) != "object":
        yield Other(result, "Result")
        return
    held: list[Block] = []
    content_seen = False
    for name, value in rawjson.children(result):
        if name == "content" and rawjson.kind(value) == "array":
            content_seen = True
            for _, item in rawjson.children(value):
                yield from _content(item)
        elif name == "structuredContent":
            held.append(Structured(value))
        elif name == "_meta":
            held.append(Metadata(value, name))
        elif len(value) > 20 or (name, bytes(value)) not in _SAID_BY_STATUS:
            held.append(Other(value, one_line(name, 60) or '""'))
        if content_seen or len(held) > MOST_MEMBERS:
            yield from held
            held.clear()
    yield from held


def opening(block: Block, limit: int = 500) -> str:
    """About the first `limit` bytes of what a block says, at a cost that does not grow with its size."""
    if isinstance(block, Text):
        return next(rawjson.text_slices(block.value, limit), b"").decode(errors="replace")
    view = memoryview(block.value)
    return bytes(view[: rawjson.character_start(view, limit)]).decode(errors="replace")


def describe(block: Block) -> str:
    """One line, such as `image · image/png · 12 KB`."""
    members = _members(block.value)
    if "resource" in members:
        members = _members(members["resource"])
    facts = [opening(Text(members[name]), 200) for name in ("uri", "mimeType") if _is_string(members, name)]
    if not facts and len(block.value) <= 160:
        return one_line(f"{block.title} · {opening(block)}", 240)
    return " · ".join([block.title, *map(one_line, facts), size(len(block.value))])


def repeats(structured: Structured, texts: list[str]) -> bool:
    """Whether the texts say all of it. SDKs wrap a plain value as `result`, and split a list into blocks."""
    candidates = [structured.value]
    members = _members(structured.value)
    if list(members) == ["result"]:
        candidates.append(members["result"])
    if len(texts) == 1 and any(_says(texts[0], value) for value in candidates):
        return True
    if not texts or rawjson.kind(candidates[-1]) != "array":
        return False
    items = [item for _, item in islice(rawjson.children(candidates[-1]), len(texts) + 1)]
    return len(items) == len(texts) and all(map(_says, texts, items))


def _says(text: str, value: msgspec.Raw) -> bool:
    if rawjson.kind(value) == "string":
        return text == rawjson.text(value)
    try:
        if msgspec.json.format(text.encode(), indent=-1) == msgspec.json.format(value, indent=-1):
            return True
        return len(text) + len(value) <= SMALL_BYTES and _meaning(text) == _meaning(bytes(value))
    except (ValueError, RecursionError):
        return False


def _meaning(document: str | bytes) -> object:
    """Equal for documents that differ only in their escapes."""
    return json.loads(document, parse_int=str.encode, parse_float=str.encode, object_pairs_hook=tuple)


def _content(item: msgspec.Raw) -> Iterator[Block]:
    members = _members(item)
    kind = opening(Text(members["type"]), 60) if _is_string(members, "type") else ""
    if kind != "text" or not _is_string(members, "text"):
        yield Other(item, one_line(kind) or "Block")
        return
    yield Text(members["text"])
    for name, value in members.items():
        if name not in ("type", "text"):
            yield Metadata(value, f"{one_line(name, 60)} of the text")


def _members(value: msgspec.Raw) -> dict[str, msgspec.Raw]:
    """Empty unless it is an object with a few members, each named once."""
    if rawjson.kind(value) != "object":
        return {}
    pairs = list(islice(rawjson.children(value), MOST_MEMBERS + 1))
    members = dict(pairs)
    return members if len(members) == len(pairs) <= MOST_MEMBERS else {}


def _is_string(members: dict[str, msgspec.Raw], name: str) -> bool:
    return name in members and rawjson.kind(members[name]) == "string"
