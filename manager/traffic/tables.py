"""Masking and inserting what was captured. On the writer's thread."""

import os
import sqlite3
from collections.abc import Sequence
from functools import cache

import msgspec

from manager.base.masking import Masker
from manager.traffic import summary
from manager.traffic.capture import Capture, Run
from manager.traffic.database import BLOCK_BITS, INLINE_BYTES
from manager.traffic.liveness import birth
from manager.traffic.message import Line, Message
from manager.traffic.pairing import Pairs, Request, token_and_client
from manager.traffic.records import NOTIFICATION, REQUEST, RESPONSE, TO_SERVER

_SLICE_BYTES = 1 << 20
_NAME_LENGTH = 300
_ROWS_PER_STATEMENT = (1024, 256, 64, 16, 4, 1)  # few sizes, so that each is compiled once

_RECORDS = (
    "INSERT INTO records (run, time, kind, direction, method, size, is_error, text) VALUES {}",
    "(?,?,?,?,?,?,?,CAST(? AS TEXT))",
)
_EXCHANGES = ("INSERT OR REPLACE INTO exchanges VALUES {}", "(?,?,?,?,?,?,?)")
_PROGRESS = ("INSERT INTO progress VALUES {}", "(?,?,?)")
_EXTRAS = ("INSERT INTO extras VALUES {}", "(?,?,?)")
_BLOCKS = (
    "INSERT INTO blocks VALUES {} ON CONFLICT DO UPDATE SET "
    + ",".join(
        f"{end}_{name} = coalesce({end}({end}_{name}, excluded.{end}_{name}),"
        f" {end}_{name}, excluded.{end}_{name})"
        for name in ("size", "time", "seconds")
        for end in ("min", "max")
    ),
    "(?,?,?,?,?,?,?,?,?,?,?,?,?)",
)
# The row is made anew if it went with its records.
_RUN = """INSERT INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,0) ON CONFLICT DO UPDATE
    SET client = excluded.client, ended = excluded.ended,
    last_record = max(last_record, excluded.last_record)"""


class RunRow(msgspec.Struct):
    id: int | None = None
    ended: float | None = None
    pairs: Pairs = msgspec.field(default_factory=Pairs)


