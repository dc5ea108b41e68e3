"""All that a server offers, and the resources that the person follows. It outlasts the server's runs."""

import asyncio
from typing import Any

from manager.base.tasks import spawn
from manager.client.connection import Connection
from manager.traffic.message import Message
from manager.workspace.listing import Listing
from manager.workspace.prompts import Prompt
from manager.workspace.resources import Resource, Template
from manager.workspace.subscriptions import Subscriptions
from manager.workspace.tool_memory import ToolMemory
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
        self.subscriptions = Subscriptions()
        self.memory = ToolMemory(self.tools, self.listings)

    def begin(self, connection: Connection) -> list[asyncio.Task[None]]:
        """Starts the tasks that keep it all up to date. The run cancels them."""
        info, work = connection.info, [self.subscriptions.keep(connection)]
        for listing in self.listings:
            # A server that declares nothing at all has most likely forgotten its tools.
            if info.offers(listing.capability) or (listing is self.tools and not info.capabilities):
                listing.expect()
                work.append(listing.follow(connection))
            else:
                listing.set_unoffered()
        return list(map(spawn, work))

    def notice(self, message: Message) -> None:
        self.subscriptions.notice(message)
        for listing in self.listings:
            if message.method == f"notifications/{listing.capability}/list_changed":
                listing.mark_stale()
