"""Printing a call's result."""

import re
from contextlib import suppress

import msgspec

from manager.base import rawjson
from manager.cli.output import say, warn, write
from manager.workspace import result_checks, result_data, results
from manager.workspace.tools import Tool

_UNSAFE_IN_STRINGS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_SAFE_BYTES = bytes(range(0x20, 0x7F)) + b"\t\n"


def print_result(result: msgspec.Raw, *, as_json: bool, tool: Tool | None = None, method: str = "") -> None:
    """Faults go to stderr. They are sought only if the method or the tool is given."""
    method = method or ("tools/call" if tool else "")
    if as_json:
        _say_json(bytes(result))
    else:
        _print_blocks(result, method)
    report = result_checks.check_result(result, method, tool.output_schema if tool else None)
    for fault in report.faults:
        warn(f"Fault: {fault}")
    if report.unchecked:
        warn(report.unchecked)


def _print_blocks(result: msgspec.Raw, method: str) -> None:
    try:
        blocks = list(results.blocks(result, method))
    except rawjson.NotJsonError as error:
        warn(f"{error}. Shown as sent.")
        _say_json(bytes(result))
        return
    alone = sum(not block.folded for block in blocks) == 1
    texts: list[str] = []
    for block in blocks:
        if (text := _text(block)) is not None:
            if block.title == "Text":
                texts.append(text)
            elif not (alone and block.place.startswith("contents")):  # so that one resource can be piped
                say(f"[{results.caption(block)}]")
            say(text.removesuffix("\n"))
        elif isinstance(block, results.Structured):
            if not results.repeats(block, texts):
                _say_json(rawjson.indented(block.value))
        else:
            (warn if block.folded else say)(f"[{results.describe(block)}]")
    if not blocks:
        warn("The result is empty.")


def _text(block: results.Block) -> str | None:
    if isinstance(block, results.Text) or (
        isinstance(block, results.Binary) and result_data.is_textual(block)
    ):
        with suppress(result_data.NotBase64Error):  # the check names it
            return b"".join(result_data.slices(block)).decode(errors="replace")
    return None


def _say_json(document: bytes) -> None:
    """The same bytes, but that what a terminal would obey is escaped, which keeps its meaning."""
    if document.translate(None, _SAFE_BYTES):
        text = document.decode(errors="replace").replace("\r", "")
        document = _UNSAFE_IN_STRINGS.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()
    write(document)
