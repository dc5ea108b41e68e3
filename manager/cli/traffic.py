"""`mcp-deck traffic`: print what was recorded."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from manager.base.errors import DeckError
from manager.base.text import count
from manager.cli.options import json_option
from manager.cli.output import say, warn, write

if TYPE_CHECKING:
    from manager.traffic.filter import FilterError
    from manager.traffic.reader import Reader
    from manager.traffic.records import Query
    from manager.traffic.store import TrafficStore

POLL_SECONDS = 0.05
_ARROWS = {"to_server": "->", "from_server": "<-", None: "--"}
_CONTEXT = 36  # characters of a filter shown on each side of its fault


class _WithFilterHelp(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from manager.traffic.filter.fields import help_rows  # late, as are those below: `--help` is quick

        with formatter.section("Filters"):
            formatter.write_dl(help_rows())


@click.command("traffic", cls=_WithFilterHelp)
@click.argument("server", required=False)
@click.option("--filter", "text", default="", metavar="EXPR", help="Only records that match.")
@click.option("--follow", "-f", is_flag=True, help="Keep printing new records until Ctrl+C.")
@click.option("--file", type=Path, metavar="FILE", help="Read an export in place of what was recorded here.")
@click.option("--clear", is_flag=True, help="Erase all recorded traffic but pinned records.")
@json_option
def command(
    server: str | None, text: str, follow: bool, file: Path | None, clear: bool, as_json: bool
) -> None:
    """Print recorded traffic, oldest first. With --json the output is an export."""
    from manager.traffic.filter import FilterError, Is, parse, walk
    from manager.traffic.records import Query
    from manager.traffic.settings import open_store
    from manager.traffic.sharing import open_export

    if clear and (server is not None or text or follow or file):
        raise DeckError("--clear erases the traffic of all servers, so it takes no server or other option.")
    if file and follow:
        raise DeckError("--follow cannot be used with --file: an export does not grow.")
    try:
        needs_problems = Is("problem") in walk(parse(text))
    except FilterError as error:
        raise DeckError(_with_caret(text, error)) from None
    try:
        with closing(open_export(file) if file else open_store()) as store, closing(store.reader()) as reader:
            if clear:
                _clear(store, reader)
            else:
                query = Query(server_name=server and _filed_under(server), text=text)
                _print(store, reader, query, needs_problems, follow, as_json)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it on exit
    except PermissionError as error:
        raise DeckError(f"Cannot read {error.filename}: {error.strerror}.") from error
    except KeyboardInterrupt:
        sys.exit(0 if follow else 130)


def _filed_under(server: str) -> str:
    if "://" not in server:
        return server
    from manager.config.addresses import is_url, name_of

    return name_of(server) if is_url(server) else server


def _print(
    store: "TrafficStore", reader: "Reader", query: "Query", needs_problems: bool, follow: bool, as_json: bool
) -> None:
    show = _print_json if as_json else _print_text
    after, is_empty = 0, True
    while True:
        last = reader.bounds()[1] if store.path.exists() else 0
        if needs_problems and last > after:
            from manager.workspace.problems import analyse_all

            analyse_all(store)
        for ids in reader.matches(query, after, last) if last > after else ():
            if ids:
                show(reader, ids)
                is_empty = False
        if store.fault:
            raise DeckError(store.fault)
        if not follow or not store.on_disk:
            break
        after = max(after, last)
        time.sleep(POLL_SECONDS)
    if not store.on_disk:
        warn("Traffic is set not to be kept on disk, so only the window shows it.")
    elif is_empty and not as_json:
        warn("No traffic matches." if last else "No traffic has been recorded yet.")


def _clear(store: "TrafficStore", reader: "Reader") -> None:
    kept = 0
    if store.path.exists():
        store.clear()
        kept = reader.extent().count
    warn(f"Cleared all traffic but {count(kept, 'pinned record')}." if kept else "Cleared all traffic.")


def _print_json(reader: "Reader", ids: Sequence[int]) -> None:
    from manager.traffic.sharing import json_lines

    for data in json_lines(reader, ids):
        write(data, end_line=False)  # an export is UTF-8 in any locale


def _print_text(reader: "Reader", ids: Sequence[int]) -> None:
    from manager.traffic.sharing import may_hold_controls

    for entries in reader.entries(ids):
        text = "".join(
            f"{_clock(entry.time)} {entry.server} {_ARROWS[entry.direction]} {entry.kind} {entry.text}\n"
            for entry in entries
        )
        if text.isascii() and not may_hold_controls(data := text.encode()):
            write(data, end_line=False)  # `say` takes longer
        else:
            say(text, end_line=False)


@lru_cache(maxsize=1)  # lines that arrived together share their time
def _clock(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).isoformat(" ", "milliseconds")


def _with_caret(text: str, error: "FilterError") -> str:
    from unicodedata import combining, east_asian_width

    def columns(part: str) -> int:
        return sum(1 + (east_asian_width(each) in "WF") for each in part if not combining(each))

    start, end = max(0, error.position - _CONTEXT), error.position + _CONTEXT
    before, rest = (
        "".join(each if each.isprintable() else " " for each in part)
        for part in ("…" * (start > 0) + text[start : error.position], text[error.position : end])
    )
    caret = " " * columns(before) + "^" * max(1, columns(rest[: error.length]))
    return f"{error}\n  {before}{rest}{'…' * (end < len(text))}\n  {caret}"
