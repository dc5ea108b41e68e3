"""The process that records for a tap. Whatever befalls it or the store, the tap's relay goes on."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from manager.base.folders import APP_NAME
from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.base.text import size
from manager.process.exit import Exit
from manager.process.relay_feed import DROPPED, EXITED, FAILED, STARTED, STDERR, STDIN, STDOUT, receive
from manager.traffic import recorder as recording
from manager.traffic.settings import open_store

COMMIT_SECONDS = 0.1  # how long the tap's exit waits for the last commit, which goes on without it


def main() -> None:
    options, notes = receive()
    if options["home"]:
        _move_to(options["home"])
    store = open_store()
    recorder = store.recorder(options["key"], options["name"], _masker(options), tap=True)
    # A record bears the time at which the tap read it, which may be well before it gets here.
    read_at = 0.0
    recorder.clock = lambda: read_at
    has_ended = False
    for read_at, kind, value in notes:  # noqa: B007
        has_ended = has_ended or kind in (EXITED, FAILED)
        with suppress(Exception):  # such as a line over the limit: those after it are still recorded
            _record(recorder, kind, value)
        while recorder.is_behind:
            time.sleep(0.002)
    if not has_ended:
        read_at = time.time()
        recorder.close()
        recorder.event("exited", "when its tap was killed", error=True)
    closing = threading.Thread(target=store.close)
    closing.start()
    closing.join(COMMIT_SECONDS)
    os.close(1)  # lets the tap exit


def _move_to(home: str) -> None:
    """One folder for everything, or the two that the XDG variables gave: for settings, and for data."""
    settings, _, data = home.partition(APP_NAME + os.pathsep)
    if Path(data).is_absolute() and Path(data).name == APP_NAME:
        os.environ.pop("MCP_DECK_HOME", None)
        os.environ.update(XDG_CONFIG_HOME=settings, XDG_DATA_HOME=str(Path(data).parent))
    else:
        os.environ["MCP_DECK_HOME"] = home


def _masker(options: dict[str, Any]) -> Masker:
    words = options["command"]
    masker = Masker.for_launch(Launch(command=words[0], args=tuple(words[1:])))
    for name in options["secret_env"]:
        masker.add(name, os.environ.get(name, ""))
    for index in options["secret_arg"]:
        flag, equals, value = words[index].partition("=")
        if not (flag.startswith("-") and equals and value.strip("=")):
            flag, value = words[index - 1] if index else "", words[index]
        masker.add(flag.lstrip("-") if flag.startswith("-") else f"argument {index}", value)
    return masker


def _record(recorder: recording.Recorder, kind: int, value: Any) -> None:
    if kind == STDIN:
        recorder.to_server(value)
    elif kind == STDOUT:
        recorder.from_server(value)
    elif kind == STDERR:
        recorder.stderr(value)
    elif kind == STARTED:
        recorder.event("started", f"pid {value}")
    elif kind == FAILED:
        recorder.event("failed", value, error=True)
    elif kind == DROPPED:
        recorder.finish_lines()  # or a line that the gap cut would be joined to a later one
        recorder.event("dropped", f"{size(value)}: the store could not keep up", error=True)
    else:
        recorder.close()
        recorder.event("exited", str(Exit.from_returncode(value)), error=value != 0)
