"""The tools that the person has ticked for the model, and those that may run without asking."""

import asyncio
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from manager.base.errors import DeckError
from manager.base.events import Event
from manager.config.fingerprint import fingerprint
from manager.workspace import tokens
from manager.workspace.server import Server
from manager.workspace.states import Running
from manager.workspace.tools import Tool
from manager.workspace.workspace import Workspace

Pick = tuple[str, str]  # a server's key and a tool's name

MAX_NAME = 64
RELIST_SECONDS = 10
CHANGED = "The tool's definition or its server's entry changed after the model was told of it."
_ILLEGAL = re.compile(r"[^A-Za-z0-9_-]")
_ALLOWED = "allowed_tools"


@dataclass(frozen=True)
class Offer:
    """A tool as it stood when the model was told of it."""

    server: Server
    tool: Tool
    entry: str  # a fingerprint of the server's entry, as it runs and as it is written

    @property
    def pick(self) -> Pick:
        return self.server.key, self.tool.name

    @property
    def stamp(self) -> str:
        return hashlib.sha256(self.entry.encode() + bytes(self.tool.raw)).hexdigest()


class Toolbox:
    def __init__(self, workspace: Workspace, picked: Iterable[Pick] = ()) -> None:
        self.workspace = workspace
        self.picked = frozenset(picked)
        self.changed: Event[[]] = Event()  # the picks or the allowances
        self._allowed_for_now: dict[Pick, str] = {}

    def set_picked(self, picks: Iterable[Pick]) -> None:
        self.picked = frozenset(picks)
        self.changed.emit()

    def pick(self, picks: Iterable[Pick], wanted: bool = True) -> None:
        self.set_picked(self.picked.union(picks) if wanted else self.picked.difference(picks))

    def servers(self) -> list[Server]:
        """Those whose tools can be called now."""
        return [
            each for each in self.workspace.servers if isinstance(each.state, Running) and each.tools.fresh
        ]

    def offers(self) -> dict[str, Offer]:
        """The ticked tools of running servers, by the name that the model sees."""
        offers = list(self._picked_offers())
        names = model_names([(offer.server.name, offer.pick) for offer in offers])
        return dict(zip(names, offers, strict=True))

    async def cost(self) -> int:
        """About how many tokens the offered tools add to each request."""
        return sum(await tokens.estimate_all([offer.tool for offer in self._picked_offers()]))

    def current(self, pick: Pick) -> Offer | None:
        """The tool as it stands now, ticked or not."""
        server = next((each for each in self.servers() if each.key == pick[0]), None)
        tool = server.tool(pick[1]) if server else None
        return Offer(server, tool, _entry(server)) if server and tool else None

    def objection(self, offer: Offer) -> str:
        """Why it must not be called any more; empty if it may be."""
        now = self.current(offer.pick)
        if offer.pick not in self.picked:
            return "The tool is no longer ticked."
        if now is None:
            return "The server has stopped, or no longer lists the tool."
        if now.server is not offer.server or now.stamp != offer.stamp:
            return CHANGED
        return ""

    async def is_still_listed(self, offer: Offer) -> bool | None:
        """Asks the server, since our list is behind after a change. None if the server does not say."""
        try:
            async with asyncio.timeout(RELIST_SECONDS):
                listed = await offer.server.connection.list_all("tools/list", "tools")
        except (DeckError, TimeoutError):
            return None
        if offer.tool.raw in listed:
            return True
        offer.server.tools.mark_stale()
        return False

    def allow(self, offer: Offer, *, keep: bool = True) -> None:
        """Holds for this very definition. Unless kept, it ends with the toolbox."""
        if keep:
            self._store(offer.pick[0], self._stored(offer.pick[0]) | {offer.tool.name: offer.stamp})
        else:
            self._allowed_for_now[offer.pick] = offer.stamp
        self.changed.emit()

    def forget_allowances(self) -> None:
        """Those of stopped servers too."""
        self._allowed_for_now.clear()
        for server in self.workspace.servers:
            if self._stored(server.key):
                self._store(server.key, {})
        self.changed.emit()

    def is_allowed(self, pick: Pick) -> bool:
        stamps = {self._allowed_for_now.get(pick), self._stored(pick[0]).get(pick[1])} - {None}
        return bool(stamps and (now := self.current(pick)) and now.stamp in stamps)

    def _picked_offers(self) -> Iterator[Offer]:
        keys = {key for key, _ in self.picked}
        for server in (each for each in self.servers() if each.key in keys):
            key, entry, seen = server.key, _entry(server), {""}
            for tool in server.tools.items or ():
                if (key, tool.name) in self.picked and tool.name not in seen:
                    seen.add(tool.name)
                    yield Offer(server, tool, entry)

    def _stored(self, key: str) -> dict[str, str]:
        stored = self.workspace.settings.of_server(key).get(_ALLOWED)
        return stored if isinstance(stored, dict) else {}

    def _store(self, key: str, stamps: dict[str, str]) -> None:
        self.workspace.settings.set_for_server(key, _ALLOWED, stamps)


def model_names(tools: list[tuple[str, Pick]]) -> list[str]:
    """A legal and distinct name for each server name and pick: the tool's own, where that will do."""
    plain = [legal_name(pick[1]) for _, pick in tools]
    uses = Counter(plain)
    names = [
        name if uses[name] == 1 else legal_name(f"{server}_{name}")
        for name, (server, _) in zip(plain, tools, strict=True)
    ]
    uses = Counter(names)
    taken = {name for name in names if uses[name] == 1 and len(name) <= MAX_NAME}
    for place, (name, (_, pick)) in enumerate(zip(names, tools, strict=True)):
        if uses[name] > 1 or len(name) > MAX_NAME:
            digest = ascii(pick)
            while True:
                digest = hashlib.sha256(digest.encode()).hexdigest()
                if (unique := f"{name[: MAX_NAME - 9]}_{digest[:8]}") not in taken:
                    break
            taken.add(unique)
            names[place] = unique
    return names


def legal_name(name: str) -> str:
    return _ILLEGAL.sub("_", name) or "_"


def _entry(server: Server) -> str:
    return fingerprint(server.definition) + (fingerprint(server.run.definition) if server.run else "")
