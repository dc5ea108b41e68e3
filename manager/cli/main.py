"""The `mcp-deck` command. Each subcommand is imported only when it is asked for."""

import importlib
import sys
from typing import Any

import click

from manager import __version__
from manager.base.errors import DeckError
from manager.cli.output import warn

# name -> module in this package that defines `command`
COMMANDS = {
    "open": "open_window",
    "list": "list_servers",
    "tools": "tools",
    "call": "call",
    "resources": "resources",
    "read": "read",
    "prompts": "prompts",
    "prompt": "prompt",
    "test": "test",
    "repeat": "repeat",
    "ask": "ask",
    "traffic": "traffic",
    "tap": "tap_command",
    "watch": "watch",
    "trust": "trust",
    "login": "login",
    "logout": "logout",
    "add": "add",
    "remove": "remove",
    "check": "check",
    "doctor": "doctor",
    "cloud": "cloud",
}
_OWN_OPTIONS = ("-h", "--help", "--version")


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click would expand %VAR% and * in what are a tool's arguments.
        return super().main(*args, **options, windows_expand_args=False)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"manager.cli.{COMMANDS[cmd_name]}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and (not args or args[0] not in (*COMMANDS, *_OWN_OPTIONS)):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DeckError as error:
            warn(str(error))
            sys.exit(error.exit_status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mcp-deck")
def main() -> None:
    """Start MCP servers, call their tools and watch their traffic.

    With no command, opens the window: mcp-deck [FOLDER] [--config FILE]... [--start NAME]...
    """
