"""What each tool's form holds, across restarts of its server and of the app."""

import asyncio
from functools import partial
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.schema.values import Unparsed, decode, encode
from manager.workspace.history.file import read_name
from manager.workspace.history.masks import Arguments, is_masked, masked, without
from manager.workspace.history.store import History
from manager.workspace.history.tables import Scope

if TYPE_CHECKING:
    from manager.workspace.server import Server

WRITE_AFTER_SECONDS = 1
MAX_DRAFT_BYTES = 100_000  # it is decoded as its form opens
MAX_TOTAL_BYTES = 10_000_000


class _Draft(NamedTuple):
    value: Arguments
    masker: Masker
    marked: frozenset[str]


class Drafts:
    """`get` and `put` touch only memory."""

    def __init__(self, history: History) -> None:
        self._file = history.file
        self._typed: dict[Scope, Arguments] = {}  # in this run of the app, secrets included
        self._kept: dict[Scope, bytes] = {}  # from earlier runs
        self._unwritten: dict[Scope, _Draft] = {}
        self._timer: asyncio.TimerHandle | None = None
        history.cleared.connect(self._forget)

    async def load(self) -> None:
        self._kept = await self._file.ask(_read)

    def get(self, server: "Server", tool_name: str) -> Arguments | None:
        scope = Scope(server.key, tool_name)
        if scope not in self._typed and scope in self._kept:
            try:
                self._typed[scope] = decode(self._kept.pop(scope))
            except DeckError:
                return None  # a damaged value must not keep its form from opening
        return self._typed.get(scope)

    def put(self, server: "Server", tool_name: str, value: Arguments) -> None:
        scope = Scope(server.key, tool_name)
        self._typed[scope] = value
        self._unwritten[scope] = _Draft(value, server.masker, server.marked_secret(tool_name))
        self._timer = self._timer or asyncio.get_event_loop().call_later(WRITE_AFTER_SECONDS, self.flush)

    def flush(self) -> None:
        """Hands what has changed to the history's thread."""
        if self._timer:
            self._timer.cancel()
        unwritten, self._unwritten, self._timer = self._unwritten, {}, None
        if unwritten:
            self._file.submit(partial(_write, unwritten))

    def _forget(self, cleared: Scope | None) -> None:
        for drafts in (self._typed, self._kept, self._unwritten):
            for scope in list(drafts):
                if cleared in (None, scope, Scope(scope.server_key)):
                    del drafts[scope]


def _read(db: Connection) -> dict[Scope, bytes]:
    rows = db.execute("SELECT server_key, tool, value FROM drafts")
    return {Scope(server_key, read_name(tool)): value for server_key, tool, value in rows}


def _write(drafts: dict[Scope, _Draft], db: Connection) -> None:
    rows = [(*scope.values, _storable(*draft)) for scope, draft in drafts.items()]
    db.execute("BEGIN IMMEDIATE")
    db.executemany("REPLACE INTO drafts VALUES (?, ?, ?)", rows)
    db.execute(
        "DELETE FROM drafts WHERE rowid IN (SELECT id FROM (SELECT rowid AS id,"
        " sum(length(value)) OVER (ORDER BY rowid DESC) AS total FROM drafts) WHERE total > ?)",
        (MAX_TOTAL_BYTES,),
    )


def _storable(value: Arguments, masker: Masker, marked: frozenset[str]) -> bytes:
    if not isinstance(value, dict):
        return b"{}"
    # Text that does not parse yet is left out: there is no telling which part of it is a secret.
    parsed, _ = without(value, lambda part: isinstance(part, Unparsed))
    public, _ = without(masked(masker, parsed, marked), is_masked)
    sizes = {name: len(encode({name: member})) for name, member in public.items()}
    total = sum(sizes.values())
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if total > MAX_DRAFT_BYTES:
            total -= sizes[name]
            del public[name]
    return encode(public)
