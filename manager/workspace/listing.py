"""One of a server's lists, kept up to date while the server runs."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from manager.base.errors import DeckError, ServerError
from manager.base.events import Event
from manager.client.replies import RequestRefused

if TYPE_CHECKING:
    from manager.client.connection import Connection

Item = TypeVar("Item")

# A server that announces a change after every listing must not keep us spinning.
RELIST_PAUSE_SECONDS = 0.2
METHOD_NOT_FOUND = -32601


class Listing(Generic[Item]):
    def __init__(
        self,
        capability: str,
        method: str,
        key: str,
        wrap: Callable[[msgspec.Raw], Item],
        *,
        eager: bool,
        optional: bool = False,
    ) -> None:
        """A server that lacks the method of an `optional` list has none of its items."""
        self.capability = capability
        self.items: list[Item] | None = None  # None until first listed; kept after a stop
        self.error: DeckError | None = None
        self.fresh = False  # the items are those of the latest run
        self.changed: Event[[]] = Event()
        self.settled = asyncio.Event()  # this run's first listing has ended, well or badly
        self._method = method
        self._key = key
        self._wrap = wrap
        self._optional = optional
        self._stale = asyncio.Event()
        self._wanted = asyncio.Event()
        if eager:
            self._wanted.set()

    def mark_stale(self) -> None:
        self._stale.set()

    def expect(self) -> None:
        """A new run is about to list."""
        self.error, self.fresh = None, False
        self.settled.clear()

    def set_unoffered(self) -> None:
        self.fresh = True
        if self.items != [] or self.error:
            self._show([], None)

    async def follow(self, connection: "Connection") -> None:
        """Lists now, and again after each change."""
        try:
            await self._wanted.wait()
            while True:
                self._stale.clear()
                try:
                    listed = await connection.list_all(self._method, self._key)
                except ServerError as error:
                    self.error = error
                    self.settled.set()
                    self.changed.emit()
                except DeckError as error:
                    lacking = isinstance(error, RequestRefused) and error.code == METHOD_NOT_FOUND
                    self._show([], None if lacking and self._optional else error)
                else:
                    self._show(list(map(self._wrap, listed)), None)
                await asyncio.sleep(RELIST_PAUSE_SECONDS)
                await self._stale.wait()
        finally:
            self.settled.set()

    async def get(self) -> list[Item]:
        self._wanted.set()
        await self.settled.wait()
        if self.error:
            raise self.error
        if self.items is None or not self.fresh:
            raise ServerError(f"The server ended before it answered {self._method}.")
        return self.items

    def _show(self, items: list[Item], error: DeckError | None) -> None:
        self.items, self.error, self.fresh = items, error, True
        self.settled.set()
        self.changed.emit()
