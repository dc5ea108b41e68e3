"""Every tool call, with its arguments, outcome and timing."""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, assert_never

import msgspec

from manager.base.errors import DeckError
from manager.base.events import Event
from manager.base.folders import data_folder
from manager.base.masking import Masker
from manager.base.text import printable
from manager.client.replies import member, members
from manager.schema.values import decode, encode, preview
from manager.traffic.settings import keeps_on_disk
from manager.workspace.call import Answered, Call, Cancelled, Lost, Outcome, Refused
from manager.workspace.history import tables
from manager.workspace.history.file import HistoryFile
from manager.workspace.history.masks import Arguments, masking_for
from manager.workspace.history.tables import PIECE_BYTES, Entry, Extent, Scope, Status

if TYPE_CHECKING:
    from manager.workspace.history.remasking import Remasker
    from manager.workspace.server import Server

FILE_NAME = "history.sqlite"
MAX_BYTES = 500_000_000
MAX_BYTES_IN_MEMORY = 100_000_000
PREVIEW_CHARACTERS = 200
LARGE_WAIT_SECONDS = 1  # a large result is shown first, and stored then
NEWEST = 2**62


class PastCall(Call):
    """A finished call, as the history has it: its secrets are masked."""

    def __init__(self, entry: Entry, arguments: Arguments, outcome: Outcome) -> None:
        super().__init__("tools/call", {"name": entry.tool_name, "arguments": arguments})
        self.entry = entry
        self.outcome = outcome

    @property
    def seconds(self) -> float:
        return self.entry.seconds or 0.0


@dataclass
class _Begun:
    """All that the history's thread gets of a call: a Call or a Server would lead it to Qt objects."""

    scope: Scope
    time: float
    arguments: Arguments
    masker: Masker
    mask: Callable[[Arguments], Arguments]
    row: tuple[Connection, int] | None = None


class History:
    def __init__(self, path: Path | None = None, max_bytes: int = MAX_BYTES) -> None:
        self.file = HistoryFile(path or data_folder() / FILE_NAME)
        self.file.keep_on_disk = keeps_on_disk()  # damaged settings never get as far as setting it
        self.max_bytes = max_bytes
        self.changed: Event[[]] = Event()  # by this process; a read begun after it sees the change
        self.cleared: Event[[Scope | None]] = Event()
        self._remasker: Remasker | None = None

    @property
    def fault(self) -> str | None:
        """Why the file is not being written. Meanwhile new calls are held in memory."""
        return self.file.fault

    @property
    def keep_on_disk(self) -> bool:
        return self.file.keep_on_disk

    @keep_on_disk.setter
    def keep_on_disk(self, wanted: bool) -> None:
        """Off, the file is neither read nor written, and stays until it is cleared."""
        self.file.keep_on_disk = wanted
        self.changed.emit()

    def record(self, server: "Server", call: Call) -> None:
        scope = Scope(server.key, call.params["name"])
        masking = masking_for(server, call.params["name"])
        begun = _Begun(scope, time.time(), call.params["arguments"], server.masker, masking)
        self._write(partial(_begin, begun))
        if not self._remasker:
            from manager.workspace.history.remasking import Remasker  # not during the launch

            self._remasker = Remasker(self.file, server.context.traffic.secrets)
        self._remasker.masking[server.key] = begun.mask
        self._remasker.look_back()

        def on_change() -> None:
            if call.outcome:
                call.changed.disconnect(on_change)
                self._write(partial(_end, self.file, self.max_bytes, begun, call.outcome, call.seconds))

        call.changed.connect(on_change)
        on_change()

    async def extent(self, scope: Scope, after: int = 0) -> Extent:
        return await self.file.ask(lambda db: tables.extent(db, scope, after))

    async def entries(
        self, scope: Scope, newest: int = NEWEST, skip: int = 0, limit: int = 100
    ) -> list[Entry]:
        """Newest first, from the id `newest` down."""
        return await self.file.ask(lambda db: tables.entries(db, scope, newest, skip, limit))

    async def arguments(self, entry: Entry) -> Arguments:
        """Masked: pass them through `refill` before sending."""
        return await self.file.ask(partial(_read_arguments, entry))

    async def call(self, entry: Entry) -> PastCall:
        outcome = await self.file.ask(partial(_read_outcome, entry))
        return PastCall(entry, await self.arguments(entry), outcome)

    async def outcome_bytes(self, entry: Entry) -> bytes:
        """The result or error as JSON; empty if the call was cancelled or is unfinished."""
        return await self.file.ask(lambda db: tables.read_part(db, entry.id, "outcome"))

    async def clear(self, scope: Scope | None = None) -> None:
        """Deletes the calls and kept form values of a scope, or all of them."""
        self.cleared.emit(scope)
        await self.file.erase(lambda db: tables.delete(db, scope))
        self.changed.emit()

    def _write(self, job: Callable[[Connection], object]) -> None:
        self.file.submit(job).add_done_callback(partial(_report, asyncio.get_event_loop()))
        self.changed.emit()


