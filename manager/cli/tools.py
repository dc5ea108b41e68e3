"""`mcp-deck tools`"""

from typing import TYPE_CHECKING

import click

from manager.base.text import one_line
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option

if TYPE_CHECKING:
    from manager.workspace.server import Server
    from manager.workspace.tools import Tool


@click.command("tools")
@with_target
@json_option
def command(target: Target, as_json: bool) -> None:
    """List a server's tools."""

    async def list_tools(server: "Server") -> int:
        from manager.cli.listed import print_listed

        tools = await server.tools.get()
        return print_listed(tools, _cells, f"{server.name} has no tools.", as_json=as_json)

    target.run(list_tools)


def _cells(tool: "Tool") -> tuple[str, ...]:
    return one_line(tool.name) or "(no name)", one_line(tool.description, 100)
