"""Printing. Data goes to stdout, all else to stderr, and no foreign text can steer the terminal."""

import json
import sys
from collections.abc import Sequence

import click

from manager.base.errors import DeckError
from manager.base.text import printable


def say(text: str, *, end_line: bool = True) -> None:
    """What the output's encoding lacks is spelled out, as Python does on stderr."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    write(printable(text).encode(encoding, "backslashreplace").decode(encoding), end_line=end_line)


def write(data: str | bytes, *, end_line: bool = True) -> None:
    """As it is, so the caller has made it safe."""
    try:
        click.echo(data, nl=end_line)
    except BrokenPipeError:
        raise  # the reader has had enough, and click ends quietly
    except OSError as error:
        raise DeckError(f"Cannot write the output: {error.strerror}.") from error


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    write(json.dumps(value, indent=2))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Aligns every column but the last."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows)
    say("\n".join(lines))
