"""Finds the rows that were stored before their secret was known, and clears up after their change."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from sqlite3 import Connection

from manager.base.echoes import Echoes

MOST_ROWS = 250_000
MOST_REBUILT_BYTES = 32_000_000  # other writers wait meanwhile
_ROWS_AT_ONCE = 1000
_SHORT = 4000
_SLICE_BYTES = 1 << 20


def rows_holding(db: Connection, table: str, column: str, echoes: Echoes) -> Iterator[list[int]]:
    """Among the newest rows, some at a time. No transaction is open while it yields."""
    is_short = f"length({column}) <= {_SHORT}"
    step = f"""SELECT min(id), CAST(group_concat(short, char(10)) AS BLOB),
        json_group_array(json_array(id, size)) FILTER (WHERE short IS NULL)
        FROM (SELECT rowid AS id, length({column}) AS size, iif({is_short}, {column}, NULL) AS short
            FROM {table} WHERE rowid < ? ORDER BY rowid DESC LIMIT {_ROWS_AT_ONCE})"""
    each = f"SELECT rowid, CAST({column} AS BLOB) FROM {table} WHERE rowid >= ? AND rowid < ? AND {is_short}"
    end, searched = 2**62, 0
    for _ in range(0, MOST_ROWS, _ROWS_AT_ONCE):
        found = []
        with db:
            db.execute("BEGIN")
            start, together, long_rows = db.execute(step, (end,)).fetchone()
            if together and echoes.are_in(together):
                found += [row for row, data in db.execute(each, (start, end)) if echoes.are_in(data)]
            for row, size in sorted(json.loads(long_rows), reverse=True):
                if _long_row_holds(db, table, column, row, echoes.past(searched), searched):
                    found.append(row)
                searched += size
            searched += len(together or b"")
        if found:
            yield found
        if start is None or not (echoes := echoes.past(searched)):
            return
        end = start


def _long_row_holds(db: Connection, table: str, column: str, row: int, echoes: Echoes, searched: int) -> bool:
    def slices(of_row: int, size: int) -> Iterator[bytes]:
        if db.execute(f"SELECT 1 FROM {table} WHERE rowid = ?", (of_row,)).fetchone():
            with db.blobopen(table, column, of_row, readonly=True) as blob:
                yield from iter(lambda: blob.read(size), b"")

    if not echoes:
        return False
    longest = max(len(spelling) for echo in echoes for spelling in echo.spellings)
    tail = b""
    for piece in chain(slices(row, _SLICE_BYTES), islice(slices(row + 1, longest), 1)):  # it may run on there
        if echoes.are_in(tail := tail[-longest:] + piece):
            return True
        searched += len(piece)
        if not (echoes := echoes.past(searched)):
            break
    return False


def rebuild_if_small(db: Connection) -> None:
    """`secure_delete` misses the copies that SQLite left behind when it moved a row between pages."""
    (size,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    if size <= MOST_REBUILT_BYTES:
        db.execute("VACUUM")
