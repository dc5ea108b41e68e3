"""A response's body in, the texts of its messages out. A large one is never copied whole."""

import codecs

from manager.base.limits import MAX_MESSAGE_BYTES
from manager.traffic.lines import LineSplitter
from manager.traffic.message import Line


class JsonBody:
    """One message, which may be laid out on many lines."""

    def __init__(self) -> None:
        self.is_too_long = False
        self._lines = LineSplitter(MAX_MESSAGE_BYTES)

    def feed(self, chunk: bytes) -> list[Line]:
        self.is_too_long |= self._lines.feed(chunk.replace(b"\r", b" ").replace(b"\n", b" "))[1]
        return []

    def finish(self) -> list[Line]:
        text = self._lines.unfinished
        ending = text[-100:]
        del text[len(text) - len(ending) + len(ending.rstrip()) :]
        return self._lines.finish()


class EventStream:
    """Server-sent events. The SDK's reader decodes each one, and takes long over a flood."""

    def __init__(self) -> None:
        self.is_too_long = False
        self.last_id = ""  # of a whole event
        self.retry_milliseconds: int | None = None
        self.endpoint: str | None = None
        self._lines = LineSplitter(MAX_MESSAGE_BYTES + len(b"data: "))
        self._after_return = False
        self._is_first = True
        self._data: bytearray | bytes | None = None
        self._kind: Line = b""
        self._id: Line | None = None

    def feed(self, chunk: bytes) -> list[Line]:
        texts: list[Line] = []
        for line in self._split(chunk):
            if not line:
                if self._data and self._kind in (b"", b"message"):
                    texts.append(self._data)
                elif self._data and self._kind == b"endpoint":
                    self.endpoint = self._data.decode()
                if self._id is not None:
                    self.last_id = self._id.decode()
                self._data, self._kind, self._id = None, b"", None
            elif line.startswith(b"data:"):
                self._add(_value(line, 5))
            elif line.startswith(b"event:"):
                self._kind = line[6:].strip()
            elif line.startswith(b"id:"):
                self._id = _value(line, 3)
            elif line.startswith(b"retry:") and (digits := line[6:].strip()).isdigit():
                self.retry_milliseconds = int(digits[:12])
        return texts

    def finish(self) -> list[Line]:
        """An event that has no end was cut, and does not count."""
        return []

    def _split(self, chunk: bytes) -> list[Line]:
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        lines, is_too_long = self._lines.feed(chunk)
        self.is_too_long |= is_too_long
        if lines and self._is_first:
            self._is_first = False
            if lines[0].startswith(codecs.BOM_UTF8):
                lines[0] = lines[0][len(codecs.BOM_UTF8) :]
        return lines

    def _add(self, value: Line) -> None:
        if not self._data:
            self._data = value
            return
        if isinstance(self._data, bytes):
            self._data = bytearray(self._data)
        self._data += b" " + value  # a record is one line, and to JSON a space is as good
        self.is_too_long |= len(self._data) > MAX_MESSAGE_BYTES


def _value(line: Line, start: int) -> Line:
    start += line.startswith(b" ", start)
    if isinstance(line, bytes):
        return line[start:]
    del line[:start]
    return line
