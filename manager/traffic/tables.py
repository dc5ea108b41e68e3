"""Masking, pairing and inserting what was captured, and dropping the oldest. On the writer's thread."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import msgspec

from manager.base.masking import Masker
from manager.traffic import summary
from manager.traffic.database import INLINE_BYTES
from manager.traffic.message import Line, Message
from manager.traffic.records import FROM_SERVER, NOTIFICATION, REQUEST, RESPONSE, TO_SERVER

MAX_PENDING = 100_000  # unanswered requests of one run that can still be paired
_SLICE_BYTES = 1 << 20
_NAME_LENGTH = 300
_ROWS_PER_STATEMENT = (1024, 256, 64, 16, 4, 1)  # few sizes, so that each is compiled once
_ROWS_PER_DROP = 5000

_RECORDS = (
    "INSERT INTO records (run, time, kind, direction, method, size, is_error, text)",
    "(?,?,?,?,?,?,?,CAST(? AS TEXT))",
)
_EXCHANGES = ("INSERT OR REPLACE INTO exchanges", "(?,?,?,?,?)")


class _Request(NamedTuple):
    record: int
    time: float
    method: str
    tool: str | None


@dataclass(eq=False)
class Run:
    server_key: str
    server_name: str
    masker: Masker


@dataclass(slots=True)
class Capture:
    """Lines that arrived together, not yet masked. A line with no message is of the given kind."""

    run: Run
    time: float
    kind: int
    direction: int
    lines: list[Line]
    messages: Sequence[Message | None] = ()
    name: str = ""
    is_error: bool = False


@dataclass
class RunRow:
    id: int
    pending: dict[tuple[int, object], _Request] = field(default_factory=dict)


class Batch:
    """The rows of one transaction. Few statements, because each hands the GIL over and waits for it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        row = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'records'").fetchone()
        self.last_id: int = row[0] if row else 0
        self._records: list[object] = []
        self._exchanges: list[object] = []
        self._last_of_run: dict[int, int] = {}

    def add_run(self, run: Run) -> RunRow:
        values = (_storable(run.server_key), _storable(run.masker.mask(run.server_name)), self.last_id + 1)
        cursor = self._connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, 0)", values)
        return RunRow(cursor.lastrowid or 0)

    def add(self, capture: Capture, run: RunRow) -> None:
        masker = capture.run.masker
        masked_name = cache(lambda name: masker.mask(name)[:_NAME_LENGTH])
        time, direction, records = capture.time, capture.direction, self._records
        messages = capture.messages or [None] * len(capture.lines)
        texts = _masked(capture.lines, masker)
        for line, text, message in zip(capture.lines, texts, messages, strict=True):
            self.last_id += 1
            if message is None:
                kind, method, is_error = capture.kind, capture.name, capture.is_error
            elif not message.method:
                kind, method = RESPONSE, self._add_response(capture, run, message)
                is_error = summary.is_failure(message, method)
            elif message.id is None:
                kind, method, is_error = NOTIFICATION, masked_name(message.method), False
            else:
                kind, method, is_error = REQUEST, masked_name(message.method), False
                self._add_request(capture, run, message, method)
            if len(text) > INLINE_BYTES:
                self._add_large_text(text, summary.summarize(kind, method, text))
                text = b""
            records += (run.id, time, kind, direction, method, len(line), 1 if is_error else 0, text)
        self._last_of_run[run.id] = self.last_id

    def write(self) -> None:
        self._insert(*_RECORDS, self._records)
        self._insert(*_EXCHANGES, self._exchanges)
        for run, last in self._last_of_run.items():
            self._connection.execute("UPDATE runs SET last_record = ? WHERE id = ?", (last, run))

    def _add_request(self, capture: Capture, run: RunRow, message: Message, method: str) -> None:
        tool = summary.tool_name(message)
        tool = tool and capture.run.masker.mask(tool)[:_NAME_LENGTH]
        if len(run.pending) < MAX_PENDING:
            run.pending[capture.direction, message.id] = _Request(self.last_id, capture.time, method, tool)
        self._exchanges += (self.last_id, _rpc_id(capture, message), tool, None, None)

    def _add_response(self, capture: Capture, run: RunRow, message: Message) -> str:
        """Returns its request's method."""
        rpc_id = _rpc_id(capture, message)
        opposite = FROM_SERVER if capture.direction == TO_SERVER else TO_SERVER
        request = run.pending.pop((opposite, message.id), None)
        if request is None:
            self._exchanges += (self.last_id, rpc_id, None, None, None)
            return ""
        seconds = max(0.0, capture.time - request.time)
        self._exchanges += (request.record, rpc_id, request.tool, self.last_id, seconds)
        self._exchanges += (self.last_id, rpc_id, request.tool, request.record, seconds)
        return request.method

    def _add_large_text(self, text: bytes, in_short: str) -> None:
        # Binding a value copies it with the GIL held; writing to a blob does not.
        values = (self.last_id, in_short, len(text))
        self._connection.execute("INSERT INTO large_texts VALUES (?, ?, zeroblob(?))", values)
        with self._connection.blobopen("large_texts", "data", self.last_id) as blob:
            blob.write(text)

    def _insert(self, head: str, row: str, values: list[object]) -> None:
        width, done = row.count("?"), 0
        for rows in _ROWS_PER_STATEMENT:
            while len(values) - done >= rows * width:
                self._connection.execute(_statement(head, row, rows), values[done : done + rows * width])
                done += rows * width


def drop_oldest(connection: sqlite3.Connection, max_bytes: int) -> None:
    """The file does not shrink: new records take the freed pages. The newest record always stays."""
    used = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    ends = """SELECT (SELECT min(id) FROM records), (SELECT max(id) FROM records),
        (SELECT min(record) FROM large_texts)"""
    while connection.execute(used).fetchone()[0] > max_bytes:
        first, last, first_large = connection.execute(ends).fetchone()
        if first == last:
            return
        through = min(first + min(_ROWS_PER_DROP, (last - first) // 20), first_large or last)
        for table in ("records", "exchanges", "large_texts"):
            connection.execute(f"DELETE FROM {table} WHERE rowid <= ?", (through,))


@cache
def _statement(head: str, row: str, rows: int) -> str:
    return f"{head} VALUES {','.join([row] * rows)}"


def _rpc_id(capture: Capture, message: Message) -> str:
    text = msgspec.json.encode(message.id).decode()
    return (capture.run.masker.mask(text) if isinstance(message.id, str) else text)[:_NAME_LENGTH]


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _masked(lines: list[Line], masker: Masker) -> list[bytes]:
    if len(lines[0]) > _SLICE_BYTES:  # only the first can have grown over many chunks
        view = memoryview(lines[0])
        slices = [bytes(view[start : start + _SLICE_BYTES]) for start in range(0, len(view), _SLICE_BYTES)]
        line = b"".join(slices)  # unlike one copy, this lets go of the GIL
        del slices
        return [_clean(line, masker), *(_masked(lines[1:], masker) if lines[1:] else ())]
    return _clean(b"\n".join(lines), masker).split(b"\n")


def _clean(data: bytes, masker: Masker) -> bytes:
    masked = masker.mask_bytes(data)
    # SQLite's search stops at a NUL.
    return masked.replace(b"\0", "␀".encode()) if b"\0" in masked else masked
