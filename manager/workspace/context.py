"""What all the servers of a workspace share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from manager.base.events import Event
from manager.traffic.settings import open_store
from manager.traffic.store import TrafficStore
from manager.workspace.person import Person
from manager.workspace.settings import Settings
from manager.workspace.taps import TapWatch

if TYPE_CHECKING:
    from manager.workspace.call import Call
    from manager.workspace.server import Server


@dataclass
class Context:
    folder: Path
    person: Person
    inputs: Mapping[str, str] = field(default_factory=dict)  # given in advance, and not remembered
    live: bool = False  # a window, which follows changes on disk; a command does not
    called: "Event[[Server, Call]]" = field(default_factory=Event)  # as each call of the person's begins
    noticed: "Event[[Server, str]]" = field(default_factory=Event)  # of what happens with nobody asking
    traffic: TrafficStore = field(default_factory=open_store)
    settings: Settings = field(default_factory=Settings)
    taps: TapWatch = field(init=False)

    def __post_init__(self) -> None:
        self.taps = TapWatch(self.traffic)
