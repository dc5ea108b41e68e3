"""`mcp-deck trust`"""

import sys
from pathlib import Path

import click

from manager.base.errors import DeckError
from manager.cli.options import config_option
from manager.cli.output import say_table, warn
from manager.config.answers import withheld
from manager.config.catalog import load_catalog
from manager.config.trust import grant, is_trusted, review


@click.command("trust")
@click.argument("server")
@config_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even in a terminal.")
def command(server: str, config_files: tuple[Path, ...], yes: bool) -> None:
    """Show what a project's SERVER would run, and let it start.

    The trust ends when its entry changes. It also gives SERVER the stored secrets that it names.
    """
    catalog = load_catalog(Path.cwd(), config_files)
    catalog.require_readable()
    from manager.workspace.presets import with_variables

    definition = with_variables(catalog.find(server))
    say_table(review(definition))
    if is_trusted(definition) and not withheld(definition):
        warn(f"{definition.qualified_name} is already trusted.")
        return
    if not yes and sys.stdin.isatty() and not click.confirm("Trust this server?", err=True):
        raise DeckError(f"{definition.qualified_name} was not trusted.")
    grant(definition)
    until = "with the secrets above" if definition.source.trusted else "until its entry changes"
    warn(f"Trusted {definition.qualified_name} {until}.")
