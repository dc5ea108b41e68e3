"""Calls one tool many times, and keeps only how long each call took."""

import asyncio
import math
import time
from array import array
from bisect import insort
from collections import Counter
from typing import Any

from manager.base.errors import DeckError
from manager.base.limits import MAX_CONCURRENCY, MAX_REPEATS
from manager.base.tasks import spawn
from manager.workspace.call import Answered, Call, Lost, Outcome, Refused
from manager.workspace.server import Server
from manager.workspace.states import Running

MOST_ERROR_KINDS = 20

_RANKS = {"min": 0, "p50": 50, "p95": 95, "p99": 99, "max": 100}


class Repeat:
    """Under way from the moment that it is made; its figures can be read at any time."""

    def __init__(self, server: Server, params: dict[str, Any], times: int, concurrency: int) -> None:
        self.times = times
        self.done = 0  # calls that ended, in any way but by Stop
        self.latencies = array("d")  # seconds, of the calls that were answered, in order of answer
        self.failed = bytearray()  # for each of those, whether the answer was an error
        self.errors: Counter[str] = Counter()
        self.lost: Lost | None = None  # why it ended early, if the server went away
        self._server, self._params, self._run = server, params, server.run
        self._sorted = array("d")
        self._unsent = times
        self._in_flight: set[Call] = set()
        self._began = time.perf_counter()
        self._ended: float | None = None
        self._task = spawn(self._work(min(concurrency, times)))

    @property
    def running(self) -> bool:
        return not self._task.done()

    @property
    def seconds(self) -> float:
        return (self._ended or time.perf_counter()) - self._began

    @property
    def per_second(self) -> float:
        return len(self.latencies) / self.seconds

    def percentiles(self) -> dict[str, float]:
        """In seconds, by nearest rank, so each is a time that some call took. Empty before an answer."""
        if not (total := len(self._sorted)):
            return {}
        return {
            name: self._sorted[max(math.ceil(total * rank / 100) - 1, 0)] for name, rank in _RANKS.items()
        }

    def errors_in_words(self) -> str:
        return ", ".join(f"{number:,} × {kind}" for kind, number in self.errors.most_common())

    def cancel(self) -> None:
        self._unsent = 0
        for call in tuple(self._in_flight):
            call.cancel()

    async def wait(self) -> None:
        await asyncio.shield(self._task)

    async def _work(self, concurrency: int) -> None:
        try:
            await asyncio.gather(*(self._keep_calling() for _ in range(concurrency)))
        finally:
            self._ended = time.perf_counter()

    async def _keep_calling(self) -> None:
        while self._unsent:
            self._unsent -= 1
            call = self._server.perform(Call("tools/call", self._params))
            self._in_flight.add(call)
            outcome = await call.wait()
            self._in_flight.discard(call)
            self._note(outcome, call.seconds)

    def _note(self, outcome: Outcome, seconds: float) -> None:
        match outcome:
            case Answered():
                error = "tool error" if outcome.is_error else ""
            case Refused():
                error = f"protocol error {outcome.code}"
                if error not in self.errors and len(self.errors) >= MOST_ERROR_KINDS:
                    error = "other protocol error"
            case Lost():
                error = "no answer"
                if self._server.run is not self._run or not isinstance(self._server.state, Running):
                    self.lost, self._unsent = self.lost or outcome, 0
            case _:
                return
        self.done += 1
        if error:
            self.errors[error] += 1
        if not isinstance(outcome, Lost):
            self.latencies.append(seconds)
            self.failed.append(bool(error))
            insort(self._sorted, seconds)


def repeat(server: Server, tool_name: str, arguments: dict[str, Any], times: int, concurrency: int) -> Repeat:
    for name, number, most in (("Times", times, MAX_REPEATS), ("Concurrency", concurrency, MAX_CONCURRENCY)):
        if not 1 <= number <= most:
            raise DeckError(f"{name} must be from 1 to {most:,}.")
    return Repeat(server, {"name": tool_name, "arguments": arguments}, times, concurrency)


def latency(seconds: float) -> str:
    """Finer than other durations, since percentiles often differ by less than a millisecond."""
    if seconds >= 1:
        return f"{seconds:,.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 1}f} ms"
