"""`mcp-deck resources`"""

from typing import TYPE_CHECKING

import click

from manager.base.text import one_line
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option

if TYPE_CHECKING:
    from manager.workspace.resources import Resource
    from manager.workspace.server import Server


@click.command("resources")
@with_target
@json_option
def command(target: Target, as_json: bool) -> None:
    """List a server's resources, then its resource templates."""

    async def list_resources(server: "Server") -> int:
        from manager.cli.listed import print_listed

        resources = [*await server.offerings.resources.get(), *await server.offerings.templates.get()]
        return print_listed(resources, _cells, f"{server.name} has no resources.", as_json=as_json)

    target.run(list_resources)


def _cells(resource: "Resource") -> tuple[str, ...]:
    uri, kind = one_line(resource.key, 2000) or "(no URI)", resource.get("mimeType", str, "")
    return uri, one_line(resource.name, 60), one_line(kind, 60), one_line(resource.description, 100)
