"""`mcp-deck test`"""

import click

from manager.base.errors import DeckError


@click.command("test")
def command() -> None:
    """Run saved calls and check their results."""
    raise DeckError("There are no saved calls.")
