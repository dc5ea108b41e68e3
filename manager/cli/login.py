"""`mcp-deck login`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from manager.base import keychain
from manager.base.errors import DeckError
from manager.cli.connected import Target, with_target
from manager.cli.output import warn

if TYPE_CHECKING:
    from manager.workspace.workspace import Workspace


@click.command("login")
@with_target
@click.option("--client-id", default="", metavar="ID", help="A client that was registered beforehand.")
@click.option(
    "--client-secret",
    default="",
    metavar="SECRET",
    envvar="MCP_DECK_CLIENT_SECRET",
    show_envvar=True,
    help="Its secret.",
)
@click.option(
    "--private-key",
    "key_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Its key in PEM form, in place of a secret.",
)
@click.option(
    "--client-credentials", "unattended", is_flag=True, help="Sign in as the client, with no browser."
)
@click.option("--scope", "scopes", multiple=True, help="Ask for these and not the server's. May be repeated.")
@click.option("--metadata-url", default="", metavar="URL", help="Your client ID metadata document.")
@click.option("--redirect-uri", default="", metavar="URI", help="The loopback address that the client has.")
@click.option("--issuer", default="", metavar="URL", help="Use this authorization server and no other.")
def command(
    target: Target, key_file: Path | None, unattended: bool, scopes: tuple[str, ...], **fields: str
) -> None:
    """Sign in to a remote SERVER in the browser, and check that it then answers.

    The sign-in options are kept for SERVER once they have worked.
    """
    import asyncio  # late, like the rest: `--help` does without them

    from manager.cli import runner
    from manager.cli.script import NOT_KEPT
    from manager.client.remote.sign_in.preset import CLIENT_CREDENTIALS, Preset
    from manager.workspace import presets

    try:
        key = key_file.read_text(encoding="utf-8-sig") if key_file else ""
    except UnicodeError:
        raise DeckError(f"{key_file} is not in PEM form.") from None
    grant = CLIENT_CREDENTIALS if unattended else ""
    preset = Preset(**fields, private_key=key, scope=" ".join(scopes), grant=grant)

    async def log_in(workspace: "Workspace") -> int:
        server = target.server_in(workspace)
        server.preset = preset
        await runner.sign_in(server, target)
        runner.require_running(server)
        if preset.given:
            kept = await asyncio.to_thread(presets.saved, server.definition, workspace.settings)
            await asyncio.to_thread(presets.save, server.definition, workspace.settings, preset.over(kept))
        warn(f"Signed in to {server.name}.")
        if not await asyncio.to_thread(keychain.is_persistent):
            warn(NOT_KEPT)
        return 0

    raise SystemExit(runner.run_in_workspace(target, log_in))