class Batch:
    """The rows of one transaction. Few statements, because each hands the GIL over and waits for it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        row = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'records'").fetchone()
        self.last_id: int = row[0] if row else 0
        self._records: list[object] = []
        self._exchanges: dict[int, tuple[object, ...]] = {}
        self._progress: list[int] = []
        self._extras: list[object] = []
        self._blocks: list[object] = []
        self._runs: dict[Run, tuple[RunRow, int, int]] = {}  # with its first and last id in this batch

    def add(self, capture: Capture, row: RunRow) -> None:
        run, first = capture.run, self.last_id + 1
        if row.id is None:
            row.id = self._save_run(run, row, first, 0)
        if run.is_imported or not capture.lines:
            row.ended = capture.time
        _, earliest, last = self._runs.get(run, (row, first, 0))
        if capture.lines:
            self._add_lines(capture, row)
            last = self.last_id
            if capture.extra:
                self._extras += (last, first, run.masker.mask_bytes(capture.extra))
        self._runs[run] = (row, earliest, last)

    def write(self) -> None:
        self._insert(*_RECORDS, self._records)
        self._insert(*_EXCHANGES, [value for row in self._exchanges.values() for value in row])
        self._insert(*_PROGRESS, self._progress)
        self._insert(*_EXTRAS, self._extras)
        self._insert(*_BLOCKS, self._blocks)
        for run, (row, first, last) in self._runs.items():
            self._save_run(run, row, first, last)

    def _add_lines(self, capture: Capture, row: RunRow) -> None:
        masker, first = capture.run.masker, self.last_id + 1
        masked_name = cache(lambda name: _name(name, masker))
        run_id, time, direction, records = row.id, capture.time, capture.direction, self._records
        messages = capture.messages or [None] * len(capture.lines)
        sizes = list(map(len, capture.lines))
        others = set()  # the kinds and methods of the lines that are neither requests nor responses
        for size, text, message in zip(sizes, _masked(capture.lines, masker), messages, strict=True):
            self.last_id += 1
            if message is None:
                kind, method, is_error = capture.kind, capture.name, capture.is_error
                others.add((kind, method))
                if method == "cancelled":
                    self._add_cancellation(row.pairs.closed_by(bytes(text)))
                elif method == "failed" and (request := row.pairs.failed_by(bytes(text))):
                    self._answer(request, row, time)
            elif not message.method:
                kind, (method, is_error) = RESPONSE, self._add_response(capture, row, message, size)
            elif message.id is None:
                kind, method, is_error = NOTIFICATION, masked_name(message.method), False
                others.add((kind, method))
                if method == "notifications/progress":
                    self._add_progress(row.pairs.reported_by(message, direction))
                elif method == "notifications/cancelled":
                    self._add_cancellation(row.pairs.cancelled_by(message, direction))
            else:
                kind, method, is_error = REQUEST, masked_name(message.method), False
                self._add_request(capture, row, message, method, size)
            if len(text) > INLINE_BYTES:
                self._add_large_text(text, summary.summarize(kind, method, text))
                text = b""
            records += (run_id, time, kind, direction, method, size, 1 if is_error else 0, text)
        spread = (min(sizes), max(sizes), time, time, None, None)
        for block in range(first >> BLOCK_BITS, (self.last_id >> BLOCK_BITS) + 1):
            for kind, method in others:
                is_error = capture.is_error and kind == capture.kind
                self._blocks += (block, run_id, kind, direction, method, "", is_error, *spread)

    def _add_request(self, capture: Capture, row: RunRow, message: Message, method: str, size: int) -> None:
        run = capture.run
        token, client = token_and_client(message)
        if client and not run.client and capture.direction == TO_SERVER:
            run.client = _name(client, run.masker)
        tool = summary.tool_name(message)
        tool = _name(tool, run.masker) if tool else None
        rpc_id = _rpc_id(capture, message)
        request = Request(self.last_id, capture.time, size, capture.direction, method, rpc_id, tool, token)
        row.pairs.add(message, request)
        self._link(request, None, None)
        self._note_request(row, request, None)

    def _add_response(self, capture: Capture, row: RunRow, message: Message, size: int) -> tuple[str, bool]:
        """Returns its request's method, and whether it is an error."""
        if request := row.pairs.answered_by(message, capture.direction):
            method, tool, seconds = request.method, request.tool, self._answer(request, row, capture.time)
        else:
            method, tool, seconds = capture.name, None, None  # only an import knows it
            alone = (self.last_id, None, self.last_id, None, _rpc_id(capture, message), None, None)
            self._exchanges[self.last_id] = alone
        is_error = summary.is_failure(message, method)
        key = (self.last_id >> BLOCK_BITS, row.id, RESPONSE, capture.direction, method, tool or "", is_error)
        self._blocks += (*key, size, size, capture.time, capture.time, seconds, seconds)
        return method, is_error

    def _answer(self, request: Request, row: RunRow, time: float) -> float:
        """Ends the request with the last record, and returns its duration."""
        seconds = max(0.0, time - request.time)
        self._link(request, self.last_id, seconds)
        self._note_request(row, request, seconds)
        return seconds

    def _add_cancellation(self, request: Request | None) -> None:
        if request:
            request.cancellation = self.last_id
            self._link(request, None, None)

    def _add_progress(self, request: Request | None) -> None:
        if request is None:
            return
        rows = self._progress
        if rows and rows[-3] == self.last_id - 1 and rows[-1] == request.record:
            rows[-3] = self.last_id
        else:
            rows += (self.last_id, self.last_id, request.record)

    def _link(self, request: Request, response: int | None, seconds: float | None) -> None:
        shared = (request.record, response, request.cancellation, request.rpc_id)
        for record in filter(None, (request.record, response)):
            self._exchanges[record] = (record, *shared, request.tool, seconds)
        if request.cancellation:
            self._exchanges[request.cancellation] = (request.cancellation, *shared, None, None)

    def _note_request(self, row: RunRow, request: Request, seconds: float | None) -> None:
        key = (request.record >> BLOCK_BITS, row.id, REQUEST, request.direction, request.method)
        spread = (request.size, request.size, request.time, request.time, seconds, seconds)
        self._blocks += (*key, request.tool or "", False, *spread)

    def _save_run(self, run: Run, row: RunRow, first: int, last: int) -> int | None:
        names = (_storable(run.server_key), _storable(run.masker.mask(run.server_name)))
        process = (None, None) if run.is_imported else (os.getpid(), _own_birth())
        values = (row.id, *names, run.tap, *process, run.started, run.client, row.ended, first, last)
        return self._connection.execute(_RUN, values).lastrowid

    def _add_large_text(self, text: bytes, in_short: str) -> None:
        # Binding a value copies it with the GIL held; writing to a blob does not.
        values = (self.last_id, in_short, len(text))
        self._connection.execute("INSERT INTO large_texts VALUES (?, ?, zeroblob(?))", values)
        with self._connection.blobopen("large_texts", "data", self.last_id) as blob:
            blob.write(text)

    def _insert(self, head: str, row: str, values: Sequence[object]) -> None:
        width, done = row.count("?"), 0
        for rows in _ROWS_PER_STATEMENT:
            while len(values) - done >= rows * width:
                self._connection.execute(_statement(head, row, rows), values[done : done + rows * width])
                done += rows * width


@cache
def _statement(head: str, row: str, rows: int) -> str:
    return head.format(",".join([row] * rows))


def _rpc_id(capture: Capture, message: Message) -> str:
    text = msgspec.json.encode(message.id).decode()
    return (capture.run.masker.mask(text) if isinstance(message.id, str) else text)[:_NAME_LENGTH]


@cache
def _own_birth() -> str | None:
    return birth(os.getpid())


def _name(text: str, masker: Masker) -> str:
    return masker.mask(text)[:_NAME_LENGTH]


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
