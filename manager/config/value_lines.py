"""The line on which one value of an entry stands."""

import json
import re
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path

from manager.config.document import Items, Table
from manager.config.launch_checks import Place
from manager.config.model import ServerDefinition

_SPELLINGS = {
    "env": ("env", "environment", "env_vars"),
    "url": ("httpUrl", "url", "serverUrl"),
    "headers": ("headers", "http_headers", "env_http_headers", "bearer_token_env_var"),
    "args": ("args", "command"),
    "env_file": ("envFile",),
}
_ENTRY_REACH = 100_000  # characters after a key in which its value is sought
_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#).*", re.M)


class ValueLines:
    """Reads a file again only when one of its entries has a fault."""

    def __init__(self) -> None:
        self._files: dict[Path, tuple[str, list[int]]] = {}

    def of(self, server: ServerDefinition, place: Place | None) -> int:
        """With no place, the line of the map that holds the entry."""
        assert server.source.path
        text, breaks = self._read(server.source.path)
        if server.line > len(breaks) + 1:
            return server.line
        start = breaks[server.line - 2] + 1 if server.line > 1 else 0
        if place is None:
            offset = text.rfind(server.map_path[-1], 0, start + 200) if server.map_path else -1
        else:
            offset = _offset(server, place, text, start)
        return bisect_left(breaks, offset) + 1 if offset >= 0 else server.line

    def _read(self, path: Path) -> tuple[str, list[int]]:
        if path not in self._files:
            text = ""
            with suppress(OSError, UnicodeDecodeError):  # it changed meanwhile: the entry's line will do
                data = path.read_bytes() if path.is_file() else b""
                text = data.decode(json.detect_encoding(data))
            self._files[path] = text, [match.start() for match in re.finditer("\n", text)]
        return self._files[path]


def _offset(server: ServerDefinition, place: Place, text: str, start: int) -> int:
    if server.tap and place[0] in ("tap", "command", "args"):
        word = len(server.tap.words) + (int(place[1]) + 1 if place[0] == "args" else 0)
        place, server = ("command",) if place[0] == "tap" else ("args", word - 1), server.as_written()
    field, inner = str(place[0]), place[1] if len(place) > 1 else None
    tables = (server.entry, server.entry.get("transport"), server.entry.get("command"))
    for table in (each for each in tables if isinstance(each, dict)):
        for key in (key for key in _SPELLINGS.get(field, (field,)) if key in table):
            value = table[key]
            if isinstance(value, Table) and inner in value.spans and value.spans[str(inner)].start > start:
                table, key = value, str(inner)
            if (
                key == "args"
                and isinstance(value, Items)
                and isinstance(inner, int)
                and len(value) == len(server.args)
            ):
                return value.spans[inner].start
            span = table.spans.get(key) if isinstance(table, Table) else None
            # Only JSONC knows where each key is.
            exact = span is not None and span.end > span.start
            at = span.start if span and exact else _after(text, start, [key])
            if isinstance(inner, int):
                return _after(text, at, server.args[: inner + 1])
            return at if exact or inner is None else _after(text, at, [inner])
    return -1


def _after(text: str, start: int, words: "list[str] | tuple[str, ...]") -> int:
    """Where the last of `words` stands, when they follow one another from `start` on."""
    piece = _COMMENT_LINE.sub(lambda line: " " * len(line[0]), text[start : start + _ENTRY_REACH])
    found = at = 0
    for word in words:
        spellings = {word, json.dumps(word)[1:-1], json.dumps(word, ensure_ascii=False)[1:-1]}
        pattern = "|".join(map(re.escape, spellings))
        if match := re.compile(rf"(?<![\w-])(?:{pattern})(?![\w-])").search(piece, at):
            found, at = match.span()
    return start + found
