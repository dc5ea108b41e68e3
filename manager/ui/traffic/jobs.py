"""What the dock reads on its workers' threads. Yielding None waits for more records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from manager.traffic.reader import Reader
from manager.traffic.records import Query
from manager.traffic.store import TrafficStore
from manager.ui.traffic.cells import Cells, cells_of
from manager.ui.traffic.id_list import compact

READ_AHEAD_ROWS = 24
_COPIED_AT_ONCE = 500


@dataclass(frozen=True)
class Found:
    ids: Sequence[int]


@dataclass(frozen=True)
class CaughtUp:
    """The search has reached the end of the store."""

    first_id: int
    total: int
    fault: str | None
    tail: list[Cells]  # so that a table that follows need not read while it paints


def watch(store: TrafficStore, query: Query, reader: Reader) -> Iterator[Found | CaughtUp | None]:
    after, seen = 0, None
    while True:
        first, last = reader.bounds()
        if seen != (state := (first, last, store.fault)):
            seen = state
            newest: Sequence[int] = ()
            for ids in reader.matches(query, after, last):
                newest = ids or newest
                yield Found(compact(ids) if ids else ())
            after = max(after, last)
            tail = [cells_of(record) for record in reader.records(newest[-READ_AHEAD_ROWS:])]
            yield CaughtUp(first if last else after + 1, last - first + 1, store.fault, tail)
        yield None


def stderr_lines(server_key: str, reader: Reader) -> Iterator[bytes | None]:
    query = Query(server_key=server_key, kinds=frozenset({"stderr"}))
    after = 0
    while True:
        last = reader.bounds()[1]
        if last > after:
            for ids in reader.matches(query, after, last):
                yield b""  # a long search with no hits can still be ended
                for entries in reader.entries(ids):
                    yield "".join(f"{entry.text}\n" for entry in entries).encode()
            after = last
        yield None


def rows_as_text(query: Query, spans: list[tuple[int, int]], reader: Reader) -> Iterator[str]:
    """`spans` holds the first and last id of each stretch of rows. Only the last result has text."""
    lines = []
    for first, last in spans:
        for ids in reader.matches(query, first - 1, last):
            for start in range(0, len(ids), _COPIED_AT_ONCE):
                records = reader.records(ids[start : start + _COPIED_AT_ONCE])
                # Not tabs: a spreadsheet would take a server's text for a formula.
                lines += ["  ".join(filter(None, cells_of(record).texts)) for record in records]
                yield ""
    yield "\n".join(lines)
