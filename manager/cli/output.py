"""Printing. Data goes to stdout, all else to stderr, and no foreign text can steer the terminal."""

import json
from collections.abc import Sequence

import click

from manager.base.text import printable


def say(text: str) -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Aligns every column but the last."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows)
    say("\n".join(lines))
