"""Printing a call's result."""

import re

import click
import msgspec

from manager.base import rawjson
from manager.cli.output import say, warn
from manager.workspace import results
from manager.workspace.tools import Tool

_UNSAFE_IN_STRINGS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_SAFE_BYTES = bytes(range(0x20, 0x7F)) + b"\t\n"


def print_result(result: msgspec.Raw, *, as_json: bool, tool: Tool | None = None, method: str = "") -> None:
    if as_json:
        _say_json(bytes(result))
        return
    try:
        blocks = list(results.blocks(result))
    except rawjson.NotJsonError as error:
        warn(f"{error}. Shown as sent.")
        _say_json(bytes(result))
        return
    texts: list[str] = []
    for block in blocks:
        match block:
            case results.Text(value):
                texts.append(rawjson.text(value))
                say(texts[-1].removesuffix("\n"))
            case results.Structured(value):
                if not results.repeats(block, texts):
                    _say_json(rawjson.indented(value))
            case results.Other():
                say(f"[{results.describe(block)}]")
            case results.Metadata():
                warn(f"[{results.describe(block)}]")
    if not blocks:
        warn("The result is empty.")


def _say_json(document: bytes) -> None:
    """The same bytes, but that what a terminal would obey is escaped, which keeps its meaning."""
    if document.translate(None, _SAFE_BYTES):
        text = document.decode(errors="replace").replace("\r", "")
        document = _UNSAFE_IN_STRINGS.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()
    click.echo(document)
