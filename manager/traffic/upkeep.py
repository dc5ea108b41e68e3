"""Changes to what is stored: dropping the oldest, clearing, pins and problems."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

import msgspec

from manager.base.errors import DeckError
from manager.traffic.database import BLOCK_BITS, FAILURES, Database, is_busy
from manager.traffic.liveness import is_alive

WAIT_SECONDS = 5.0
_BUSY_SECONDS = 0.004
_ROWS_PER_DROP = 5000
_BYTES_PER_DROP = 32_000_000
_PAGES_PER_SHRINK = 1000

_PINNED = "IN (SELECT record FROM pins)"
_HOLDS_PIN = "EXISTS (SELECT 1 FROM pins WHERE record BETWEEN first AND last)"
# Each table of records: its column that grows with their ids, and which of its rows the pins keep.
_TABLES = {
    "records": ("id", f"id {_PINNED}"),
    "exchanges": ("record", f"record {_PINNED}"),
    "large_texts": ("record", f"record {_PINNED}"),
    "problems": ("record", f"record {_PINNED}"),
    "progress": ("last", _HOLDS_PIN),
    "extras": ("last", _HOLDS_PIN),
}
_RUN_HAS_PIN = "id IN (SELECT run FROM pins CROSS JOIN records ON records.id = record)"
_BLOCK_HAS_PIN = f"block IN (SELECT record >> {BLOCK_BITS} FROM pins)"
_SIZES = """SELECT (page_count - freelist_count) * page_size, page_count * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_ENDS = """SELECT dropped_through + 1, (SELECT coalesce(max(id), 0) FROM records),
    (SELECT min(record) FROM large_texts WHERE record > dropped_through) FROM state"""

Step = Callable[[sqlite3.Connection], object]


def drop_oldest(connection: sqlite3.Connection, max_bytes: int) -> bool:
    """False if there is more to do. New records take the freed pages. The newest record always stays."""
    used, whole = connection.execute(_SIZES).fetchone()
    goal = max(max_bytes, used - _BYTES_PER_DROP)
    while used > max_bytes:
        first, last, first_large = connection.execute(_ENDS).fetchone()
        if first >= last:
            break
        if used <= goal:
            return False
        _drop(connection, min(first + min(_ROWS_PER_DROP, (last - first) // 20), first_large or last))
        used = connection.execute(_SIZES).fetchone()[0]
    if whole <= max(used, max_bytes) * 1.25:
        return True
    connection.execute(f"PRAGMA incremental_vacuum({_PAGES_PER_SHRINK})").fetchall()
    return bool(connection.execute(_SIZES).fetchone()[1] == whole)


def _drop(connection: sqlite3.Connection, through: int) -> None:
    for table, (column, kept) in _TABLES.items():
        connection.execute(f"DELETE FROM {table} WHERE {column} <= ? AND NOT {kept}", (through,))
    block = (through + 1) >> BLOCK_BITS
    connection.execute(f"DELETE FROM blocks WHERE block < ? AND NOT {_BLOCK_HAS_PIN}", (block,))
    _drop_runs(connection, through)
    connection.execute("UPDATE state SET dropped_through = ?", (through,))


def _drop_runs(connection: sqlite3.Connection, through: int) -> None:
    empty = f"SELECT id, ended, pid, born FROM runs WHERE last_record <= ? AND NOT {_RUN_HAS_PIN}"
    rows = connection.execute(empty, (through,)).fetchall()
    over = [(run,) for run, ended, pid, born in rows if ended or not is_alive(pid, born)]
    connection.executemany("DELETE FROM runs WHERE id = ?", over)


def clear(database: Database) -> None:
    for in_memory in database.places:
        # Freed pages and the log still hold the bytes until the file is rebuilt and the log is cut.
        steps = (_in_transaction(_keep_only_pins), lambda connection: connection.execute("VACUUM"), cut_log)
        perform(database, in_memory, steps)


def _keep_only_pins(connection: sqlite3.Connection) -> None:
    last = (
        connection.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'records'").fetchone()[0] or 0
    )
    kept_rows = {table: kept for table, (_, kept) in _TABLES.items()}
    kept_rows["blocks"] = f"""(block, run, method, tool) IN (
        SELECT id >> {BLOCK_BITS}, run, method, coalesce(tool, '')
        FROM pins CROSS JOIN records ON id = pins.record LEFT JOIN exchanges ON exchanges.record = id)"""
    for table, kept in kept_rows.items():
        # Emptying a table whole is many times quicker than deleting most of its rows.
        connection.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table} WHERE {kept}")
        connection.execute(f"DELETE FROM {table}")
        connection.execute(f"INSERT INTO {table} SELECT * FROM kept")
        connection.execute("DROP TABLE kept")
    _drop_runs(connection, last)
    connection.execute("UPDATE state SET dropped_through = ?, clears = clears + 1", (last,))


class _LogInUse(sqlite3.OperationalError):
    sqlite_errorcode = sqlite3.SQLITE_BUSY


def cut_log(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA busy_timeout = 200")  # it holds writers off while it waits for readers
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise _LogInUse


def pin(database: Database, ids: Iterable[int], pinned: bool) -> None:
    wanted = "IN (SELECT value FROM json_each(?))"
    add = f"INSERT OR IGNORE INTO pins SELECT id FROM records WHERE id {wanted}"
    _mark(database, add if pinned else f"DELETE FROM pins WHERE record {wanted}", list(ids))


def add_problems(database: Database, rows: Iterable[tuple[int, str, str, str]]) -> None:
    add = """INSERT OR IGNORE INTO problems
        SELECT records.id, json_extract(value, '$[1]'),
            json_extract(value, '$[2]'), json_extract(value, '$[3]')
        FROM json_each(?) CROSS JOIN records ON records.id = json_extract(value, '$[0]')"""
    storable = [
        [record, *(text.encode(errors="replace").decode() for text in texts)] for record, *texts in rows
    ]
    _mark(database, add, storable)


def mark_analysed(database: Database, run: int, through: int) -> None:
    sql = "UPDATE runs SET analysed = max(analysed, ?) WHERE id = ?"
    perform(database, database.is_in_memory, [lambda connection: connection.execute(sql, (through, run))])


def _mark(database: Database, sql: str, items: Sequence[object]) -> None:
    def change(connection: sqlite3.Connection) -> None:
        if connection.execute(sql, (msgspec.json.encode(items).decode(),)).rowcount:
            connection.execute("UPDATE state SET marks = marks + 1")

    if items:
        perform(database, database.is_in_memory, [_in_transaction(change)])


def _in_transaction(step: Step) -> Step:
    def whole(connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN EXCLUSIVE")
        with connection:
            step(connection)

    return whole


def perform(database: Database, in_memory: bool, steps: Iterable[Step]) -> None:
    for step in steps:
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                with closing(database.connect(_BUSY_SECONDS, in_memory)) as connection:
                    step(connection)
                break
            except FAILURES as error:
                if not is_busy(error) or time.monotonic() > deadline:
                    raise DeckError(database.explain(error)) from error
                time.sleep(0.001)
