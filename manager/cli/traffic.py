"""`mcp-deck traffic`: print what was recorded."""

import os
import re
import sys
import time
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

import click

from manager.base.errors import DeckError
from manager.base.text import printable
from manager.cli.options import json_option

if TYPE_CHECKING:
    from manager.traffic.records import Entry

POLL_SECONDS = 0.05
_ARROWS = {"to_server": "->", "from_server": "<-", None: "--"}
_PLAIN_BYTES = bytes(range(0x20, 0x7F)) + b"\t\n" + bytes(range(0x80, 0x100)).replace(b"\xc2", b"")
_CONTROLS_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]")  # JSON allows these; a terminal obeys them


@click.command("traffic")
@click.argument("server", required=False)
@click.option(
    "--filter", "text", default="", metavar="TEXT", help="Only records with this text, in any case."
)
@click.option("--follow", "-f", is_flag=True, help="Keep printing new records until Ctrl+C.")
@json_option
def command(server: str | None, text: str, follow: bool, as_json: bool) -> None:
    """Print recorded traffic, oldest first."""
    from manager.traffic.records import Query  # late, so that `--help` does without them
    from manager.traffic.store import TrafficStore

    store = TrafficStore()
    reader, query = store.reader(), Query(server_name=server, text=text)
    render = _as_json if as_json else _as_text
    after, is_empty = 0, True
    try:
        while True:
            last = reader.bounds()[1] if store.path.exists() else 0
            for ids in reader.matches(query, after, last) if last > after else ():
                for entries in filter(None, reader.entries(ids)):
                    click.echo(render(entries), nl=False)
                    is_empty = False
            if store.fault:
                raise DeckError(store.fault)
            if not follow:
                break
            after = max(after, last)
            time.sleep(POLL_SECONDS)
        if is_empty and not as_json:
            click.echo("No traffic matches." if last else "No traffic has been recorded yet.", err=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it on exit
    except PermissionError as error:
        raise DeckError(f"Cannot read {store.path}: {error.strerror}.") from error
    except KeyboardInterrupt:
        sys.exit(0 if follow else 130)
    finally:
        reader.close()
        store.close()


def _as_json(entries: "list[Entry]") -> bytes:
    import msgspec

    data = msgspec.json.Encoder().encode_lines(entries)
    if _may_hold_controls(data):
        return _CONTROLS_IN_JSON.sub(lambda match: b"\\u%04x" % match[0][-1], data)
    return data


def _as_text(entries: "list[Entry]") -> bytes:
    lines = [
        f"{_clock(entry.time)} {entry.server} {_ARROWS[entry.direction]} {entry.kind} {entry.text}\n"
        for entry in entries
    ]
    text = "".join(lines)
    data = text.encode()
    return printable(text).encode() if _may_hold_controls(data) else data


def _may_hold_controls(data: bytes) -> bool:
    """Many times quicker than a search for them."""
    return bool(data.translate(None, _PLAIN_BYTES))


@lru_cache(maxsize=1)  # lines that arrived together share their time
def _clock(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).isoformat(" ", "milliseconds")
