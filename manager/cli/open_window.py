"""`mcp-deck open`, which is also what no command means."""

import gc
from pathlib import Path

import click

from manager.cli.options import config_option


@click.command("open")
@click.argument("folder", type=click.Path(path_type=Path), default=Path())
@config_option
@click.option("--start", "start", multiple=True, metavar="NAME", help="Start this server. May be repeated.")
def command(folder: Path, config_files: tuple[Path, ...], start: tuple[str, ...]) -> None:
    """Open the window on a project folder (the default command)."""
    if not folder.is_dir():
        hint = "To open a config file, use --config." if folder.exists() else "See mcp-deck --help."
        raise click.UsageError(f"'{folder}' is neither a command nor a folder. {hint}")

    gc.disable()  # the window collects by itself, once it has started

    from manager.ui import preflight

    preflight.check()

    from manager.ui.loop import drop_import_hook

    drop_import_hook()

    from manager.ui.app import run

    run(folder.resolve(), config_files, start)
