"""Pipe chunks in, whole lines of valid UTF-8 out."""

import codecs

from manager.traffic.message import Line


class LineSplitter:
    def __init__(self, limit: int) -> None:
        self.unfinished = bytearray()  # grows in place, so a long line is never copied whole
        self._limit = limit
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._is_skipping = False

    def feed(self, chunk: bytes) -> tuple[list[Line], bool]:
        """The lines that the chunk ends, and whether one passed the limit. Such a line is left out."""
        if not chunk.isascii() or self._decoder.getstate()[0]:
            chunk = self._decoder.decode(chunk).encode()
        lines: list[Line] = [*chunk.replace(b"\r\n", b"\n").split(b"\n")]
        if self._is_skipping:
            del lines[0]
            if not lines:
                return [], False
            self._is_skipping = False
        rest = lines.pop()
        if lines and self.unfinished:
            if chunk.startswith(b"\n") and self.unfinished.endswith(b"\r"):
                del self.unfinished[-1]
            self.unfinished += lines[0]
            lines[0], self.unfinished = self.unfinished, bytearray()
        self.unfinished += rest

        self._is_skipping = len(self.unfinished) > self._limit
        if self._is_skipping:
            self.unfinished = bytearray()
        if lines and len(lines[0]) + len(chunk) > self._limit:
            kept = [line for line in lines if len(line) <= self._limit]
            return kept, self._is_skipping or len(kept) < len(lines)
        return lines, self._is_skipping

    def finish(self) -> list[Line]:
        """The last line, if it had no end."""
        line, self.unfinished = self.unfinished, bytearray()
        line += self._decoder.decode(b"", final=True).encode()
        return [line] if line and not self._is_skipping else []
