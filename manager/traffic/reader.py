"""Reading the store."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from msgspec import UNSET

from manager.traffic.calls import latest_calls, statistics
from manager.traffic.database import IS_CANCELLED, IS_OPEN_TAP, IS_PROTOCOL, Database
from manager.traffic.exchange import Exchange, read_exchange
from manager.traffic.filter import Is
from manager.traffic.liveness import is_alive
from manager.traffic.records import (
    DIRECTIONS,
    KINDS,
    CallSpan,
    Entry,
    Extent,
    Problem,
    Query,
    Record,
    Related,
    RunInfo,
    ToolStatistics,
)
from manager.traffic.scan import STEP_BYTES, extent, scan
from manager.traffic.search import compile_query
from manager.traffic.session import WANTED, Session, as_json
from manager.traffic.summary import summarize

PROGRESS_SHOWN = 5
MAX_VALUES = 5000
_ENTRIES_AT_ONCE = 2000
_RECORDS_AT_ONCE = 500

_RECORDS = f"""
    SELECT json_group_array(json_array(
        iif(ended, NULL, pid), born, records.id, time, server_key, server, kind, direction, method,
        text, summary, size, seconds, is_error, run, rpc_id, tool, client,
        request = records.id AND response IS NULL AND cancellation IS NULL, {IS_CANCELLED},
        records.id IN (SELECT record FROM pins), (SELECT count(*) FROM problems WHERE record = records.id),
        tap))
    FROM records CROSS JOIN runs ON runs.id = run
    LEFT JOIN exchanges ON exchanges.record = records.id
    LEFT JOIN large_texts ON large_texts.record = records.id
    WHERE records.id {WANTED}"""
_ENTRIES = f"""
    SELECT records.id, time, server, kind, direction, method, text, size, run, client, is_error, tap
    FROM records CROSS JOIN runs ON runs.id = run WHERE records.id {WANTED} ORDER BY records.id"""
_RUNS = """
    SELECT json_group_array(json_array(
        id, server_key, server, tap, client, first_record, last_record, started, ended, pid, born, analysed))
    FROM runs WHERE """
_STRETCH = "SELECT {0} FROM (SELECT * FROM {1} WHERE last >= ?1 ORDER BY last LIMIT 1) WHERE first <= ?1"
_EXTRAS = """
    SELECT first, last, data FROM extras WHERE EXISTS (SELECT 1 FROM extras WHERE last >= ?1)
    AND last IN (SELECT (SELECT min(last) FROM extras WHERE last >= value) FROM json_each(?2))"""
_VALUES = {
    "server": "SELECT server AS name FROM runs ORDER BY id DESC",
    "client": "SELECT client AS name FROM runs ORDER BY id DESC",
    "run": "SELECT CAST(id AS TEXT) AS name FROM runs ORDER BY id DESC",
    "method": "SELECT method AS name FROM blocks ORDER BY block DESC",
    "tool": "SELECT tool AS name FROM blocks ORDER BY block DESC",
    "id": """SELECT trim(rpc_id, '"') AS name FROM exchanges ORDER BY record DESC LIMIT 200""",
}


class Reader:
    """For one thread at a time. A store that cannot be read gives nothing, and sets its `fault`."""

    def __init__(self, database: Database) -> None:
        self._session = Session(database)

    def extent(self) -> Extent:
        return extent(self._session)

    def bounds(self) -> tuple[int, int]:
        """The first and last id, (1, 0) if there are none. Pins leave gaps: `extent` has the count."""
        held = self.extent()
        return held.first, held.last

    def matches(
        self, query: Query, after: int = 0, through: int | None = None, *, backwards: bool = False
    ) -> Iterator[Sequence[int]]:
        """Ids in (after, through], in batches that each take a short time and may be empty.

        The ids of a batch always ascend; `backwards` gives the newest batch first.
        To follow a query, pass `through=bounds()[1]`, and that number as `after` the next time.
        """
        return scan(self._session, compile_query(query), after, through, backwards)

    def records(self, ids: Iterable[int]) -> list[Record]:
        """In the order asked for, without those that were dropped."""
        wanted, alive = list(ids), cache(is_alive)
        rows = self._session.json(_RECORDS, (as_json(wanted),))
        found = {row[0]: _record(row, alive(pid, born)) for pid, born, *row in rows}
        return [found[record_id] for record_id in wanted if record_id in found]

    def extra(self, record_id: int) -> bytes | None:
        """The masked JSON that was recorded beside the line."""
        rows = self._session.rows(_STRETCH.format("data", "extras"), (record_id,))
        return rows[0][0] if rows else None

    def exchanges(self, ids: Sequence[int]) -> dict[int, Exchange]:
        """Of those among the ascending ids that went over HTTP."""
        found: dict[int, Exchange] = {}
        for first, last, data in self._session.rows(_EXTRAS, (ids[0], as_json(ids))) if ids else ():
            if exchange := read_exchange(data):
                found |= dict.fromkeys(ids[bisect_left(ids, first) : bisect_right(ids, last)], exchange)
        return found

    def related(self, record_id: int) -> Related:
        """From a request, its response, its cancellation or one of its progress notices."""
        reported = self._session.rows(_STRETCH.format("request", "progress"), (record_id,))
        rows = self._session.rows(
            "SELECT request, response, cancellation FROM exchanges WHERE record = ?",
            reported[0] if reported else (record_id,),
        )
        if not rows:
            return Related()
        found = {record.id: record for record in self.records(filter(None, rows[0]))}
        request, response, cancellation = map(found.get, rows[0])
        stretches = self._session.rows(
            """SELECT first, last, (SELECT sum(last - first + 1) FROM progress WHERE request = ?1)
               FROM progress WHERE request = ?1 ORDER BY last DESC LIMIT ?2""",
            (rows[0][0], PROGRESS_SHOWN),
        )
        ids = sorted(n for first, last, _ in stretches for n in range(first, last + 1)[-PROGRESS_SHOWN:])
        notices = tuple(self.records(ids[-PROGRESS_SHOWN:]))
        response, failure = (None, response) if response and response.kind == "event" else (response, None)
        return Related(request, response, cancellation, stretches[0][2] if stretches else 0, notices, failure)

    def runs(self, server_key: str | None = None) -> list[RunInfo]:
        """Oldest first."""
        key = server_key and server_key.encode(errors="replace").decode()
        return self._runs("?1 IS NULL OR server_key = ?1", key)

    def live_taps(self) -> list[RunInfo]:
        return [run for run in self._runs(IS_OPEN_TAP) if run.is_live]

    def protocol_records(self, run: int, after: int = 0) -> Iterator[Record]:
        """The run's records in order, without stderr and without log and progress notifications."""
        sql = f"""SELECT json_group_array(id) FROM (SELECT id FROM records INDEXED BY protocol
            WHERE run = ? AND id > ? AND {IS_PROTOCOL} ORDER BY id LIMIT {_RECORDS_AT_ONCE})"""
        while ids := sorted(self._session.json(sql, (run, after))):
            yield from self.records(ids)
            after = ids[-1]

    def problems(self, record_id: int) -> list[Problem]:
        rows = self._session.rows("SELECT * FROM problems WHERE record = ?", (record_id,))
        return [Problem(*row) for row in rows]

    def problem_count(self, query: Query) -> int:
        """The problems of the records that match. One record may have several."""
        sql = f"SELECT count(*) FROM problems WHERE record {WANTED}"
        batches = scan(self._session, compile_query(query, Is("problem")))
        return sum(row[0] for ids in batches if ids for row in self._session.rows(sql, (as_json(ids),)))

    def statistics(self, query: Query) -> Iterator[list[ToolStatistics] | None]:
        """None after each short step, then the tools, most called first.

        A call counts if its request or its response matches.
        """
        return statistics(self._session, query)

    def calls(self, query: Query, limit: int) -> list[CallSpan]:
        """The latest requests that match, or whose responses do, oldest first."""
        return latest_calls(self._session, query, limit)

    def values(self, field: str) -> list[str]:
        """What a filter's field can be, the latest first."""
        if field not in _VALUES:
            fixed: dict[str, Sequence[str | None]] = {"kind": KINDS, "dir": DIRECTIONS}
            return list(filter(None, fixed.get(field, ())))
        names = f"SELECT DISTINCT name FROM ({_VALUES[field]}) WHERE name != '' LIMIT {MAX_VALUES}"
        return self._session.json(f"SELECT json_group_array(name) FROM ({names})")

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

        return self._session.attempt(read, b"")

    def entries(self, ids: Sequence[int]) -> Iterator[list[Entry]]:
        """The records with their whole texts, in batches of bounded size."""
        for start in range(0, len(ids), _ENTRIES_AT_ONCE):
            batch, large_bytes = [], 0
            rows = self._session.rows(_ENTRIES, (as_json(ids[start : start + _ENTRIES_AT_ONCE]),))
            for record_id, time, server, kind, direction, method, text, size, run, client, error, tap in rows:
                if size and not text:
                    text = self.text(record_id).decode(errors="replace")
                    large_bytes += size
                about = (KINDS[kind], DIRECTIONS[direction], method or None)
                batch.append(
                    Entry(time, server, *about, text, run, client, bool(error), UNSET, bool(tap) or UNSET)
                )
                if large_bytes > STEP_BYTES:
                    yield batch
                    batch, large_bytes = [], 0
            yield batch

    def close(self) -> None:
        self._session.close()

    def _runs(self, condition: str, *values: object) -> list[RunInfo]:
        alive, runs = cache(is_alive), []
        for *about, ended, pid, born, analysed in sorted(self._session.json(_RUNS + condition, values)):
            about[3] = bool(about[3])
            about += [ended, ended is None and alive(pid, born), analysed]
            runs.append(RunInfo(*about))
        return runs


def _record(row: list[Any], is_live: bool) -> Record:
    record_id, time, key, server, kind, direction, method, text, summary, size, seconds, is_error = row[:12]
    run, rpc_id, tool, client, is_pending, is_cancelled, is_pinned, problems, tap = row[12:]
    summary = summarize(kind, method, text.encode()) if summary is None else summary
    about = (KINDS[kind], DIRECTIONS[direction], method or None, summary, size, seconds, bool(is_error))
    flags = (bool(is_pending), is_live, bool(is_cancelled), bool(is_pinned))
    return Record(
        record_id, time, key, server, *about, run, rpc_id, tool, client, *flags, problems, bool(tap)
    )
