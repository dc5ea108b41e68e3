"""`mcp-deck add`"""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from manager.base.errors import DeckError
from manager.base.limits import MAX_CONFIG_BYTES
from manager.cli.output import say, warn
from manager.config.catalog import all_targets, load_catalog
from manager.config.discovery import candidates, named
from manager.config.disk import Disk
from manager.config.model import ServerDefinition, Source

if TYPE_CHECKING:
    from manager.config.editing.draft import Draft

_USAGE = "Give NAME -- COMMAND..., NAME URL, --paste TEXT or --from SERVER: one of them."


@click.command("add")
@click.argument("name", required=False)
@click.argument("target", nargs=-1, metavar="[URL | -- COMMAND...]")
@click.option("--env", "-e", multiple=True, metavar="NAME=VALUE", help="Set a variable. May be repeated.")
@click.option(
    "--header", "-H", multiple=True, metavar='"NAME: VALUE"', help="Send a header. May be repeated."
)
@click.option("--cwd", metavar="FOLDER", help="The folder that the command runs in.")
@click.option("--transport", type=click.Choice(["stdio", "http", "sse"]), help="A URL is http by default.")
@click.option("--paste", metavar="TEXT|@FILE|-", help="A config, command line, URL or install link.")
@click.option("--from", "original", metavar="SERVER", help="Copy this server's entry.")
@click.option("--to", metavar="SOURCE", help="Write to this client's file instead of MCP Deck's own.")
@click.option("--config", metavar="FILE", type=click.Path(path_type=Path), help="Write to this file.")
@click.option("--literal-secrets", is_flag=True, help="Write secrets as given, not references to them.")
@click.option("--dry-run", is_flag=True, help="Print the change as a diff and write nothing.")
def command(
    name: str | None,
    target: tuple[str, ...],
    paste: str | None,
    original: str | None,
    to: str | None,
    config: Path | None,
    literal_secrets: bool,
    dry_run: bool,
    **settings: Any,
) -> None:
    """Add a server to a config. Runs nothing, and never replaces an entry.

    \b
    mcp-deck add notes -- uv run server.py
    mcp-deck add docs https://example.com/mcp
    mcp-deck add --paste @README.md --to cursor
    """
    # Late: `--help` imports this module.
    from manager.config import new_secrets
    from manager.config.editing import operations

    if [bool(target), paste is not None, original is not None].count(True) != 1:
        raise DeckError(_USAGE)
    source = _destination(to, config)
    copied = None if original is None else _to_copy(original)
    drafts = [_with_settings(draft, **settings) for draft in _drafts(name, target, paste, copied)]
    if target and not drafts[0].cwd and source.folder != Path.cwd() and any(map(_is_here, target)):
        drafts = [replace(drafts[0], cwd=str(Path.cwd()))]
    protected = [
        new_secrets.Protected(draft) if literal_secrets else new_secrets.protect(draft, source)
        for draft in drafts
    ]
    # Each is tried before any is written, so that a name that is taken leaves the file as it was.
    if len({draft.name for draft in drafts}) < len(drafts):
        raise DeckError("The text holds two servers of one name. Paste them one at a time.")
    tried = [operations.add(source, each.draft) for each in protected]
    if copied:  # a copy also says what depends on the folder that it came from
        tried = [operations.copy_to(copied, source, protected[0].draft)]
    for each, change in zip(protected, tried, strict=True):
        if dry_run:
            say(change.diff().rstrip("\n"))
        else:
            (change if change is tried[0] else operations.add(source, each.draft)).apply()
            each.store()
            warn(f'Added "{each.draft.name}" to {source.path}.')
        for note in (*change.notes, *each.notes, *_slips(each.draft)):
            warn(f"Note: {note}")


def _slips(draft: "Draft") -> list[str]:
    """What would keep it from starting. A missing file may yet be written, so that is left to `check`."""
    from manager.config.launch_checks import launch_findings

    found = launch_findings(draft.command, draft.args, None, draft.env)
    return [f"{each.cause} {each.fix}" for each in found if not each.kind.endswith("-missing")]


def _is_here(word: str) -> bool:
    """A relative path, which the server would not find from another folder."""
    return not Path(word).is_absolute() and os.path.exists(word)  # noqa: PTH110


def _destination(to: str | None, config: Path | None) -> Source:
    if to and config:
        raise DeckError("Give --to or --config, not both.")
    if config:
        [chosen] = named([config], candidates(Path.cwd(), Path.home(), sys.platform, os.environ, Disk()))
        return chosen.source
    sources = all_targets(Path.cwd())
    for source in sources:
        if source.id == to if to else source.client == "deck":
            return source
    raise DeckError(f'No config is called "{to}". Use one of: {", ".join(each.id for each in sources)}.')


def _to_copy(name: str) -> ServerDefinition:
    from manager.config.trust import is_trusted

    server = load_catalog(Path.cwd()).find(name)
    if not is_trusted(server):  # the copy could start with no review
        qualified = server.qualified_name
        raise DeckError(f"{qualified} comes from a project. Review it first: mcp-deck trust {qualified}")
    return server


def _drafts(
    name: str | None, target: tuple[str, ...], paste: str | None, copied: ServerDefinition | None
) -> "list[Draft]":
    from manager.config import pasting
    from manager.config.editing.draft import Draft
    from manager.config.programs import is_url

    if copied:
        drafts = [Draft.of(copied)]
    elif paste is not None:
        drafts = pasting.drafts_from(_text(paste))
    elif not is_url(target[0]):
        drafts = [pasting.from_words("", list(target), {}, "")]
    elif len(target) == 1:
        drafts = [Draft("", "http", url=target[0], client="deck")]
    else:
        raise DeckError("A URL takes no arguments.")
    if name is None:
        return drafts
    if len(drafts) == 1:
        return [replace(drafts[0], name=name)]
    if chosen := [draft for draft in drafts if draft.name == name]:
        return chosen
    names = ", ".join(draft.name for draft in drafts)
    raise DeckError(f"The text holds several servers: {names}. Name one of them, or none to add all.")


def _text(paste: str) -> str:
    if paste != "-" and not paste.startswith("@"):
        return paste
    path = "-" if paste == "-" else os.path.expanduser(paste[1:])  # noqa: PTH111
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(MAX_CONFIG_BYTES)
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise DeckError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise DeckError("The text to paste is not UTF-8 or UTF-16.") from None


def _with_settings(
    draft: "Draft", env: tuple[str, ...], header: tuple[str, ...], cwd: str | None, transport: Any
) -> "Draft":
    from manager.config import add_lines

    is_local = draft.transport == "stdio"
    if transport and is_local != (transport == "stdio"):
        raise DeckError(f"--transport {transport} needs {'an http(s) URL' if is_local else 'a command'}.")
    if is_local and header:
        raise DeckError("--header is for a server with a URL; a command takes --env.")
    if not is_local and (env or cwd):
        raise DeckError("--env and --cwd are for a command; a server with a URL takes --header.")
    if cwd and not cwd.startswith(("~", "$")):
        cwd = str(Path(cwd).absolute())
    return replace(
        draft,
        transport=transport or draft.transport,
        env={**draft.env, **add_lines.variables(env)},
        headers={**draft.headers, **add_lines.headers(header)},
        cwd=cwd or draft.cwd,
    )
