"""The same tools on either major version of the Python SDK, at the port in PORT.

Its argument is the transport.
"""

import asyncio
import os
import sys
from importlib.metadata import version
from typing import Annotated

from pydantic import BaseModel


class Guest(BaseModel):
    name: str


address = {"host": "127.0.0.1", "port": int(os.environ["PORT"])}

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import Context, FastMCP

    server, options = FastMCP("peer", **address), {}

    @server.tool()
    async def greet(ctx: Context) -> str:
        reply = await ctx.elicit("Who is there?", Guest)
        return f"Name: {reply.data.name}"

else:
    from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve

    server, options = MCPServer("peer"), address

    def ask() -> Elicit[Guest]:
        return Elicit("Who is there?", Guest)

    @server.tool()
    def greet(guest: Annotated[Guest, Resolve(ask)]) -> str:
        return f"Name: {guest.name}"


@server.tool()
def add(a: int, b: int) -> str:
    return f"The sum is {a + b}"


@server.tool()
async def work(duration: float, steps: int, ctx: Context) -> str:
    try:
        for step in range(1, steps + 1):
            await asyncio.sleep(duration / steps)
            await ctx.report_progress(step, steps)
    except asyncio.CancelledError:
        print("work was cancelled", flush=True)
        raise
    return "The work is completed"


server.run(sys.argv[1], **options)
