"""`mcp-deck list`"""

from pathlib import Path

import click

from manager.base.masking import mask_args, mask_named, mask_url
from manager.cli.options import config_option, json_option
from manager.cli.output import say_json, say_table, warn
from manager.config.catalog import load_catalog
from manager.config.model import ServerDefinition, spelled_out


@click.command("list")
@config_option
@json_option
def command(config_files: tuple[Path, ...], as_json: bool) -> None:
    """List the configured servers. Runs nothing."""
    catalog = load_catalog(Path.cwd(), config_files)
    catalog.require_readable()
    for fault in (*catalog.faults, *catalog.warnings):
        warn(str(fault))
    if as_json:
        say_json([_record(server) for server in catalog.servers])
    elif catalog.servers:
        say_table([("NAME", "SOURCE", "TRANSPORT", "COMMAND OR URL"), *map(_row, catalog.servers)])
    else:
        warn("No servers found.")


def _row(server: ServerDefinition) -> tuple[str, ...]:
    name = (
        spelled_out(server.name) + " (disabled)" * server.disabled + " (dev container)" * server.in_container
    )
    name += " (watched)" * bool(server.tap)
    return name, spelled_out(server.source_label), server.transport, server.command_line


def _record(server: ServerDefinition) -> dict[str, object]:
    program, *args = mask_args([server.command, *server.args])
    return {
        "name": server.name,
        "source": server.source_label,
        "transport": server.transport,
        "command": program or None,
        "args": args,
        "env": {name: value and mask_named(name, value) for name, value in server.env.items()},
        "url": mask_url(server.url) or None,
        "headers": {name: mask_named(name, value) for name, value in server.headers.items()},
        "disabled": server.disabled,
        "in_container": server.in_container,
        "tap": server.tap and mask_args(server.tap.program),
        "client": server.source.client or None,
        "file": server.source.path and str(server.source.path),
        "line": server.source.path and server.line,
    }
