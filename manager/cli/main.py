"""The `mcp-deck` command. Each subcommand is imported only when it is asked for."""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from manager import __version__
from manager.base.errors import DeckError
from manager.cli.output import warn

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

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
    "completion": "completion",
}
_OWN_OPTIONS = ("-h", "--help", "--version")


def _refuse_misspelling(word: str) -> None:
    """Before the options are read: those of the intended command would be the first complaint."""
    if word.startswith("-") or Path(word).exists():
        return
    from difflib import get_close_matches

    if near := get_close_matches(word.lower(), COMMANDS, n=1):
        raise click.UsageError(
            f"'{word}' is neither a command nor a folder. Did you mean `mcp-deck {near[0]}`?"
        )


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
        if ctx.resilient_parsing:  # the shell is completing
            from manager.cli.completion import offer_names

            offer_names(command)
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        window = self.get_command(ctx, "open")
        assert window
        options = [item for item in window.shell_complete(ctx, incomplete) if item.value not in _OWN_OPTIONS]
        words = [*super().shell_complete(ctx, incomplete), *options]
        return words or [CompletionItem(incomplete, type="dir")]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        opens = args[0] not in (*COMMANDS, *_OWN_OPTIONS) if args else not ctx.resilient_parsing
        if opens:
            if args and not ctx.resilient_parsing:
                _refuse_misspelling(args[0])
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
