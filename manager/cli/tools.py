"""`mcp-deck tools`"""

from typing import TYPE_CHECKING

import click

from manager.base.text import one_line
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option
from manager.cli.output import say_table, warn

if TYPE_CHECKING:
    from manager.workspace.server import Server


@click.command("tools")
@with_target
@json_option
def command(target: Target, as_json: bool) -> None:
    """List a server's tools."""

    async def list_tools(server: "Server") -> int:
        import msgspec

        from manager.cli.results import print_result

        tools = await server.tools.get()
        if as_json:
            print_result(msgspec.Raw(msgspec.json.encode([tool.raw for tool in tools])), as_json=True)
        elif tools:
            say_table(
                [(one_line(tool.name) or "(no name)", one_line(tool.description, 100)) for tool in tools]
            )
        else:
            warn(f"{server.name} has no tools.")
        return 0

    target.run(list_tools)
