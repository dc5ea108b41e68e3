"""`mcp-deck read`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from manager.base.errors import DeckError
from manager.base.text import size
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option
from manager.cli.output import warn

if TYPE_CHECKING:
    from manager.workspace.server import Server


@click.command("read")
@with_target
@click.argument("uri")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the resource's bytes to this file.",
)
@json_option
def command(target: Target, uri: str, output: Path | None, as_json: bool) -> None:
    """Read a resource."""
    if output and as_json:
        raise click.UsageError("Give either --output or --json.")

    async def read(server: "Server") -> int:
        from manager.cli.outcome import finish_call
        from manager.workspace.call import Answered
        from manager.workspace.resources import content_bytes, read_call

        call = server.perform(read_call(uri))
        if output and isinstance(outcome := await call.wait(), Answered):
            _save(output, content_bytes(outcome.result))
            return 0
        return await finish_call(call, server.masker, as_json=as_json)

    target.run(read)


def _save(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise DeckError(f"Cannot write {path}: {error.strerror}.") from error
    warn(f"Wrote {size(len(data))} to {path}.")
