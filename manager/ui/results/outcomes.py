"""What the pane says about each way that a call can end."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import assert_never

import msgspec

from manager.base import rawjson
from manager.workspace import results
from manager.workspace.call import Answered, Cancelled, Lost, Outcome, Refused


@dataclass(frozen=True)
class Status:
    sign: str
    word: str
    tone: str
    note: str = ""
    raw: msgspec.Raw | None = None  # what the server sent


def status(outcome: Outcome) -> Status:
    match outcome:
        case Answered(result, is_error=False):
            return Status("✓", "Success", "ok", raw=result)
        case Answered(result):
            return Status("✕", "Tool error", "error", raw=result)
        case Refused(code, _, error):
            return Status("✕", "Protocol error", "error", f"The server refused with code {code}.", error)
        case Lost(reason):
            return Status("✕", "No answer", "error", reason)
        case Cancelled():
            return Status("○", "Cancelled", "dim", "The server may have done part of the work.")
        case _:
            assert_never(outcome)


def blocks(outcome: Outcome, method: str = "") -> Iterator[results.Block]:
    match outcome:
        case Answered(result):
            try:
                yield from results.blocks(result, method)
            except rawjson.NotJsonError:
                yield results.Other(result, "Result")  # the viewer says why, and shows the text
        case Refused(_, message, error):
            yield _text(message, "Message")
            yield from _error_details(error)
        case Lost(_, stderr) if stderr:
            yield _text(stderr, "Last of stderr")


def _error_details(error: msgspec.Raw) -> Iterator[results.Block]:
    for block in blocks(Answered(error, is_error=True)):
        shown_above = {"code": "number", "message": "string"}.get(block.title)
        if rawjson.kind(block.value) != shown_above:
            yield results.Other(block.value, "Data") if block.title == "data" else block


def _text(text: str, title: str) -> results.Text:
    return results.Text(msgspec.Raw(json.dumps(text)), title)
