"""A saved call, and the files that hold them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from manager.base.errors import ConfigError
from manager.base.folders import config_folder


@dataclass(frozen=True)
class Place:
    path: Path
    own: bool = False  # the person's own store. Any other file may be someone else's work.

    @classmethod
    def personal(cls) -> "Place":
        return cls(config_folder() / "saved-calls.json", own=True)

    @classmethod
    def project(cls, folder: Path) -> "Place":
        return cls(folder / ".mcp-deck" / "calls.json")


@dataclass(frozen=True)
class SavedCall:
    place: Place
    name: str
    server: str  # a name; in the person's own store a key, as names repeat from project to project
    tool: str
    arguments: dict[str, Any]  # with references in place of secrets
    expect: dict[str, Any] = field(default_factory=dict)  # by kind; all must hold
    line: int = field(default=1, compare=False)

    def fault(self, cause: str) -> ConfigError:
        return ConfigError(self.place.path, self.line, cause)
