"""The history's rows. Every function runs on the history's thread."""

from sqlite3 import Connection
from typing import Literal

import msgspec

from manager.workspace.history.file import read_name, stored_name

Status = Literal["unfinished", "success", "tool_error", "refused", "lost", "cancelled"]
Part = Literal["arguments", "outcome"]

PIECE_BYTES = 1_000_000


class Scope(msgspec.Struct, frozen=True):
    """The calls of one server, or of one of its tools."""

    server_key: str
    tool_name: str | None = None

    @property
    def condition(self) -> str:
        return "server_key = ?" if self.tool_name is None else "server_key = ? AND tool = ?"

    @property
    def values(self) -> tuple[str | bytes, ...]:
        return (self.server_key, *([] if self.tool_name is None else [stored_name(self.tool_name)]))


class Entry(msgspec.Struct, frozen=True):
    id: int
    tool_name: str
    time: float
    preview: str  # the start of its masked arguments
    status: Status
    seconds: float | None
    size: int | None  # of what the server sent


class Extent(msgspec.Struct, frozen=True):
    count: int = 0
    newest: int = 0
    added: int = 0  # how many of them follow the id that was asked about


def add_call(db: Connection, scope: Scope, time: float, preview: str, arguments: bytes) -> int:
    (call,) = db.execute(
        "INSERT INTO calls (server_key, tool, time, preview, status) VALUES (?, ?, ?, ?, 'unfinished')"
        " RETURNING id",
        (*scope.values, time, preview),
    ).fetchall()[0]
    _add_part(db, call, "arguments", arguments)
    return int(call)


def end_call(
    db: Connection, call: int, status: Status, seconds: float, size: int | None, data: bytes
) -> None:
    change = "UPDATE calls SET status = ?, seconds = ?, size = ? WHERE id = ?"
    if db.execute(change, (status, seconds, size, call)).rowcount:  # else it was cleared meanwhile
        _add_part(db, call, "outcome", data)


def replace_part(db: Connection, call: int, part: Part, data: bytes) -> None:
    db.execute("DELETE FROM pieces WHERE call = ? AND part = ?", (call, part))
    _add_part(db, call, part, data)


def _add_part(db: Connection, call: int, part: Part, data: bytes) -> None:
    view = memoryview(data)
    pieces = ((call, part, view[at : at + PIECE_BYTES]) for at in range(0, len(view), PIECE_BYTES))
    db.executemany("INSERT INTO pieces VALUES (?, ?, ?)", pieces)


def read_part(db: Connection, call: int, part: Part) -> bytes:
    rows = db.execute("SELECT data FROM pieces WHERE call = ? AND part = ? ORDER BY rowid", (call, part))
    return b"".join([data for (data,) in rows])


def drop_oldest(db: Connection, max_bytes: int, spared: int) -> None:
    used = (
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    while db.execute(used).fetchone()[0] > max_bytes:
        oldest = db.execute("SELECT id FROM calls WHERE id != ? ORDER BY id LIMIT 1", (spared,)).fetchone()
        if not oldest:
            return
        db.execute("DELETE FROM pieces WHERE call = ?", oldest)
        db.execute("DELETE FROM calls WHERE id = ?", oldest)


def delete(db: Connection, scope: Scope | None) -> None:
    condition, values = (scope.condition, scope.values) if scope else ("1", ())
    db.execute("BEGIN IMMEDIATE")
    db.execute(f"DELETE FROM pieces WHERE call IN (SELECT id FROM calls WHERE {condition})", values)
    db.execute(f"DELETE FROM calls WHERE {condition}", values)
    db.execute(f"DELETE FROM drafts WHERE {condition}", values)


def extent(db: Connection, scope: Scope, after: int) -> Extent:
    query = f"SELECT count(*), max(id), sum(id > ?) FROM calls WHERE {scope.condition}"
    return Extent(*(number or 0 for number in db.execute(query, (after, *scope.values)).fetchone()))


def entries(db: Connection, scope: Scope, newest: int, skip: int, limit: int) -> list[Entry]:
    rows = db.execute(
        "SELECT id, tool, time, preview, status, seconds, size FROM calls WHERE id IN"
        f" (SELECT id FROM calls WHERE {scope.condition} AND id <= ? ORDER BY id DESC LIMIT ? OFFSET ?)"
        " ORDER BY id DESC",
        (*scope.values, newest, limit, skip),
    )
    return [Entry(call, read_name(tool), *rest) for call, tool, *rest in rows]
