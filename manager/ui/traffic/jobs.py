"""What the dock reads on its workers' threads. Yielding None waits for more records."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from manager.traffic.records import Extent, Query
from manager.traffic.store import TrafficStore
from manager.ui.traffic.cells import Cells, cells_of
from manager.ui.traffic.id_list import compact

if TYPE_CHECKING:
    from manager.traffic.reader import Reader

READ_AHEAD_ROWS = 24
AGEING_SECONDS = 5.0  # between two searches for a filter with since:
_COPIED_AT_ONCE = 500
_PENDING = Query(text="is:pending")

Batches = list[Sequence[int]]


class Older(NamedTuple):
    """These take the place of the rows up to an id, if there are any."""

    batches: Batches
    through: int = 0


class Newer(NamedTuple):
    """These take the place of the rows after an id, if there are any."""

    batches: Batches
    after: int


class CaughtUp(NamedTuple):
    """The search has reached the end of the store."""

    held: Extent
    fault: str | None
    tail: list[Cells]  # so that a table that follows need not read while it paints


class Anew:
    """The lines so far were cleared or changed."""


News = Older | Newer | CaughtUp
_STEP = Older([])  # no news, but a long search can be ended here


def watch(store: TrafficStore, query: Query, reader: Reader) -> Iterator[News | None]:
    """What is there, newest first, and from then on each change."""
    on_marks, on_answers, on_age = _depends_on(query)
    searched = time.monotonic()
    seen, fault = reader.extent(), store.fault
    pending = _pending(reader) if on_answers else set()
    for ids in reader.matches(query, 0, seen.last, backwards=True):
        yield Older([compact(ids)]) if ids else _STEP
    yield CaughtUp(seen, fault, [])
    while True:
        yield None
        held = reader.extent()
        has_aged = on_age and time.monotonic() - searched > AGEING_SECONDS
        if (held, store.fault) == (seen, fault) and not has_aged:
            continue
        after, fault = seen.last, store.fault
        if on_answers:
            before, pending = pending, _pending(reader)
            after = min([after, *(request - 1 for request in before - pending)])
        if has_aged or held.generation != seen.generation or (on_marks and held.marks != seen.marks):
            after = 0
        elif (through := held.dropped_through) != seen.dropped_through:
            yield Older([compact(ids) for ids in reader.matches(query, 0, through) if ids], through)
            after = max(after, through)
        batches = []
        for ids in reader.matches(query, after, held.last):
            batches += [compact(ids)] if ids else []
            yield _STEP
        if not after:
            searched = time.monotonic()
        yield Newer(batches, after)
        newest = batches[-1][-READ_AHEAD_ROWS:] if batches else ()
        yield CaughtUp(seen := held, fault, [cells_of(record) for record in reader.records(newest)])


def _depends_on(query: Query) -> tuple[bool, bool, bool]:
    """Whether an old record may come to match, or cease to: by pins and problems, by answers, by age."""
    from manager.traffic.filter import Compare, Is, parse, walk

    nodes = list(walk(parse(query.text))) if query.text else []
    compared = {node.name for node in nodes if isinstance(node, Compare)}
    on_marks = Is("pinned") in nodes or Is("problem") in nodes
    return (
        on_marks,
        "ms" in compared or Is("pending") in nodes or Is("cancelled") in nodes,
        "since" in compared,
    )


def _pending(reader: Reader) -> set[int]:
    return {request for ids in reader.matches(_PENDING) for request in ids}


def run_start(query: Query, server_key: str | None, anchor: int, way: int, reader: Reader) -> Iterator[int]:
    """Ends with the first row of the nearest run before or after the anchor, or with 0."""
    from manager.traffic.filter import with_term

    for run in reader.runs(server_key)[::way]:
        if (run.first_id - anchor) * way > 0:
            within = replace(query, text=with_term(query.text, "run", str(run.id)))
            first = next((ids[0] for ids in reader.matches(within, run.first_id - 1, run.last_id) if ids), 0)
            if first and (first - anchor) * way > 0:
                yield first
                return
    yield 0


def stderr_lines(server_key: str, reader: Reader) -> Iterator[bytes | Anew | None]:
    query = Query(server_key=server_key, kinds=frozenset({"stderr"}))
    after, generation = 0, reader.extent().generation
    while True:
        held = reader.extent()
        if held.generation != generation:
            after, generation = 0, held.generation
            yield Anew()
        if (last := held.last) > after:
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
