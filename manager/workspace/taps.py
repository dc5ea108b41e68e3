"""Which servers other clients are running now, through our tap."""

import asyncio
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from manager.base.events import Event
from manager.base.text import one_line
from manager.config.clients import CLIENTS
from manager.config.model import ServerDefinition
from manager.traffic.store import TrafficStore

if TYPE_CHECKING:
    from manager.workspace.server import Server

POLL_SECONDS = 0.4
_UNNAMED = "another client"
# The start of the name in `clientInfo`.
_WELL_KNOWN = {
    r"visual studio code - insiders": "VS Code Insiders",
    r"visual studio code|vscode$|code - oss": "VS Code",
    r"claude-ai": "Claude Desktop",
    r"claude[- ]code": "Claude Code",
    r"cursor": "Cursor",
    r"windsurf": "Windsurf",
    r"zed\b": "Zed",
    r"gemini-cli": "Gemini CLI",
    r"codex": "Codex",
    r"cline\b": "Cline",
    r"opencode": "opencode",
    r"github-copilot-developer|copilot-cli": "Copilot CLI",
}


class _Tapped(NamedTuple):
    key: str
    name: str
    client: str


def tidy_client(name: str) -> str:
    known = (title for pattern, title in _WELL_KNOWN.items() if re.match(pattern, name, re.I))
    return next(known, one_line(name, 40))


class TapWatch:
    def __init__(self, traffic: TrafficStore) -> None:
        self.changed: Event[[]] = Event()
        self._reader = cache(traffic.reader)  # made when first polled, on that thread
        self._thread = ThreadPoolExecutor(1, "taps")  # a reader belongs to one thread
        self._closed = False
        self._live: list[_Tapped] = []
        self._listed: Sequence[ServerDefinition] = ()
        self._by_entry: dict[str, list[_Tapped]] = {}

    async def follow(self) -> None:
        """Polls, since a tap that is killed tells no one."""
        while not self._closed:
            live = await asyncio.wrap_future(self._thread.submit(self._read))
            if live != self._live and not self._closed:
                self._live = live
                self._match()
            await asyncio.sleep(POLL_SECONDS)

    def match_to(self, listed: Sequence[ServerDefinition]) -> None:
        """The entries that a tap may belong to."""
        self._listed = listed
        self._match()

    def clients_of(self, server: "Server") -> list[str]:
        """Until a client has named itself, the one that owns the entry."""
        owner = CLIENTS.get(server.definition.source.client) if server.definition.tap else None
        unnamed = owner.title if owner else _UNNAMED
        return list(dict.fromkeys(tap.client or unnamed for tap in self._by_entry.get(server.key, ())))

    def traffic_key(self, server: "Server") -> str:
        """The key that its live traffic is stored under, which a tap set up by hand chooses itself."""
        taps = self._by_entry.get(server.key)
        return taps[-1].key if taps and not server.active else server.key

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._thread.submit(lambda: self._reader().close())
            self._thread.shutdown(wait=False)

    def _read(self) -> list[_Tapped]:
        return [
            _Tapped(run.server_key, run.server, tidy_client(run.client or ""))
            for run in self._reader().live_taps()
        ]

    def _match(self) -> None:
        by_entry: dict[str, list[_Tapped]] = {}
        for tap in self._live:
            if entry := _entry_of(tap, self._listed):
                by_entry.setdefault(entry.key, []).append(tap)
        if by_entry != self._by_entry:
            self._by_entry = by_entry
            self.changed.emit()


def _entry_of(tap: _Tapped, listed: Sequence[ServerDefinition]) -> ServerDefinition | None:
    """The surest sign first. Where several entries fit, only the client's own will do."""
    if "#/" in tap.key:
        # A file that was moved or copied still holds its old key.
        fits = [each for each in listed if each.key == tap.key]
        fits = fits or [each for each in listed if each.tap and each.tap.key == tap.key]
    else:
        fits = [each for each in listed if each.tap and not each.tap.key and each.tap.name == tap.name]
        fits = fits or [each for each in listed if each.name == tap.name and each.transport == "stdio"]
    if len(fits) > 1:
        owners = {client.id for client in CLIENTS.values() if tap.client.startswith(client.title)}
        fits = [each for each in fits if each.source.client in owners]
    return fits[0] if len(fits) == 1 else None
