"""The ids behind the table's rows. A run without gaps takes no memory, however long it is."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence


def compact(ids: Sequence[int]) -> Sequence[int]:
    """For a batch of ascending ids that is not empty."""
    return range(ids[0], ids[-1] + 1) if ids[-1] - ids[0] + 1 == len(ids) else array("q", ids)


class IdList:
    """Ascending ids: new ones join at the end and old ones leave at the start."""

    def __init__(self) -> None:
        self._batches: list[Sequence[int]] = []
        self._starts: list[int] = []  # how many ids, dropped ones too, came before each batch
        self._added = 0
        self._dropped = 0

    def __len__(self) -> int:
        return self._added - self._dropped

    def __getitem__(self, row: int) -> int:
        position = row + self._dropped
        batch = bisect_right(self._starts, position) - 1
        return self._batches[batch][position - self._starts[batch]]

    def extend(self, ids: Sequence[int]) -> None:
        last = self._batches[-1] if self._batches else None
        if isinstance(last, range) and isinstance(ids, range) and last.stop == ids.start:
            self._batches[-1] = range(last.start, ids.stop)
        else:
            self._batches.append(ids)
            self._starts.append(self._added)
        self._added += len(ids)

    def count_below(self, record_id: int) -> int:
        return bisect_left(range(len(self)), record_id, key=self.__getitem__)

    def drop_first(self, count: int) -> None:
        self._dropped += count
        spent = bisect_right(self._starts, self._dropped) - 1
        del self._batches[:spent], self._starts[:spent]
