"""`mcp-deck logout`"""

from typing import TYPE_CHECKING

import click

from manager.cli.connected import Target, with_target
from manager.cli.output import warn

if TYPE_CHECKING:
    from manager.workspace.workspace import Workspace


@click.command("logout")
@with_target
@click.option("--forget-settings", is_flag=True, help="Also forget the options that were given to login.")
def command(target: Target, forget_settings: bool) -> None:
    """Forget the tokens of a remote SERVER, and revoke them if its issuer can."""
    import asyncio  # late, like the rest: `--help` does without them

    from manager.cli import runner
    from manager.client.remote.sign_in.preset import Preset
    from manager.workspace import presets

    async def log_out(workspace: "Workspace") -> int:
        server = target.server_in(workspace)
        async with runner.bounded(server, target, runner.deadline_of(target)):
            warn(await server.sign_out())
        if forget_settings:
            await asyncio.to_thread(presets.save, server.definition, workspace.settings, Preset())
        return 0

    raise SystemExit(runner.run_in_workspace(target, log_out))
