"""The person's small controls over a server: ping, log level and roots."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from manager.base.errors import ServerError
from manager.base.text import duration
from manager.workspace.server import Server
from manager.workspace.settings import LOG_LEVEL, ROOTS
from manager.workspace.states import Running

LOG_LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
PING_SECONDS = 10


async def ping(server: Server) -> str:
    """Says how long the round trip took."""
    connection = server.connection
    try:
        async with asyncio.timeout(PING_SECONDS):
            took = duration(await connection.ping())
    except TimeoutError:
        raise ServerError(f"{server.name} did not answer within {PING_SECONDS} s.") from None
    if connection.info.stateless:
        return f"{server.name} answered server/discover in {took}. The stateless protocol has no ping."
    return f"{server.name} answered ping in {took}."


async def choose_log_level(server: Server, level: str | None) -> str:
    """Says what comes of it."""
    server.choose(LOG_LEVEL, level)
    if isinstance(server.state, Running):
        connection = server.connection
        if not connection.info.stateless and not connection.info.offers("logging"):
            return f"{server.name} does not declare logging, so the level was kept but not sent."
        if level or connection.info.stateless:
            await connection.send_log_level()
            return f"{server.name} is asked for logs of level {level or 'debug'} and above."
    return f"The log level applies from the next start of {server.name}."


def choose_roots(server: Server, roots: Sequence[Path]) -> None:
    server.choose(ROOTS, list(map(str, roots)))
    if server.run and server.active:
        server.run.connection.announce_roots()
