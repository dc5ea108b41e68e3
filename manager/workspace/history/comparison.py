"""Two documents, line beside line, in bounded time."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest

from manager.base.rawjson import NotJsonError
from manager.base.text import count
from manager.workspace.history.unfolding import lines_of

MOST_LINES = 1_000_000  # of each side
STEP_SECONDS = 4  # for reading each side, and for aligning them
SMALL_GAP = 40_000  # lines times lines, for difflib, whose time grows at least that fast

Gap = tuple[range, range]


@dataclass
class Comparison:
    """Row by row. None stands opposite a line that only the other side has."""

    left: list[str | None] = field(default_factory=list)
    right: list[str | None] = field(default_factory=list)
    differences: list[int] = field(default_factory=list)  # the first row of each
    widest: int = 0
    identical: bool = False
    cut: bool = False
    rough: bool = False

    @property
    def summary(self) -> str:
        if self.identical:
            return "Identical"
        if self.cut:
            found = count(len(self.differences), "difference")
            return f"{found} in the first {count(len(self.left), 'line')}; the rest is too long to compare"
        if not self.differences:
            return "Same content, written with different spacing or escapes"
        return count(len(self.differences), "difference") + (", aligned roughly" if self.rough else "")


def compare(left: bytes, right: bytes) -> Comparison:
    """Blocks: call it on a thread."""
    result = Comparison(identical=left == right)
    ours = _read(left, result)
    theirs = ours if result.identical else _read(right, result)
    differing = False
    for gap in _aligned(ours, theirs, result):
        for a, b in zip_longest(*gap):
            one, other = None if a is None else ours[a], None if b is None else theirs[b]
            if one != other and not differing:
                result.differences.append(len(result.left))
            differing = one != other
            result.left.append(one)
            result.right.append(other)
    if result.cut and differing:
        _drop_overhang(result)
    return result


def _drop_overhang(result: Comparison) -> None:
    """Lines opposite those that were never read are no difference."""
    while result.left and None in (result.left[-1], result.right[-1]):
        result.left.pop()
        result.right.pop()
    if result.differences[-1] >= len(result.left):
        result.differences.pop()


def _read(data: bytes, result: Comparison) -> list[str]:
    lines: list[str] = []
    deadline = time.monotonic() + STEP_SECONDS
    try:
        for line in lines_of(data):
            if len(lines) == MOST_LINES or time.monotonic() > deadline:
                result.cut = True
                break
            lines.append(line)
            result.widest = max(result.widest, len(line))
    except (NotJsonError, RecursionError):
        result.cut = True
    return lines


def _aligned(a: list[str], b: list[str], result: Comparison) -> Iterator[Gap]:
    """Stretches of both sides, in order, whose lines stand beside each other."""
    deadline = time.monotonic() + STEP_SECONDS
    pending = [(range(len(a)), range(len(b)), False)]
    while pending:
        x, y, settled = pending.pop()
        if settled or not (x and y):
            yield x, y
            continue
        head = _alike(a, b, x, y)
        yield x[:head], y[:head]
        x, y = x[head:], y[head:]
        if tail := _alike(a, b, x[::-1], y[::-1]):
            pending.append((x[-tail:], y[-tail:], True))
            x, y = x[:-tail], y[:-tail]
        if len(x) * len(y) <= 1:
            yield x, y
        elif time.monotonic() > deadline:
            result.rough = True
            yield x, y
        elif len(x) * len(y) <= SMALL_GAP:
            matcher = SequenceMatcher(None, a[x.start : x.stop], b[y.start : y.stop], autojunk=False)
            yield from ((x[i:j], y[k:m]) for _, i, j, k, m in matcher.get_opcodes())
        elif anchors := _anchors(a, b, x, y):
            x_end, y_end = x.stop, y.stop
            for i, j in anchors:
                pending.append((range(i, x_end), range(j, y_end), False))
                x_end, y_end = i, j
            pending.append((range(x.start, x_end), range(y.start, y_end), False))
        else:
            result.rough = result.rough or not {a[i] for i in x}.isdisjoint(b[j] for j in y)
            yield x, y


def _alike(a: list[str], b: list[str], x: range, y: range) -> int:
    pairs = enumerate(zip(x, y, strict=False))
    return next((number for number, (i, j) in pairs if a[i] != b[j]), min(len(x), len(y)))


def _anchors(a: list[str], b: list[str], x: range, y: range) -> list[tuple[int, int]]:
    """The longest series, last first, of lines that each side has once and in the same order."""
    here, there = _single(a, x), _single(b, y)
    ends: list[int] = []
    places: dict[int, tuple[int, int]] = {}  # line of b -> its line of a, and the line of b before it
    for line, i in here.items():
        if i >= 0 and (j := there.get(line, -1)) >= 0:
            length = bisect_left(ends, j)
            places[j] = (i, ends[length - 1] if length else -1)
            ends[length : length + 1] = [j]
    series, j = [], ends[-1] if ends else -1
    while j >= 0:
        i, before = places[j]
        series.append((i, j))
        j = before
    return series


def _single(lines: list[str], among: range) -> dict[str, int]:
    """Where each line is, or -1 if it repeats."""
    places: dict[str, int] = {}
    for index in among:
        places[lines[index]] = -1 if lines[index] in places else index
    return places
