"""`mcp-deck add`"""

import click

command = click.Command("add")
