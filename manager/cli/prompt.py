"""`mcp-deck prompt`"""

from typing import TYPE_CHECKING

import click

from manager.cli.connected import Target, with_target
from manager.cli.options import json_option

if TYPE_CHECKING:
    from manager.workspace.server import Server


@click.command("prompt")
@with_target
@click.argument("name")
@click.argument("assignments", metavar="[NAME=VALUE]...", nargs=-1)
@json_option
def command(target: Target, name: str, assignments: tuple[str, ...], as_json: bool) -> None:
    """Get a prompt's messages. Every value is sent as a string."""
    from manager.schema.arguments import parse_assignments

    arguments = parse_assignments({"type": "object", "additionalProperties": {"type": "string"}}, assignments)

    async def get_prompt(server: "Server") -> int:
        from manager.cli.outcome import finish_call
        from manager.workspace.prompts import prompt_call

        return await finish_call(server.perform(prompt_call(name, arguments)), server.masker, as_json=as_json)

    target.run(get_prompt)
