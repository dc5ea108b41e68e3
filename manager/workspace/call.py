"""One request that the person made, from Run to its outcome."""

import asyncio
import time
from typing import Any

import msgspec

from manager.base.events import Event
from manager.workspace.tools import Tool


class Progress(msgspec.Struct, frozen=True):
    done: float
    total: float | None
    message: str


class Answered(msgspec.Struct, frozen=True):
    """The server sent a result, which may still report a tool error."""

    result: msgspec.Raw  # exactly as sent: any JSON, of any size
    is_error: bool


class Refused(msgspec.Struct, frozen=True):
    """The server sent a JSON-RPC error."""

    code: int
    message: str
    error: msgspec.Raw  # the whole error object, as sent


class Lost(msgspec.Struct, frozen=True):
    """No answer will come."""

    reason: str  # one sentence
    stderr: str = ""  # the last of it, masked
    server_is_well: bool = False  # or else it died, was stopped or is out of reach


class Cancelled(msgspec.Struct, frozen=True): ...


Outcome = Answered | Refused | Lost | Cancelled


class Call:
    def __init__(self, method: str, params: dict[str, Any], tool: Tool | None = None) -> None:
        self.tool = tool  # as it was listed at the time, if it was
        self.method = method
        self.params = params
        self.progress: Progress | None = None
        self.status = ""  # what it waits for: a task's status and message, or the person
        self.outcome: Outcome | None = None  # None while it runs
        self.changed: Event[[]] = Event()
        self.task: asyncio.Task[None] | None = None
        self._began = time.perf_counter()
        self._ended: float | None = None

    @property
    def seconds(self) -> float:
        return (self._ended or time.perf_counter()) - self._began

    def report(self, progress: Progress) -> None:
        self.progress = progress
        self.changed.emit()

    def set_status(self, status: str) -> None:
        if status != self.status and self.outcome is None:
            self.status = status
            self.changed.emit()

    def finish(self, outcome: Outcome) -> None:
        if self.outcome is None:
            self._ended = time.perf_counter()
            self.outcome = outcome
            self.status = ""
            self.changed.emit()

    def cancel(self) -> None:
        self.finish(Cancelled())
        if self.task:
            self.task.cancel()

    async def wait(self) -> Outcome:
        if self.task:
            await asyncio.wait([self.task])
        return self.outcome or Cancelled()
