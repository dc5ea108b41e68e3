"""A server's life: Stopped, Starting, Running, Stopping, Failed with a cause, or in need of a sign-in."""

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from manager.client.replies import ServerInfo

if TYPE_CHECKING:
    from manager.client.diagnosis import Diagnosis


@dataclass(frozen=True)
class Stopped:
    word: ClassVar = "Stopped"
    note: str = ""  # when it ended by itself


@dataclass(frozen=True)
class Starting:
    word: ClassVar = "Starting"
    since: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Running:
    word: ClassVar = "Running"
    info: ServerInfo
    since: float = field(default_factory=time.monotonic)
    reconnecting: str = ""  # a sentence, while a remote server's connection is being made again


@dataclass(frozen=True)
class Stopping:
    word: ClassVar = "Stopping"


@dataclass(frozen=True)
class Failed:
    word: ClassVar = "Error"
    diagnosis: "Diagnosis"


@dataclass(frozen=True)
class NeedsSignIn:
    word: ClassVar = "Needs sign-in"
    reason: str


@dataclass(frozen=True)
class SigningIn(Starting):
    word: ClassVar = "Signing in"


State = Stopped | Starting | Running | Stopping | Failed | NeedsSignIn
