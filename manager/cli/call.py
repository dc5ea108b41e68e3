"""`mcp-deck call`"""

import difflib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from manager.base.errors import DeckError
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option
from manager.cli.output import warn

if TYPE_CHECKING:
    from manager.workspace.server import Server


@click.command("call")
@with_target
@click.argument("tool_name", metavar="TOOL")
@click.argument("assignments", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--args", "arguments_json", metavar="JSON", help="Arguments as JSON; @FILE or - reads them.")
@json_option
def command(
    target: Target, tool_name: str, assignments: tuple[str, ...], arguments_json: str | None, as_json: bool
) -> None:
    """Call a tool. Each NAME=VALUE takes its type from the tool's schema, and overrides --args."""
    given = _read_arguments(arguments_json) if arguments_json is not None else {}

    async def call_tool(server: "Server") -> int:
        from manager.cli.outcome import finish_call
        from manager.schema.arguments import parse_assignments

        arguments = given
        if assignments:
            await server.tools.get()
            tool = server.tool(tool_name)
            arguments = given | parse_assignments(tool.input_schema if tool else {}, assignments)
        # An unlisted tool is called all the same: how a server answers that is worth testing too.
        status = await finish_call(server.call_tool(tool_name, arguments), server.masker, as_json=as_json)
        names = [tool.name for tool in server.tools.items or ()] if status else []
        if names and tool_name not in names:
            near = difflib.get_close_matches(tool_name, names, n=1)
            hint = f" Did you mean {near[0]}?" if near else ""
            warn(f"{server.name} lists no tool named {tool_name}.{hint}")
        return status

    target.run(call_tool)


def _read_arguments(source: str) -> dict[str, Any]:
    from manager.schema.arguments import parse_arguments

    if source == "-":
        return parse_arguments(sys.stdin.buffer.read())
    if not source.startswith("@"):
        return parse_arguments(source)
    try:
        return parse_arguments(Path(source[1:]).read_bytes())
    except OSError as error:
        raise DeckError(f"Cannot read {source[1:]}: {error.strerror}.") from error
