"""What all the servers of a workspace share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from manager.traffic.store import TrafficStore
from manager.workspace.person import Person
from manager.workspace.settings import Settings


@dataclass
class Context:
    folder: Path
    person: Person
    inputs: Mapping[str, str] = field(default_factory=dict)  # given in advance, and not remembered
    live: bool = False  # a window, which follows changes on disk; a command does not
    traffic: TrafficStore = field(default_factory=TrafficStore)
    settings: Settings = field(default_factory=Settings)
