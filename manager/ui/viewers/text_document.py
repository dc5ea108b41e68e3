"""Text of any size, addressed by byte offset and wrapped only around the offsets asked about."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from manager.base.rawjson import character_start
from manager.base.text import printable
from manager.ui.viewers.viewer import utf16_length, wrapped

PIECE = 2048  # a line of more than twice this many bytes is laid out in pieces
KEPT_PIECES = 400

_UNIT = re.compile(r"\x1b\[[0-9;]*m|.", re.DOTALL)  # a colour code takes no room
_PLAIN = re.compile(rb"[\t -~]*")


class Piece:
    """A line, or part of a very long one. It covers `start` to `end`; the next begins at `following`."""

    def __init__(self, data: bytes, start: int, following: int, width: int) -> None:
        self.start, self.end, self.following = start, start + len(data), following
        self._offsets: range | list[int]  # the byte offset of each of Qt's positions
        if _PLAIN.fullmatch(data):
            shown, self._offsets = data.decode(), range(start, self.end + 1)
        else:
            shown, self._offsets = _spell(data, start)
        self.layout = wrapped(shown, width)
        self.line_starts = [
            self.offset(self.layout.lineAt(number).textStart()) if number else start
            for number in range(self.layout.lineCount())
        ]

    def offset(self, position: int) -> int:
        return self._offsets[position]

    def position(self, offset: int) -> int:
        return min(bisect_left(self._offsets, offset), len(self._offsets) - 1)

    def line_number(self, offset: int) -> int:
        return max(bisect_right(self.line_starts, offset) - 1, 0)


def _spell(data: bytes, at: int) -> tuple[str, list[int]]:
    shown: list[str] = []
    offsets: list[int] = []
    for unit in _UNIT.findall(data.decode(errors="surrogateescape")):
        spelled = unit
        if not unit.isprintable():
            spelled = "\ufffd" if "\udc80" <= unit <= "\udcff" else printable(unit)
        shown.append(spelled)
        offsets += [at] * utf16_length(spelled)
        at += len(unit.encode(errors="surrogateescape"))
    return "".join(shown), [*offsets, at]


class TextDocument:
    def __init__(self, data: bytes = b"") -> None:
        self.data: bytes | bytearray = data
        self._width = 0
        self._pieces: dict[tuple[int, int], Piece] = {}

    def extend(self, more: bytes) -> None:
        if isinstance(self.data, bytes):
            self.data = bytearray(self.data)
        self.data += more

    def wrap_to(self, width: int) -> None:
        if width != self._width:
            self._width = width
            self._pieces.clear()

    def piece(self, offset: int) -> Piece:
        start, following = self._bounds(offset)
        if (start, following) not in self._pieces:
            if len(self._pieces) > KEPT_PIECES:
                self._pieces.clear()
            line = bytes(self.data[start:following])
            if line.endswith(b"\n"):
                line = line[:-1].removesuffix(b"\r")
            self._pieces[start, following] = Piece(line, start, following, self._width)
        return self._pieces[start, following]

    def lines(self, offset: int) -> Iterator[tuple[Piece, int]]:
        """Each wrapped line from the one that holds `offset`, as its piece and its number there."""
        piece = self.piece(offset)
        first = piece.line_number(offset)
        while True:
            for number in range(first, len(piece.line_starts)):
                yield piece, number
            if piece.following >= len(self.data):
                return
            piece, first = self.piece(piece.following), 0

    def step(self, offset: int, lines: int) -> int:
        """The start of the wrapped line that many below, or above if negative."""
        piece = self.piece(offset)
        number = piece.line_number(offset) + lines
        while number < 0 and piece.start:
            piece = self.piece(piece.start - 1)
            number += len(piece.line_starts)
        while number >= len(piece.line_starts) and piece.following < len(self.data):
            number -= len(piece.line_starts)
            piece = self.piece(piece.following)
        return piece.line_starts[max(min(number, len(piece.line_starts) - 1), 0)]

    def _bounds(self, offset: int) -> tuple[int, int]:
        """Looks only nearby, and gives the same answer for every offset in a piece."""
        data = self.data
        offset = max(min(offset, len(data) - 1), 0)
        block = offset // PIECE
        cuts = [cut for near in range(block - 2, block + 4) if (cut := self._cut(near * PIECE))]
        low = max((cut for cut in cuts if cut <= offset), default=0)
        high = min((cut for cut in cuts if cut > offset), default=len(data))
        return data.rfind(b"\n", low, offset) + 1 or low, data.find(b"\n", offset, high) + 1 or high

    def _cut(self, at: int) -> int:
        """Where a line is cut near `at`, after a space or comma if one is close; 0 if it is not."""
        data = self.data
        if not PIECE <= at <= len(data) - PIECE or data.find(b"\n", at - PIECE, at + PIECE) >= 0:
            return 0
        pause = max(data.rfind(b" ", at - 80, at), data.rfind(b",", at - 80, at))
        return pause + 1 or character_start(data, at)
