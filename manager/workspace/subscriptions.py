"""Asking a server to tell of changes, in either era. What the person follows outlasts a restart."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from manager.base.errors import DeckError, ServerError
from manager.base.events import Event
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.client.replies import member, members
from manager.traffic.message import Message

if TYPE_CHECKING:
    from manager.client.connection import Connection

ACKNOWLEDGE_SECONDS = 3  # after which a silent server is taken to have agreed

_ACKNOWLEDGED = "notifications/subscriptions/acknowledged"


class Subscriptions:
    def __init__(self) -> None:
        self.uris: set[str] = set()
        self.updated_at: dict[str, float] = {}  # by followed URI: when the server last said that it changed
        self.changed: Event[[]] = Event()
        # A stateless server tells only while a request is open. One for each URI, so that no other has a gap.
        self._streams: dict[str, asyncio.Task[DeckError | None]] = {}
        self._opening = asyncio.Lock()  # so that the next acknowledgement is known to be ours
        self._agreed: asyncio.Future[dict[str, Any]] | None = None

    async def keep(self, connection: "Connection") -> None:
        """Lasts as long as the run."""
        info, lists = connection.info, None
        kinds = [kind for kind in ("tools", "resources", "prompts") if info.offers(kind, "listChanged")]
        try:
            if info.stateless and kinds:
                async with self._opening:
                    lists = spawn(connection.listen({f"{kind}ListChanged": True for kind in kinds}))
                    await self._acknowledgement(lists)
            for uri in sorted(self.uris):
                with suppress(DeckError):  # it then shows as not followed, and the traffic says why
                    await self.follow(connection, uri)
            await asyncio.Event().wait()
        finally:
            for stream in filter(None, (lists, *self._streams.values())):
                stream.cancel()
            self._streams.clear()

    async def follow(self, connection: "Connection", uri: str) -> None:
        self.uris.add(uri)  # an update may come in the same breath as the answer
        self.changed.emit()
        try:
            if connection.info.stateless:
                await self._open_stream(connection, uri)
            else:
                await connection.request("resources/subscribe", {"uri": uri})
        except DeckError:
            self._forget(uri)
            raise

    async def unfollow(self, connection: "Connection", uri: str) -> None:
        self._forget(uri)
        if not connection.info.stateless:
            await connection.request("resources/unsubscribe", {"uri": uri})

    def notice(self, message: Message) -> None:
        if message.method == "notifications/resources/updated":
            changed = member(members(message.params), "uri", str, "")
            for uri in self.uris:
                if changed == uri or changed.startswith(uri.removesuffix("/") + "/"):  # or a part of it
                    self.updated_at[uri] = time.time()
                    self.changed.emit()
        elif message.method == _ACKNOWLEDGED and self._agreed and not self._agreed.done():
            self._agreed.set_result(member(members(message.params), "notifications", dict, {}))

    async def _open_stream(self, connection: "Connection", uri: str) -> None:
        async with self._opening:
            if uri in self._streams or uri not in self.uris:
                return
            stream = self._streams[uri] = spawn(self._listen(connection, uri))
            agreed = await self._acknowledgement(stream)
        if stream.done() and not stream.cancelled() and (error := stream.result()):
            raise error
        if agreed is not None and not agreed.get("resourceSubscriptions"):
            raise DeckError(f"The server did not agree to tell of changes to {one_line(uri)}.")

    async def _listen(self, connection: "Connection", uri: str) -> DeckError | None:
        refusal = None
        try:
            await connection.request(
                "subscriptions/listen", {"notifications": {"resourceSubscriptions": [uri]}}
            )
        except ServerError as error:
            return error  # it is followed again at the next start
        except DeckError as error:
            refusal = error
        self._streams.pop(uri, None)
        self._forget(uri)
        return refusal

    async def _acknowledgement(self, stream: asyncio.Future[Any]) -> dict[str, Any] | None:
        self._agreed = agreed = asyncio.get_running_loop().create_future()
        await asyncio.wait([agreed, stream], timeout=ACKNOWLEDGE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        return agreed.result() if agreed.done() else None

    def _forget(self, uri: str) -> None:
        self.uris.discard(uri)
        self.updated_at.pop(uri, None)
        if stream := self._streams.pop(uri, None):
            stream.cancel()
        self.changed.emit()
