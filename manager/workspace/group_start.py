"""Starts many servers, one after another and without a question."""

import asyncio
from collections.abc import Sequence

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.text import count, one_line
from manager.workspace.server import Server

START_ON_LAUNCH = "start_on_launch"
GAP_SECONDS = 0.1
MOST_NAMED = 3


class GroupStart:
    def __init__(self) -> None:
        self._queue: list[Server] = []

    @property
    def pending(self) -> bool:
        return bool(self._queue)

    def call_off(self) -> None:
        self._queue.clear()

    async def start(self, servers: Sequence[Server], *, watched_too: bool = False) -> str:
        """Returns once the last is spawned, and says what was done."""
        self.call_off()
        self._queue = queue = list(servers)
        started = 0
        left: dict[str, list[str]] = {}
        while queue:
            server = queue[0]
            if not (server.active or server.removed):
                if reason := await _start(server, watched_too):
                    left.setdefault(reason, []).append(one_line(server.name, 30))
                elif server.active:
                    started += 1
                    await asyncio.sleep(GAP_SECONDS)
            del queue[:1]
        done = f"Started {count(started, 'server')}." if started else "Nothing was started."
        reasons = "; ".join(f"{_some(names)} ({reason})" for reason, names in left.items())
        return f"{done} Left stopped: {reasons}." if left else done


async def _start(server: Server, watched_too: bool) -> str:
    """Why it was left stopped, if it was."""
    definition = server.definition
    if definition.disabled:
        return "disabled"
    if definition.in_container:
        return "for a dev container"
    if not watched_too and (definition.tap or server.context.taps.clients_of(server)):
        return "watched in another client"
    try:
        await server.start_unattended()
    except DeckError as error:
        return one_line(Masker().mask(str(error)), 120).rstrip(".")
    return ""


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
