"""A raw result as the blocks that both faces show. Whatever its shape, every part is in some block."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import msgspec

from manager.base import rawjson
from manager.base.text import count, one_line, size

MOST_MEMBERS = 16  # an object with more is no ordinary result or block
SMALL_BYTES = 1_000_000  # up to this, parsing a value whole is quick
MOST_COMPARED_BYTES = 20_000_000  # of a result whose text may repeat its structured content
MOST_COMPARED_BLOCKS = 5_000
LONGEST_FACT = 64_000  # bytes of a URI, a type or a name

LISTS = {"tools/call": "content", "resources/read": "contents", "prompts/get": "messages"}

_SAID_BY_STATUS = {("isError", b"true"), ("isError", b"false"), ("resultType", b'"complete"')}
_ABOUT_THE_RESULT = {"_meta", "ttlMs", "cacheScope"}

Members = dict[str, msgspec.Raw]


@dataclass(frozen=True)
class Block:
    value: msgspec.Raw
    title: str
    uri: str = ""
    mime: str = ""
    place: str = ""  # such as `content[2]`
    faults: tuple[str, ...] = ()  # how its shape breaks the protocol
    folded: bool = False
    repeat: bool = False  # another block says all of it


@dataclass(frozen=True)
class Text(Block):
    """Its value is a JSON string, still escaped."""

    title: str = "Text"


@dataclass(frozen=True)
class Binary(Block):
    """An image, a sound or a blob. Its value is a JSON string that should hold base64."""

    kind: str = "blob"  # or the block's own type: "image", "audio"


@dataclass(frozen=True)
class Link(Block):
    """A resource that the server points to. Its value is the whole content block."""

    about: str = ""  # its name and description


@dataclass(frozen=True)
class Structured(Block):
    title: str = "Structured content"


@dataclass(frozen=True)
class Other(Block):
    """Content of another type, or a member that the protocol does not name."""


@dataclass(frozen=True)
class Metadata(Block):
    """About the result or the block before it, and seldom what the person asked for."""

    folded: bool = True


def blocks(result: msgspec.Raw, method: str = "") -> Iterator[Block]:
    """The content, then the other members as sent. Reads no further than it is asked to.

    Without a method, the list of any method is read as such.
    """
    if rawjson.kind(result) != "object":
        yield Other(result, "Result")
        return
    lists = [LISTS[method]] if method in LISTS else LISTS.values()
    held: list[Block] = []
    content_seen = False
    for name, value in rawjson.children(result):
        if name in lists and rawjson.kind(value) == "array":
            content_seen = True
            for number, (_, item) in enumerate(rawjson.children(value)):
                yield from _READERS[name](item, f"{name}[{number}]")
        elif name == "description" and "messages" in lists and rawjson.kind(value) == "string":
            yield Text(value, "Description")
        elif name == "structuredContent":
            held.append(Structured(value))
        elif name in _ABOUT_THE_RESULT:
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
    if isinstance(block, Binary | Link):
        return describe(block)
    view = memoryview(block.value)
    return bytes(view[: rawjson.character_start(view, limit)]).decode(errors="replace")


def caption(block: Block) -> str:
    """One line, such as `Image · image/png · 12 KB`."""
    facts = [block.title, one_line(block.uri), one_line(block.mime, 80)]
    if isinstance(block, Binary):
        padding = bytes(memoryview(block.value)[-3:]).count(b"=")
        facts.append(size(max((len(block.value) - 2) * 3 // 4 - padding, 0)))
    return " · ".join(filter(None, facts))


def describe(block: Block) -> str:
    """The caption, with what a block holds if that is short, or else its size."""
    if isinstance(block, Binary):
        return caption(block)
    if isinstance(block, Link):
        return " · ".join(filter(None, (caption(block), block.about)))
    held = one_line(opening(block)) if len(block.value) <= 160 else size(len(block.value))
    return f"{caption(block)} · {held}"


def without_repeats(result: msgspec.Raw) -> list[Block] | None:
    """A tool's blocks with one copy folded, if its texts only repeat its structured content."""
    if len(result) > MOST_COMPARED_BYTES:
        return None
    try:
        members = members_of(result)
        if "structuredContent" not in members:
            return None
        every = list(islice(blocks(result, "tools/call"), MOST_COMPARED_BLOCKS))
    except rawjson.NotJsonError:
        return None
    texts = [block for block in every if isinstance(block, Text) and block.title == "Text"]
    data = Structured(members["structuredContent"])
    if len(every) == MOST_COMPARED_BLOCKS or not repeats(data, [rawjson.text(one.value) for one in texts]):
        return None
    is_string = rawjson.kind(_unwrapped(data.value)) == "string"  # a tree would show it escaped, on one row
    if len(texts) == 1 and (is_string or not opening(texts[0]).lstrip().startswith(("{", "["))):
        copy = replace(data, title="The same as structured content", folded=True, repeat=True)
        return [copy if isinstance(block, Structured) else block for block in every]
    rest = [block for block in every if type(block) is not Text or block.title != "Text"]
    if len(texts) == 1:
        return [*rest, replace(texts[0], title="The same as text", folded=True, repeat=True)]
    return [
        *rest,
        Metadata(members["content"], f"The same as {count(len(texts), 'text block')}", repeat=True),
    ]


def repeats(structured: Structured, texts: list[str]) -> bool:
    """Whether the texts say all of it. SDKs split a list into blocks."""
    inner = _unwrapped(structured.value)
    candidates = [inner] if inner is structured.value else [structured.value, inner]
    if len(texts) == 1 and any(_says(texts[0], value) for value in candidates):
        return True
    if not texts or rawjson.kind(inner) != "array":
        return False
    items = [item for _, item in islice(rawjson.children(inner), len(texts) + 1)]
    return len(items) == len(texts) and all(map(_says, texts, items))


