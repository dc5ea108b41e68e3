"""Finds the records that a search matches, in short steps."""

from array import array
from collections.abc import Iterator, Sequence

from manager.traffic.database import BLOCK_BITS
from manager.traffic.records import Extent
from manager.traffic.search import Search
from manager.traffic.session import Session

STEP_RECORDS = 20_000
STEP_BYTES = 16_000_000  # of large texts

Span = tuple[int, int]  # its first and last id

_EXTENT = """SELECT (SELECT min(id) FROM records), (SELECT max(id) FROM records),
    (SELECT count(*) FROM records WHERE id <= dropped_through), dropped_through, clears, marks FROM state"""


def extent(session: Session) -> Extent:
    if not (rows := session.rows(_EXTENT)):
        return Extent()
    first, last, survivors, dropped, clears, marks = rows[0]
    first, last = first or 1, last or 0
    session.database.last_id = max(session.database.last_id, last, dropped)
    count = survivors + max(0, last - dropped)
    return Extent(first, last, count, dropped, 2 * clears + session.is_in_memory, marks)


def scan(
    session: Session, search: Search, after: int = 0, through: int | None = None, backwards: bool = False
) -> Iterator[Sequence[int]]:
    held = extent(session)
    start, end = max(held.first, after + 1), held.last if through is None else min(held.last, through)
    if start > end:
        return
    order = -1 if backwards else 1
    if not search.records:
        survivors = _found(session, search, (start, min(end, held.dropped_through)))
        yield from filter(None, [survivors, range(max(start, held.dropped_through + 1), end + 1)][::order])
        return
    for span in _spans(session, search, start, end)[::order]:
        for part in (_within_bytes(session, span) if search.reads_text else [span])[::order]:
            yield _found(session, search, part)


def _found(session: Session, search: Search, span: Span) -> Sequence[int]:
    if span[0] > span[1]:
        return ()
    found = session.json(
        f"""SELECT json_group_array(id) FROM records NOT INDEXED
            WHERE id BETWEEN :start AND :end AND {search.records or 1}""",
        {**search.values, "start": span[0], "end": span[1]},
    )
    return array("q", sorted(found))


def _spans(session: Session, search: Search, start: int, end: int) -> list[Span]:
    """The stretches in which a match may lie."""
    blocks = session.json(
        f"""SELECT json_group_array(DISTINCT block) FROM blocks
            WHERE block BETWEEN :start >> {BLOCK_BITS} AND :end >> {BLOCK_BITS} AND {search.blocks}""",
        {**search.values, "start": start, "end": end},
    )
    spans: list[Span] = []
    for block in sorted(blocks):
        first, last = max(start, block << BLOCK_BITS), min(end, ((block + 1) << BLOCK_BITS) - 1)
        if spans and spans[-1][1] + 1 == first and last - spans[-1][0] < STEP_RECORDS:
            first = spans.pop()[0]
        spans.append((first, last))
    return spans


def _within_bytes(session: Session, span: Span) -> list[Span]:
    sizes = session.json(
        """SELECT json_group_array(json_array(record, length(data)))
           FROM large_texts WHERE record BETWEEN ? AND ?""",
        span,
    )
    parts, total, (start, end) = [], 0, span
    for record_id, size in sorted(sizes):
        total += size
        if total > STEP_BYTES:
            parts.append((start, record_id))
            start, total = record_id + 1, 0
    return [*parts, (start, end)]
