"""The ids behind the table's rows. A run without gaps takes no memory, however long it is."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence


def compact(ids: Sequence[int]) -> Sequence[int]:
    """For a batch of ascending ids that is not empty."""
    return range(ids[0], ids[-1] + 1) if ids[-1] - ids[0] + 1 == len(ids) else array("q", ids)


class IdList:
    """Ascending ids. A search adds older ones at the start, and new traffic joins at the end."""

    def __init__(self) -> None:
        self._batches: list[Sequence[int]] = []
        self._starts: list[int] = []  # each batch's position; only their differences count
        self._first = self._end = 0

    def __len__(self) -> int:
        return self._end - self._first

    def __getitem__(self, row: int) -> int:
        position = row + self._first
        batch = bisect_right(self._starts, position) - 1
        return self._batches[batch][position - self._starts[batch]]

    def extend(self, ids: Sequence[int]) -> None:
        last = self._batches[-1] if self._batches else None
        if isinstance(last, range) and isinstance(ids, range) and last.stop == ids.start:
            self._batches[-1] = range(last.start, ids.stop)
        else:
            self._batches.append(ids)
            self._starts.append(self._end)
        self._end += len(ids)

    def prepend(self, ids: Sequence[int]) -> None:
        self._first -= len(ids)
        self._batches.insert(0, ids)
        self._starts.insert(0, self._first)

    def count_below(self, record_id: int) -> int:
        return bisect_left(range(len(self)), record_id, key=self.__getitem__)

    def row_of(self, record_id: int) -> int | None:
        row = self.count_below(record_id)
        return row if row < len(self) and self[row] == record_id else None

    def batches(self, rows: range) -> Iterator[Sequence[int]]:
        start, stop = rows.start + self._first, rows.stop + self._first
        for number in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, stop)):
            offset = self._starts[number]
            yield self._batches[number][max(0, start - offset) : stop - offset]

    def keep_first(self, count: int) -> None:
        self._end = self._first + count
        kept = bisect_left(self._starts, self._end)
        del self._batches[kept:], self._starts[kept:]
        if kept:
            self._batches[-1] = self._batches[-1][: self._end - self._starts[-1]]

    def drop_first(self, count: int) -> None:
        self._first += count
        spent = len(self._starts) if not self else bisect_right(self._starts, self._first) - 1
        del self._batches[:spent], self._starts[:spent]
        if self._batches:
            self._batches[0] = self._batches[0][self._first - self._starts[0] :]
            self._starts[0] = self._first