def _unwrapped(value: msgspec.Raw) -> msgspec.Raw:
    """Structured content has to be an object, so servers wrap any other value in one."""
    members = members_of(value)
    return next(iter(members.values())) if list(members) in (["result"], ["content"]) else value


def _says(text: str, value: msgspec.Raw) -> bool:
    if rawjson.kind(value) == "string":
        return text == rawjson.text(value)
    try:
        said = text.encode()
        if said == bytes(value) or (said := msgspec.json.format(said, indent=-1)) == bytes(value):
            return True
        if said == msgspec.json.format(value, indent=-1):
            return True
        return len(text) + len(value) <= SMALL_BYTES and _meaning(text) == _meaning(bytes(value))
    except (ValueError, RecursionError):
        return False


def _meaning(document: str | bytes) -> object:
    """Equal for documents that differ only in their escapes."""
    return json.loads(document, parse_int=str.encode, parse_float=str.encode, object_pairs_hook=tuple)


def _content(item: msgspec.Raw, place: str) -> Iterator[Block]:
    members = members_of(item)
    kind, mime = _fact(members, "type"), _fact(members, "mimeType")
    if kind == "text" and _is_string(members, "text"):
        yield Text(members["text"], place=place)
        yield from _extras(members, "text", "type", "text")
    elif kind in ("image", "audio") and _is_string(members, "data"):
        faults = _lacking(members, "mimeType")
        yield Binary(members["data"], kind.title(), mime=mime, place=place, faults=faults, kind=kind)
        yield from _extras(members, kind, "type", "data", "mimeType" if mime else "")
    elif kind == "resource_link" and (uri := _fact(members, "uri")):
        about = " · ".join(filter(None, (one_line(_fact(members, name)) for name in ("name", "description"))))
        yield Link(item, "Resource link", uri, mime, place, _lacking(members, "name"), about=about)
    elif kind == "resource" and "resource" in members:
        yield from _resource(members["resource"], place)
        yield from _extras(members, "resource", "type", "resource")
    else:
        yield Other(item, one_line(kind) or "Block", place=place, faults=_content_faults(item, members, kind))


def _content_faults(item: msgspec.Raw, members: Members, kind: str) -> tuple[str, ...]:
    needs = {"text": "text", "image": "data", "audio": "data", "resource_link": "uri", "resource": "resource"}
    if not members:
        return _unreadable(item, "type")
    if kind in needs:
        return _lacking(members, needs[kind])
    return _lacking(members, "type") or (f'"{one_line(kind, 60)}" is not a type of content block.',)


def _resource(item: msgspec.Raw, place: str) -> Iterator[Block]:
    members = members_of(item)
    uri, mime, faults = _fact(members, "uri"), _fact(members, "mimeType"), _lacking(members, "uri")
    body = next((name for name in ("text", "blob") if _is_string(members, name)), None)
    if not body:
        faults = (*faults, 'It has neither a "text" nor a "blob" string.')
        yield Other(item, "Resource", place=place, faults=faults if members else _unreadable(item, "uri"))
        return
    yield (Text if body == "text" else Binary)(members[body], "Resource", uri, mime, place, faults)
    yield from _extras(members, "resource", body, "uri" if uri else "", "mimeType" if mime else "")


def _message(item: msgspec.Raw, place: str) -> Iterator[Block]:
    members = members_of(item)
    if "content" not in members:
        faults = _lacking(members, "content") if members else _unreadable(item, "content")
        yield Other(item, "Message", place=place, faults=faults)
        return
    role = _fact(members, "role")
    speaker = role.title() if role in ("user", "assistant") else ""
    faults = () if speaker else ('"role" must be "user" or "assistant".',)
    first, *rest = _content(members["content"], place)
    speaker = speaker or one_line(role, 60) or "Message"
    title = speaker if first.title == "Text" else f"{speaker} · {first.title}"
    yield replace(first, title=title, faults=faults + first.faults)
    yield from rest
    yield from _extras(members, "message", "content", "role" if role else "")


_READERS = {"content": _content, "contents": _resource, "messages": _message}


def _extras(members: Members, owner: str, *shown: str) -> Iterator[Block]:
    for name, value in members.items():
        if not name or name not in shown:
            yield Metadata(value, f"{one_line(name, 60)} of the {owner}")


def _lacking(members: Members, name: str) -> tuple[str, ...]:
    if name not in members:
        return (f'"{name}" is missing.',)
    return () if _is_string(members, name) else (f'"{name}" must be a string.',)


def _unreadable(item: msgspec.Raw, needed: str) -> tuple[str, ...]:
    if rawjson.kind(item) != "object":
        return ("It must be an object.",)
    names = [name for name, _ in islice(rawjson.children(item), MOST_MEMBERS + 1)]
    if len(set(names)) < len(names):
        return ("It gives a key twice.",)
    return () if names else _lacking({}, needed)


def members_of(value: msgspec.Raw) -> Members:
    """Empty unless it is an object with a few members, each named once."""
    if rawjson.kind(value) != "object":
        return {}
    pairs = list(islice(rawjson.children(value), MOST_MEMBERS + 1))
    members = dict(pairs)
    return members if len(members) == len(pairs) <= MOST_MEMBERS else {}


def _is_string(members: Members, name: str) -> bool:
    return name in members and rawjson.kind(members[name]) == "string"


def _fact(members: Members, name: str) -> str:
    usable = _is_string(members, name) and len(members[name]) <= LONGEST_FACT
    return rawjson.text(members[name]) if usable else ""
