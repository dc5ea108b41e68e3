"""Puts a mask over spans of a batch of lines, so that a line of JSON stays JSON."""

import re
from collections.abc import Iterable, Iterator

MASK = "••••••"
SLICE = 64 * 1024  # the most that one C call reads, so that other threads get their turn

_MASK = MASK.encode()
_SCALAR_BYTES = b"+-.0123456789Eaeflnrstu"
_OUTSIDE_STRINGS = _SCALAR_BYTES + b"[]{}:, \t\r"
_WHOLE_ESCAPES = rb"(?:[^\\]++|\\u....|\\[^u])*+"
_TOKEN = rb'"((?:[^"\\]++|\\.)*+)("?)|[-+.\w]+'


def splice(data: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """No span may hold a newline."""
    pieces: list[bytes] = []
    done = 0
    line = None
    for start, end in _merged(spans):
        start, mask = max(start, done), _MASK
        if start >= end:
            continue
        if _may_break_json(data, start, end):
            if line is None or start >= line.end:
                line = _Line(data, start)
            if line.is_json:
                start, end, mask = line.cover(start, end, done)
        while start - done > SLICE:
            pieces.append(data[done : done + SLICE])
            done += SLICE
        pieces += (data[done:start], mask)
        done = end
    pieces += (data[at : at + SLICE] for at in range(done, len(data), SLICE))
    # A join lets go of the GIL while it copies, but not while it counts the pieces.
    return b"".join([b"".join(pieces[at : at + 50_000]) for at in range(0, len(pieces), 50_000)])


def _merged(spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The spans come in order of their starts."""
    first = last = 0
    for start, end in spans:
        if start > last:
            yield first, last
            first = start
        last = max(last, end)
    yield first, last


def _may_break_json(data: bytes, start: int, end: int) -> bool:
    text = data[start:end]
    return b'"' in text or not text.strip(_OUTSIDE_STRINGS) or b"\\" in data[max(start - 5, 0) : end]


class _Line:
    """The line around a position, read forwards to tell its strings from its structure."""

    def __init__(self, data: bytes, position: int) -> None:
        self._data = data
        self._at = data.rfind(b"\n", 0, position) + 1
        self._in_string = False
        newline = data.find(b"\n", position)
        self.end = newline if newline >= 0 else len(data)
        self.is_json = self._is_json()

    def cover(self, start: int, end: int, floor: int) -> tuple[int, int, bytes]:
        """Widens a span to whole escapes and numbers, and masks all in it that is not structure."""
        data = self._data
        self._advance(start)
        start, opened = self._at, self._in_string
        while not opened and start > floor and _in_scalar(data, start):
            start -= 1
        self._advance(end)
        if self._at < end:
            self._advance(min(self._at + (6 if data.startswith(b"\\u", self._at) else 2), self.end))
        end = max(end, self._at)
        while not self._in_string and end < self.end and _in_scalar(data, end):
            end += 1
        masked = re.sub(_TOKEN, _masked_token, b'"' * opened + data[start:end])
        return start, end, masked[opened:]

    def _advance(self, target: int) -> None:
        """Stops short of the target if that lies inside an escape."""
        pattern = re.compile(_WHOLE_ESCAPES)
        while self._at < target:
            match = pattern.match(self._data, self._at, min(target, self._at + SLICE))
            if not match or not (text := match[0]):
                return
            self._in_string ^= text.replace(b"\\\\", b"").replace(b'\\"', b"").count(b'"') % 2 == 1
            self._at = match.end()

    def _is_json(self) -> bool:
        if self.end - self._at > 32 * SLICE:  # too long to check in one call
            return re.match(rb'\s*(?:\[\s*)*[{"\d]', self._data[self._at : self._at + 1000]) is not None
        import msgspec

        try:
            msgspec.json.decode(self._data[self._at : self.end], type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError):
            return False
        return True


def _in_scalar(data: bytes, position: int) -> bool:
    return data[position - 1] in _SCALAR_BYTES and data[position] in _SCALAR_BYTES


def _masked_token(token: re.Match[bytes]) -> bytes:
    if token[1] is None:
        return b'"' + _MASK + b'"'
    return b'"' + (_MASK if token[1] else b"") + token[2]
