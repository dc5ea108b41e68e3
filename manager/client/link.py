"""What carries a connection's messages, and records them: a process's pipes, or HTTP."""

import asyncio
from abc import ABC, abstractmethod
from typing import Any

from manager.base.errors import ServerError
from manager.client.replies import ServerInfo
from manager.client.router import Exchange
from manager.process.server_process import ServerProcess
from manager.traffic.recorder import Recorder

CATCH_UP_SECONDS = 0.005


async def caught_up(recorder: Recorder) -> None:
    """A flood that outruns the disk is slowed down, so that none of it is dropped."""
    while recorder.is_behind:
        await asyncio.sleep(CATCH_UP_SECONDS)


class Link(ABC):
    process: ServerProcess | None = None
    stopping = False
    notes: tuple[str, ...] = ()  # for the person: where it connected otherwise than they may expect
    info: ServerInfo | None = None  # once the server has answered, in this session

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    def write(self, line: bytes) -> None:
        """Sends a line as it is, whatever it holds."""

    @abstractmethod
    def send(self, message: dict[str, Any], exchange: Exchange | None = None) -> None:
        """`exchange` waits for the answer."""

    @abstractmethod
    async def ended(self) -> ServerError:
        """Waits for the link to end, and says why it did."""

    @abstractmethod
    async def close(self) -> None:
        """Returns when nothing of it is left."""
