"""All that a server offers, and the resources that the person follows. It outlasts the server's runs."""

import asyncio
from contextlib import suppress
from typing import Any

from manager.base.errors import DeckError
from manager.base.events import Event
from manager.base.tasks import spawn
from manager.client.connection import Connection
from manager.client.replies import member, members
from manager.traffic.message import Message
from manager.workspace.listing import Listing
from manager.workspace.prompts import Prompt
from manager.workspace.resources import Resource, Template
from manager.workspace.tools import Tool


class Offerings:
    def __init__(self, *, eager: bool) -> None:
        """Unless `eager`, only tools are listed without being asked for."""
        self.tools = Listing("tools", "tools/list", "tools", Tool, eager=True)
        self.resources = Listing("resources", "resources/list", "resources", Resource, eager=eager)
        self.templates = Listing(
            "resources", "resources/templates/list", "resourceTemplates", Template, eager=eager, optional=True
        )
        self.prompts = Listing("prompts", "prompts/list", "prompts", Prompt, eager=eager)
        self.listings: tuple[Listing[Any], ...] = (self.tools, self.resources, self.templates, self.prompts)
        self.subscriptions: set[str] = set()
        self.resource_updated: Event[[str]] = Event()
        self._resubscribe = asyncio.Event()

    def begin(self, connection: Connection) -> list[asyncio.Task[None]]:
        """Starts the tasks that keep it all up to date. The run cancels them."""
        info, work = connection.info, []
        if info.stateless:
            work.append(self._listen(connection))
        elif self.subscriptions:
            work.append(self._subscribe_again(connection))
        for listing in self.listings:
            # A server that declares nothing at all has most likely forgotten its tools.
            if info.offers(listing.capability) or (listing is self.tools and not info.capabilities):
                listing.settled.clear()
                work.append(listing.follow(connection))
            else:
                listing.set_unoffered()
        return list(map(spawn, work))

    async def subscribe(self, connection: Connection, uri: str, wanted: bool) -> None:
        if not connection.info.stateless:
            await connection.request(
                "resources/subscribe" if wanted else "resources/unsubscribe", {"uri": uri}
            )
        (self.subscriptions.add if wanted else self.subscriptions.discard)(uri)
        self._resubscribe.set()

    def notice(self, message: Message) -> None:
        if message.method == "notifications/resources/updated":
            self.resource_updated.emit(member(members(message.params), "uri", str, ""))
        for listing in self.listings:
            if message.method == f"notifications/{listing.capability}/list_changed":
                listing.mark_stale()

    async def _listen(self, connection: Connection) -> None:
        """A stateless server tells of changes only while a request for them is open."""
        kinds = ("tools", "resources", "prompts")
        lists = {f"{kind}ListChanged": True for kind in kinds if connection.info.offers(kind, "listChanged")}
        while True:
            self._resubscribe.clear()
            wanted = lists | (
                {"resourceSubscriptions": sorted(self.subscriptions)} if self.subscriptions else {}
            )
            listening = spawn(connection.listen(wanted)) if wanted else None
            try:
                await self._resubscribe.wait()
            finally:
                if listening:
                    listening.cancel()

    async def _subscribe_again(self, connection: Connection) -> None:
        for uri in sorted(self.subscriptions):
            self.subscriptions.discard(uri)
            with suppress(DeckError):  # it then shows as not followed, and the traffic says why
                await self.subscribe(connection, uri, True)
