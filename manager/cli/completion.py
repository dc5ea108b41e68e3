"""`mcp-deck completion`, and the names that Tab offers. Completing reads files and runs nothing."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from manager.base.errors import DeckError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from manager.config.model import Catalog

Names = Callable[[click.Context, str], Iterable[str]]

# Bash puts a completion on the line unquoted, and names come from other people's configs and servers.
_PLAIN_WORD = re.compile(r"\w[\w./@+-]*")
# Zsh has no completion system until an rc file loads it, and that of a new Mac does not.
_START_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }"


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete in a shell.

    \b
    bash, in ~/.bashrc:   eval "$(mcp-deck completion bash)"
    zsh, in ~/.zshrc:     eval "$(mcp-deck completion zsh)"
    fish, in config.fish: mcp-deck completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    script = completer(ctx.find_root().command, {}, "mcp-deck", "_MCP_DECK_COMPLETE").source()
    if shell == "zsh":
        script = script.replace("\n", f"\n{_START_ZSH_COMPLETION}\n", 1)  # #compdef has to stay first
    click.echo(script)


def offer_names(to: click.Command) -> None:
    """Goes by what a parameter is called, so that no command needs to know of completion."""
    for parameter in to.params:
        if names := _NAMES.get(parameter.name or ""):
            parameter.shell_complete = partial(_complete, names)  # type: ignore[method-assign]


def _complete(names: Names, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
    from click.shell_completion import CompletionItem

    try:
        found = dict.fromkeys(names(ctx, incomplete))
    except DeckError:
        return []
    return [
        CompletionItem(name) for name in found if name.startswith(incomplete) and _PLAIN_WORD.fullmatch(name)
    ]


def _catalog(ctx: click.Context) -> "Catalog":
    from manager.config.catalog import load_catalog

    files = [path.expanduser() for path in ctx.params.get("config_files") or ()]
    folder = ctx.params.get("folder") or Path()
    return load_catalog(Path(folder).expanduser().resolve(), files)


def _servers(ctx: click.Context, incomplete: str) -> Iterable[str]:
    catalog = _catalog(ctx)
    for server in catalog.servers:
        try:
            is_enough = "/" not in incomplete and catalog.find(server.name) is server
        except DeckError:
            is_enough = False
        yield server.name if is_enough else server.qualified_name


def _tools(ctx: click.Context, _incomplete: str) -> Iterable[str]:
    from manager.workspace import last_seen

    seen = last_seen.read(_catalog(ctx).find(ctx.params.get("server_name") or "").key)
    return (tool.name for tool in seen.tools) if seen else ()


_NAMES: dict[str, Names] = {
    "server_name": _servers,
    "server": _servers,
    "servers": _servers,
    "start": _servers,
    "tool_name": _tools,
}
