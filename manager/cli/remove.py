"""`mcp-deck remove`"""

from pathlib import Path

import click

from manager.cli.options import config_option
from manager.cli.output import warn


@click.command("remove")
@click.argument("server")
@config_option
def command(server: str, config_files: tuple[Path, ...]) -> None:
    """Remove SERVER from its config file, keeping a backup."""
    # Late: `--help` imports every command.
    from manager.config.catalog import load_catalog
    from manager.config.editing.operations import remove

    catalog = load_catalog(Path.cwd(), config_files)
    catalog.require_readable()
    change = remove(catalog.find(server, skipped_too=True))
    change.apply()
    warn(f'Removed "{change.name}" from {change.path}. The file as it was: {change.backup}')
