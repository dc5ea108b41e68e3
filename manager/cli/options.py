"""Options that several commands share."""

from pathlib import Path

import click

config_option = click.option(
    "--config",
    "config_files",
    multiple=True,
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Read only this file for servers. May be repeated.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
