"""`mcp-deck watch`"""

from pathlib import Path

import click

from manager.cli.options import config_option
from manager.cli.output import say, warn


@click.command("watch")
@click.argument("server")
@click.option("--stop", is_flag=True, help="Put the entry back as it was.")
@click.option("--dry-run", is_flag=True, help="Show the change and write nothing.")
@config_option
def command(server: str, stop: bool, dry_run: bool, config_files: tuple[Path, ...]) -> None:
    """Rewrite SERVER's entry so that its own client's traffic is recorded."""
    # Late: `--help` imports every command.
    from manager.config import tapping
    from manager.config.catalog import load_catalog
    from manager.config.clients import owner_title

    catalog = load_catalog(Path.cwd(), config_files)
    catalog.require_readable()
    definition = catalog.find(server)
    change = tapping.stop_watching(definition) if stop else tapping.watch(definition)
    say(change.diff().rstrip("\n"))
    for note in change.notes:
        warn(f"Note: {note}")
    if not dry_run:
        change.apply()
        did, client = "Stopped watching" if stop else "Watching", owner_title(definition.source.client)
        warn(f'{did} "{change.name}". Restart it in {client} to apply that.')
