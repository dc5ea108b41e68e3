"""`mcp-deck check`"""

import click

command = click.Command("check")
