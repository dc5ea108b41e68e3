"""Waits for a call, prints how it ended and gives the exit status."""

import sys
import time
from typing import assert_never

from manager.base.errors import ServerError
from manager.base.masking import Masker
from manager.base.text import one_line
from manager.cli.output import warn
from manager.cli.results import print_result
from manager.client.answering import WAITING
from manager.client.replies import members
from manager.workspace.call import Answered, Call, Cancelled, Lost, Refused

PROGRESS_EVERY_SECONDS = 1
MISSING_CAPABILITY = -32021


async def finish_call(call: Call, masker: Masker, *, as_json: bool) -> int:
    if sys.stderr.isatty():
        _print_progress(call, masker)
    try:
        outcome = await call.wait()
    finally:
        call.cancel()  # on a time-out or Ctrl+C, tell the server before it is stopped
        await call.wait()
    match outcome:
        case Answered(result, is_error):
            print_result(result, as_json=as_json, tool=call.tool, method=call.method)
            if is_error:
                warn("The tool reported an error.")
            return int(is_error)
        case Refused(code, message, error):
            warn(masker.mask(f"Protocol error {code}: {message}"))
            if data := members(error).get("data"):
                warn(masker.mask(bytes(data).decode(errors="replace")))
            if code == MISSING_CAPABILITY:
                warn("To answer a server's questions, use a terminal, or --input NAME=VALUE for a form.")
            return 1
        case Lost(reason, server_is_well=True):
            warn(reason)
            return 1
        case Lost(reason, stderr):
            raise ServerError("\n  ".join([reason, *stderr.splitlines()]))
        case Cancelled():
            raise ServerError("The call was cancelled.")
        case _:
            assert_never(outcome)


def _print_progress(call: Call, masker: Masker) -> None:
    due = time.monotonic() + PROGRESS_EVERY_SECONDS
    status = ""

    def show() -> None:
        nonlocal due, status
        if call.status == WAITING:
            return  # a prompt is on the terminal
        if call.status and call.status != status:
            warn(status := call.status)
        if call.progress and not call.outcome and time.monotonic() >= due:
            due = time.monotonic() + PROGRESS_EVERY_SECONDS
            total = f" of {call.progress.total:g}" if call.progress.total else ""
            warn(f"{call.progress.done:g}{total} {one_line(masker.mask(call.progress.message))}")

    call.changed.connect(show)
