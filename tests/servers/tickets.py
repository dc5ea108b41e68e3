"""A small, plausible server for the screenshots."""

import sys
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

server = MCPServer("tickets", version="0.4.1", log_level="CRITICAL")
READ_ONLY = ToolAnnotations(read_only_hint=True)


class Ticket(BaseModel):
    id: int
    title: str
    state: str
    labels: list[str]


class Found(BaseModel):
    total: int
    tickets: list[Ticket]


TICKETS = [
    Ticket(id=9007199254740993, title="Login timeout after 30 s", state="open", labels=["auth", "web"]),
    Ticket(id=4102, title="Login timeout is not logged", state="open", labels=["auth"]),
]


@server.tool(annotations=READ_ONLY)
def search_tickets(
    query: str,
    state: Literal["open", "closed", "all"] | None = None,
    labels: list[str] | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
) -> Found:
    """Find tickets by text and state, newest first."""
    found = [ticket for ticket in TICKETS if query.lower() in ticket.title.lower()][:limit]
    return Found(total=len(found), tickets=found)


@server.tool(annotations=READ_ONLY)
def get_ticket(id: int) -> Ticket:
    """One ticket with its labels"""
    for ticket in TICKETS:
        if ticket.id == id:
            return ticket
    raise ToolError(f"There is no ticket {id}")


@server.tool()
def create_ticket(title: str) -> Ticket:
    """Open a new ticket"""
    TICKETS.append(Ticket(id=len(TICKETS), title=title, state="open", labels=[]))
    return TICKETS[-1]


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def delete_ticket(id: int) -> str:
    """Remove a ticket for good"""
    TICKETS.remove(get_ticket(id))
    return "Removed"


print(f"loaded {len(TICKETS)} tickets", file=sys.stderr)
server.run()
