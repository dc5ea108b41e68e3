"""Makes JSONC text say a new value, keeping every character that need not change."""

import re
from dataclasses import dataclass
from typing import Any

from manager.config.document import Items, Span, Table
from manager.config.editing.values import aligned, former_key, one_line_json
from manager.config.jsonc import skip_gap

_COMMENTS_ON_THE_LINE = re.compile(r"(?:[ \t]*/\*[^\n]*?\*/)*(?:[ \t]*//[^\n]*?(?=\r?\n|\Z))?")
_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"')
_INDENT = re.compile(r"[ \t]*")
_LINE_END = re.compile(r"[ \t]*\r?\n")
_FIRST_INDENT = re.compile(r'\n([ \t]+)"')


@dataclass
class _Part:
    """A member or an item with what surrounds it: lead, body, gap, comma, tail."""

    lead: str
    body: str | None  # None once it is removed
    gap: str = ""
    tail: str = ""


def rewrite(text: str, start: int, end: int, old: object, new: object, newline: str) -> str:
    """`old` is what the parser made of `text[start:end]`."""
    writer = _Writer(text, newline)
    first = skip_gap(text, start, end)
    if old is None:
        comments = text[:end] + (newline if text[start:end].strip() and text[end - 1] != "\n" else "")
        return comments + writer.fresh(new, "") + newline + text[end:]
    inside = first + 1 if text[first] == "{" else first  # a fragment has no braces
    interior, close = writer.interior(inside, end, old, new)
    return text[:inside] + interior + text[close:]


class _Writer:
    def __init__(self, text: str, newline: str) -> None:
        self._text = text
        self._newline = newline
        indented = _FIRST_INDENT.search(text, 0, 65_536)
        self._unit = indented[1] if indented else "  "

    def fresh(self, value: object, indent: str | None) -> str:
        """On one line if `indent` is None."""
        holds_objects = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        if indent is None or not value or not (isinstance(value, dict) or holds_objects):
            return one_line_json(value)
        inner = indent + self._unit
        members: Any = value.items() if isinstance(value, dict) else [(None, item) for item in value]  # type: ignore[attr-defined]
        lines = ",".join(self._newline + inner + self._member(key, item, inner) for key, item in members)
        opener, closer = "[]" if holds_objects else "{}"
        return opener + lines + self._newline + indent + closer

    def interior(self, start: int, limit: int, old: Any, new: Any) -> tuple[str, int]:
        """The new text between a container's brackets, and the offset of its closer."""
        spans = [span for _, span in old.members] if isinstance(old, Table) else old.spans
        parts, rest_start, ends_with_comma = self._split(start, limit, spans)
        close = skip_gap(self._text, rest_start, limit)
        rest = self._text[rest_start:close]
        if not spans:
            lead, indent, rest = self._open_up(start, rest, new)
        elif any("\n" in part.lead or "//" in part.tail for part in parts):
            indent = self._indent_at(spans[-1].start)
            lead = self._newline + indent
        else:
            lead, indent = " ", None
        if isinstance(old, Table):
            self._change_members(parts, old, new)
            added = [key for key in new if former_key(key) not in old]
            parts += [_Part(lead, self._member(key, new[key], indent)) for key in added]
        else:
            parts = self._changed_items(parts, old, new, lead, indent)
        if not spans and parts:
            comments = self._text[rest_start:close].rstrip()
            parts[0].lead = comments + lead if indent is not None else ""
        return _joined(parts, rest, ends_with_comma), close

    def _split(self, at: int, limit: int, spans: list[Span]) -> tuple[list[_Part], int, bool]:
        text, parts, comma = self._text, [], False
        for span in spans:
            after = skip_gap(text, span.end, limit)
            comma = text.startswith(",", after, limit)
            tail = _COMMENTS_ON_THE_LINE.match(text, after + 1 if comma else span.end, limit)
            assert tail
            gap = text[span.end : after] if comma else ""
            parts.append(_Part(text[at : span.start], text[span.start : span.end], gap, tail[0]))
            at = tail.end()
        return parts, at, comma

    def _open_up(self, start: int, rest: str, new: object) -> tuple[str, str | None, str]:
        """For an empty container: what leads each new part, its indent, and what precedes the closer."""
        if isinstance(new, list) and not rest.strip() and not any(isinstance(item, dict) for item in new):
            return " ", None, ""
        outer = self._indent_at(start)
        return self._newline + outer + self._unit, outer + self._unit, self._newline + outer

    def _change_members(self, parts: list[_Part], old: Table, new: dict[str, object]) -> None:
        names = {former_key(key): key for key in new}
        for part, (key, span) in zip(parts, old.members, strict=True):
            if key not in old:
                continue  # the parser was not asked for it
            if key not in names:
                part.body = None
                continue
            name, head = names[key], self._text[span.start : span.value_start]
            if name != key:
                head = one_line_json(name) + _KEY.sub("", head, count=1)
            value = new[name] if span == old.spans[key] else old[key]  # a hidden repeat keeps its text
            part.body = head + self._value(span, old[key], value)

    def _changed_items(
        self, parts: list[_Part], old: Items, new: list[object], lead: str, indent: str | None
    ) -> list[_Part]:
        changed = []
        for was, now in aligned(old, new):
            if was is None:
                assert now is not None
                changed.append(_Part(lead, self.fresh(new[now], indent)))
            else:
                parts[was].body = None if now is None else self._value(old.spans[was], old[was], new[now])
                changed.append(parts[was])
        if parts and changed[0] is not parts[0] and indent is None:
            changed[0].lead, parts[0].lead = parts[0].lead, lead
        return changed

    def _value(self, span: Span, old: object, new: object) -> str:
        text, start = self._text, span.value_start
        if old is new or old == new:
            return text[start : span.end]
        if any(isinstance(old, kind) and isinstance(new, kind) for kind in (dict, list)):
            return text[start] + self.interior(start + 1, span.end, old, new)[0] + text[span.end - 1]
        return self.fresh(new, self._indent_at(span.start))

    def _member(self, key: str | None, value: object, indent: str | None) -> str:
        return ("" if key is None else f"{one_line_json(key)}: ") + self.fresh(value, indent)

    def _indent_at(self, offset: int) -> str:
        indent = _INDENT.match(self._text, self._text.rfind("\n", 0, offset) + 1)
        assert indent
        return indent[0]


def _joined(parts: list[_Part], rest: str, ends_with_comma: bool) -> str:
    """The comments around a removed part stay."""
    last = next((part for part in reversed(parts) if part.body is not None), None)
    pieces: list[str] = []
    left: str | None = None
    for part in parts:
        lead = part.lead if left is None else _closed_up(left, part.lead)
        if part.body is None:
            left = lead + (part.gap + part.tail).lstrip()
        else:
            left = None
            comma = "," if ends_with_comma or part is not last else ""
            pieces += [lead, part.body, part.gap, comma, part.tail]
    if left and left.strip():
        rest = _closed_up(left, rest)
    return "".join([*pieces, rest]) if pieces or rest.strip() else ""


def _closed_up(left: str, following: str) -> str:
    return left.rstrip() + following if _LINE_END.match(following) else left + following.lstrip(" \t")
