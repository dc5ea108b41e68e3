"""The words and colours of one row of a JSON tree."""

import json
import re
from collections.abc import Iterator

import msgspec
from PySide6.QtGui import QTextCharFormat, QTextLayout

from manager.base import rawjson
from manager.base.text import count, printable, size
from manager.ui import theme
from manager.ui.viewers.json_tree import Node
from manager.ui.viewers.viewer import character_width, utf16_length, wrapped

SHOWN_BYTES = 240  # of a key or a scalar

_UNICODE_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")

Run = tuple[str, str]  # text, and the name of its colour


def is_cut(node: Node) -> bool:
    """Whether the row cannot show it all."""
    return node.too_deep or (not rawjson.is_container(node.value) and len(node.value) > SHOWN_BYTES)


def runs(node: Node, closing: bool) -> Iterator[Run]:
    opener, closer = "{}" if node.kind == "object" else "[]"
    if node.key is not None and not closing:
        yield _start(node.key), "accent"
        yield ": ", "text"
    if closing:
        yield closer, "text"
    elif node.open:
        yield opener, "text"
        return
    elif node.foldable:
        yield f"{opener} {_summary(node)} {closer}", "dim"
    elif node.inline is not None:
        yield opener, "text"
        for place, item in enumerate(node.inline):
            yield ", " if place else "", "text"
            yield _scalar(item)
        yield closer, "text"
    else:
        yield _scalar(node.value)
    if is_cut(node):
        yield f" Show\xa0all\xa0{size(len(node.value))}", "accent"
    elif not node.is_last:
        yield ",", "text"


def lay_out(row: tuple[Run, ...], width: float) -> QTextLayout:
    formats, at = [], 0
    for text, tone in row:
        span, look = QTextLayout.FormatRange(), QTextCharFormat()
        look.setForeground(theme.color(tone))
        span.start, span.length, span.format = at, utf16_length(text), look
        formats.append(span)
        at += span.length
    return wrapped("".join(text for text, _ in row), width, formats, hang=2 * character_width())


def _summary(node: Node) -> str:
    if node.too_deep:
        return rawjson.TOO_DEEP
    return count(len(node.ends), "key" if node.kind == "object" else "item") if node.indexed else "…"


def _scalar(value: msgspec.Raw) -> Run:
    return _start(value), "string" if rawjson.kind(value) == "string" else "number"


def _start(value: msgspec.Raw) -> str:
    view = memoryview(value)
    end = rawjson.character_start(view, SHOWN_BYTES)
    text = _UNICODE_ESCAPES.sub(_readable, bytes(view[:end]).decode(errors="replace"))
    return printable(text) + ("…" if end < len(view) else "")


def _readable(escapes: re.Match[str]) -> str:
    """Many servers escape all that is not ASCII, which nobody can read."""
    said: str = json.loads(f'"{escapes[0]}"')
    return said if said.isprintable() and not said.isascii() else escapes[0]
