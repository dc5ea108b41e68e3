"""`mcp-deck prompts`"""

from typing import TYPE_CHECKING

import click

from manager.base.text import one_line
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option

if TYPE_CHECKING:
    from manager.workspace.prompts import Prompt
    from manager.workspace.server import Server


@click.command("prompts")
@with_target
@json_option
def command(target: Target, as_json: bool) -> None:
    """List a server's prompts and their arguments; optional ones are in brackets."""

    async def list_prompts(server: "Server") -> int:
        from manager.cli.listed import print_listed

        prompts = await server.offerings.prompts.get()
        return print_listed(prompts, _cells, f"{server.name} has no prompts.", as_json=as_json)

    target.run(list_prompts)


def _cells(prompt: "Prompt") -> tuple[str, ...]:
    arguments = " ".join(blank.name if blank.required else f"[{blank.name}]" for blank in prompt.blanks)
    return one_line(prompt.name) or "(no name)", one_line(arguments), one_line(prompt.description, 100)