def _report(loop: asyncio.AbstractEventLoop, write: Future[object]) -> None:
    if not write.cancelled() and (error := write.exception()):
        context = {"message": "A call could not be kept in the history", "exception": error}
        loop.call_soon_threadsafe(loop.call_exception_handler, context)


def _begin(begun: _Begun, db: Connection) -> int:
    """Adds the call's row, unless this store has it: the store may change while a call runs."""
    if not begun.row or begun.row[0] is not db:
        arguments = begun.mask(begun.arguments)
        begun.masker.learn(begun.arguments)  # the result may echo them
        start, data = printable(preview(arguments, PREVIEW_CHARACTERS)), encode(arguments)
        db.execute("BEGIN IMMEDIATE")
        call = tables.add_call(db, begun.scope, begun.time, start, data)
        db.commit()
        begun.row = (db, call)
    return begun.row[1]


def _end(
    file: HistoryFile, max_bytes: int, begun: _Begun, outcome: Outcome, seconds: float, db: Connection
) -> None:
    call = _begin(begun, db)
    status, body = _stored(outcome)
    view = memoryview(body)
    if len(view) > PIECE_BYTES:
        file.closing.wait(LARGE_WAIT_SECONDS)
    # A join of bytes lets go of the GIL while it copies.
    data = b"".join([bytes(view[at : at + PIECE_BYTES]) for at in range(0, len(view), PIECE_BYTES)])
    data = begun.masker.mask_bytes(data)
    db.execute("BEGIN IMMEDIATE")
    tables.end_call(db, call, status, seconds, len(view) if isinstance(body, msgspec.Raw) else None, data)
    tables.drop_oldest(db, min(max_bytes, MAX_BYTES_IN_MEMORY) if file.is_memory(db) else max_bytes, call)


def _stored(outcome: Outcome) -> tuple[Status, msgspec.Raw | bytes]:
    match outcome:
        case Answered(result, is_error):
            return "tool_error" if is_error else "success", result
        case Refused(error=error):
            return "refused", error
        case Lost(reason, stderr):
            return "lost", encode({"reason": reason, "stderr": stderr})
        case Cancelled():
            return "cancelled", b""
        case _:
            assert_never(outcome)


def _read_arguments(entry: Entry, db: Connection) -> Arguments:
    arguments: Arguments = decode(_read(db, entry, "arguments"))
    return arguments


def _read_outcome(entry: Entry, db: Connection) -> Outcome:
    if entry.status == "unfinished":
        return Lost("No answer was recorded: the call is still running, or MCP Deck ended first.")
    if entry.status == "cancelled":
        return Cancelled()
    data = _read(db, entry, "outcome")
    if entry.status == "lost":
        return Lost(**json.loads(data))
    raw = msgspec.Raw(data)
    if entry.status == "refused":
        error = members(raw)
        return Refused(member(error, "code", int, 0), member(error, "message", str, ""), raw)
    return Answered(raw, entry.status == "tool_error")


def _read(db: Connection, entry: Entry, part: tables.Part) -> bytes:
    data = tables.read_part(db, entry.id, part)
    if not data:
        raise DeckError("That call is no longer in the history.")
    return data
