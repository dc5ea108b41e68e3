"""A reader's connection. Rows come back as one JSON value: each row of a cursor hands over the GIL."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from time import monotonic
from typing import Any, TypeVar

import msgspec

from manager.traffic.database import FAILURES, Database, is_busy

T = TypeVar("T")
Values = Sequence[object] | dict[str, object]

WANTED = "IN (SELECT value FROM json_each(?))"  # takes `as_json(ids)`
_WAIT_SECONDS = 5.0


class Session:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.is_in_memory = False
        self._connection: sqlite3.Connection | None = None

    def json(self, sql: str, values: Values = ()) -> list[Any]:
        rows = self.rows(sql, values)
        return msgspec.json.decode(rows[0][0], type=list) if rows else []

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        return self.attempt(lambda connection: connection.execute(sql, values).fetchall(), [])

    def attempt(self, read: Callable[[sqlite3.Connection], T], nothing: T) -> T:
        if self.database.is_in_memory != self.is_in_memory:
            self.close()
            self.is_in_memory = not self.is_in_memory
        deadline = monotonic() + _WAIT_SECONDS
        while True:
            try:
                self._connection = self._connection or self.database.connect(_WAIT_SECONDS, self.is_in_memory)
                return read(self._connection)
            except sqlite3.ProgrammingError:
                raise
            except FAILURES as error:
                # SQLite does not wait when two connections turn a new file to WAL at once.
                if not is_busy(error) or monotonic() > deadline:
                    self.database.give_up(error)
                    return nothing

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def as_json(ids: Iterable[int]) -> str:
    return msgspec.json.encode(list(ids)).decode()
