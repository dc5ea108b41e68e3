"""All that a server offers, and the resources that the person follows. It outlasts the server's runs."""

import asyncio
from typing import TYPE_CHECKING, Any

from manager.base.tasks import spawn
from manager.traffic.message import Message
from manager.workspace.listing import Listing
from manager.workspace.prompts import Prompt
from manager.workspace.resources import Resource, Template
from manager.workspace.subscriptions import Subscriptions
from manager.workspace.tool_memory import ToolMemory
from manager.workspace.tools import Tool

if TYPE_CHECKING:
    from manager.client.connection import Connection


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
        self.subscriptions = Subscriptions()
        self.memory = ToolMemory(self.tools, self.listings)
        self._followed: list[Listing[Any]] = []
        self._subscribing: asyncio.Task[None] | None = None

    def begin(self, connection: "Connection") -> list[asyncio.Task[None]]:
        """Starts the tasks that keep it all up to date. The run cancels them."""
        self._followed, self._subscribing = [], None
        return self.renew(connection)

    def renew(self, connection: "Connection") -> list[asyncio.Task[None]]:
        """Like `begin`, for a new session in the same run."""
        self._subscribing = spawn(self._subscribe(connection, self._subscribing))
        info, tasks = connection.info, [self._subscribing]
        for listing in self.listings:
            if listing in self._followed:
                listing.mark_stale()
            # A server that declares nothing at all has most likely forgotten its tools.
            elif info.offers(listing.capability) or (listing is self.tools and not info.capabilities):
                self._followed.append(listing)
                listing.expect()
                tasks.append(spawn(listing.follow(connection)))
            else:
                listing.set_unoffered()
        return tasks

    async def _subscribe(self, connection: "Connection", earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            earlier.cancel()
            await asyncio.wait([earlier])
        await self.subscriptions.keep(connection)

    def notice(self, message: Message) -> None:
        self.subscriptions.notice(message)
        for listing in self.listings:
            if message.method == f"notifications/{listing.capability}/list_changed":
                listing.mark_stale()
