"""`mcp-deck call`"""

from typing import TYPE_CHECKING

import click

from manager.cli.connected import Target, with_target
from manager.cli.options import json_option
from manager.cli.tool_arguments import AskedTool, with_tool

if TYPE_CHECKING:
    from manager.workspace.server import Server


@click.command("call")
@with_target
@with_tool
@json_option
def command(target: Target, tool: AskedTool, as_json: bool) -> None:
    """Call a tool. Each NAME=VALUE takes its type from the tool's schema, and overrides --args."""

    async def call_tool(server: "Server") -> int:
        from manager.cli.outcome import finish_call

        # An unlisted tool is called all the same: how a server answers that is worth testing too.
        call = server.call_tool(tool.name, await tool.arguments(server))
        status = await finish_call(call, server.masker, as_json=as_json)
        if status:
            tool.warn_if_unlisted(server)
        return status

    target.run(call_tool)
