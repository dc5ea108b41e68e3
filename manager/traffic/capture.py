"""What a recorder hands to the writer."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from manager.base.masking import Masker
from manager.traffic.message import Line, Message
from manager.traffic.records import EVENT, NO_DIRECTION


@dataclass(eq=False)
class Run:
    server_key: str
    server_name: str
    masker: Masker
    started: float
    tap: bool = False
    is_imported: bool = False  # no process records it, so it ends with its last record
    client: str | None = None  # masked


@dataclass(slots=True)
class Capture:
    """Lines that arrived together, not yet masked. A line with no message is of the given kind.

    A capture with no lines ends its run.
    """

    run: Run
    time: float
    kind: int
    direction: int
    lines: list[Line]
    messages: Sequence[Message | None] = ()
    name: str = ""
    is_error: bool = False
    extra: bytes | None = None


def ending(run: Run) -> Capture:
    return Capture(run, time.time(), EVENT, NO_DIRECTION, [])
