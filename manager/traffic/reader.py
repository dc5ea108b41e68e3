"""Reading the store. Rows come back as one JSON value, because each row of a cursor hands over the GIL."""

import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import monotonic
from typing import Any, TypeVar

import msgspec

from manager.traffic.database import FAILURES, Database, is_busy
from manager.traffic.records import DIRECTIONS, KINDS, Entry, Query, Record
from manager.traffic.search import Search, compile_query
from manager.traffic.summary import summarize

T = TypeVar("T")

STEP_RECORDS = 20_000
STEP_BYTES = 16_000_000  # of large texts
_ENTRIES_AT_ONCE = 2000
_WAIT_SECONDS = 5.0

_WANTED = "records.id IN (SELECT value FROM json_each(?))"
_RECORDS = f"""
    SELECT json_group_array(json_array(
        records.id, time, server_key, server, kind, direction, method,
        text, summary, size, seconds, is_error))
    FROM records CROSS JOIN runs ON runs.id = run
    LEFT JOIN exchanges ON exchanges.record = records.id
    LEFT JOIN large_texts ON large_texts.record = records.id
    WHERE {_WANTED}"""
_ENTRIES = f"""
    SELECT records.id, time, server, kind, direction, method, text, size
    FROM records CROSS JOIN runs ON runs.id = run WHERE {_WANTED} ORDER BY records.id"""


class Reader:
    """For one thread at a time. A store that cannot be read gives nothing, and sets its `fault`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: sqlite3.Connection | None = None
        self._is_in_memory = False

    def bounds(self) -> tuple[int, int]:
        """The first and last id, (1, 0) if there are none. Every id between them is a record."""
        rows = self._rows("SELECT (SELECT min(id) FROM records), (SELECT max(id) FROM records)")
        first, last = rows[0] if rows and rows[0][0] else (1, 0)
        self._database.last_id = max(self._database.last_id, last)
        return first, last

    def matches(self, query: Query, after: int = 0, through: int | None = None) -> Iterator[Sequence[int]]:
        """Ascending ids in (after, through], in batches that each take a short time and may be empty.

        To follow a query, pass `through=bounds()[1]`, and that number as `after` the next time.
        """
        search = compile_query(query)
        first, last = self.bounds()
        start, last = max(first, after + 1), last if through is None else min(last, through)
        if not search.records and start <= last:
            yield range(start, last + 1)
            return
        while (start := self._skip_other_servers(search, start, last)) <= last:
            end = min(last, start + STEP_RECORDS - 1)
            if query.text:
                end = self._end_within_bytes(start, end)
            found = self._json(
                f"""SELECT json_group_array(id) FROM records
                    WHERE id BETWEEN :start AND :end AND {search.records}""",
                {**search.values, "start": start, "end": end},
            )
            yield array("q", sorted(found))
            start = end + 1

    def records(self, ids: Iterable[int]) -> list[Record]:
        """In the order asked for, without those that were dropped."""
        wanted = list(ids)
        found = {row[0]: _record(*row) for row in self._json(_RECORDS, (_json_array(wanted),))}
        return [found[record_id] for record_id in wanted if record_id in found]

    def text(self, record_id: int) -> bytes:
        """The whole masked line, as UTF-8. Empty if the record was dropped."""

        def read(connection: sqlite3.Connection) -> bytes:
            with connection:
                connection.execute("BEGIN")  # so that it cannot be dropped between the two reads
                row = connection.execute(
                    """SELECT CAST(text AS BLOB), record FROM records
                       LEFT JOIN large_texts ON record = id WHERE id = ?""",
                    (record_id,),
                ).fetchone()
                if row is None or row[1] is None:
                    return row[0] if row else b""
                with connection.blobopen("large_texts", "data", record_id, readonly=True) as blob:
                    return blob.read()

        return self._attempt(read, b"")

    def partner(self, record_id: int) -> Record | None:
        """A request's response, or a response's request."""
        rows = self._rows("SELECT partner FROM exchanges WHERE record = ? AND partner", (record_id,))
        return next(iter(self.records(row[0] for row in rows)), None)

    def entries(self, ids: Sequence[int]) -> Iterator[list[Entry]]:
        """The records with their whole texts, in batches of bounded size."""
        for start in range(0, len(ids), _ENTRIES_AT_ONCE):
            batch, large_bytes = [], 0
            rows = self._rows(_ENTRIES, (_json_array(ids[start : start + _ENTRIES_AT_ONCE]),))
            for record_id, time, server, kind, direction, method, text, size in rows:
                if size and not text:
                    text = self.text(record_id).decode(errors="replace")
                    large_bytes += size
                batch.append(Entry(time, server, KINDS[kind], DIRECTIONS[direction], method or None, text))
                if large_bytes > STEP_BYTES:
                    yield batch
                    batch, large_bytes = [], 0
            yield batch

    def stderr_log(self, server_key: str) -> bytes:
        """Every stderr line of every run of the server."""
        parts = []
        for ids in self.matches(Query(server_key=server_key, kinds=frozenset({"stderr"}))):
            rows = self._rows(
                f"""SELECT CAST(group_concat(line, char(10)) || char(10) AS BLOB) FROM (
                        SELECT coalesce(CAST(data AS TEXT), text) AS line
                        FROM records LEFT JOIN large_texts ON record = id WHERE {_WANTED} ORDER BY id)""",
                (_json_array(ids),),
            )
            parts += [row[0] for row in rows if row[0]]
        return b"".join(parts)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _skip_other_servers(self, search: Search, start: int, last: int) -> int:
        if not search.runs or start > last:
            return start
        rows = self._rows(
            f"SELECT min(first_record) FROM runs WHERE last_record >= :start AND {search.runs}",
            {**search.values, "start": start},
        )
        return max(start, rows[0][0]) if rows and rows[0][0] else last + 1

    def _end_within_bytes(self, start: int, end: int) -> int:
        sizes = self._json(
            """SELECT json_group_array(json_array(record, length(data)))
               FROM large_texts WHERE record BETWEEN ? AND ?""",
            (start, end),
        )
        total = 0
        for record_id, size in sorted(sizes):
            total += size
            if total > STEP_BYTES:
                return int(record_id)
        return end

    def _json(self, sql: str, values: Sequence[object] | dict[str, object]) -> list[Any]:
        rows = self._rows(sql, values)
        return msgspec.json.decode(rows[0][0], type=list) if rows else []

    def _rows(self, sql: str, values: Sequence[object] | dict[str, object] = ()) -> list[Any]:
        return self._attempt(lambda connection: connection.execute(sql, values).fetchall(), [])

    def _attempt(self, read: Callable[[sqlite3.Connection], T], nothing: T) -> T:
        if self._database.fault and not self._is_in_memory:
            self.close()
            self._is_in_memory = True
        deadline = monotonic() + _WAIT_SECONDS
        while True:
            try:
                self._connection = self._connection or self._database.connect(_WAIT_SECONDS)
                return read(self._connection)
            except sqlite3.ProgrammingError:
                raise
            except FAILURES as error:
                # SQLite does not wait when two connections turn a new file to WAL at once.
                if not is_busy(error) or monotonic() > deadline:
                    self._database.give_up(error)
                    return nothing


def _json_array(ids: Iterable[int]) -> str:
    return msgspec.json.encode(list(ids)).decode()


def _record(*row: Any) -> Record:
    record_id, time, key, server, kind, direction, method, text, summary, size, seconds, is_error = row
    summary = summarize(kind, method, text.encode()) if summary is None else summary
    about = (KINDS[kind], DIRECTIONS[direction], method or None, summary)
    return Record(record_id, time, key, server, *about, size, seconds, bool(is_error))
