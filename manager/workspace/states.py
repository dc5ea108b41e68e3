"""A server's life: Stopped, Starting, Running, Stopping, Failed with a cause, or in need of a sign-in."""

import time
from typing import TYPE_CHECKING, ClassVar

import msgspec

from manager.client.replies import ServerInfo

if TYPE_CHECKING:
    from manager.client.diagnosis import Diagnosis


class Stopped(msgspec.Struct, frozen=True):
    word: ClassVar = "Stopped"
    note: str = ""  # when it ended by itself


class Starting(msgspec.Struct, frozen=True):
    word: ClassVar = "Starting"
    since: float = msgspec.field(default_factory=time.monotonic)


class Running(msgspec.Struct, frozen=True):
    word: ClassVar = "Running"
    info: ServerInfo
    since: float = msgspec.field(default_factory=time.monotonic)
    reconnecting: str = ""  # a sentence, while a remote server's connection is being made again


class Stopping(msgspec.Struct, frozen=True):
    word: ClassVar = "Stopping"


class Failed(msgspec.Struct, frozen=True):
    word: ClassVar = "Error"
    diagnosis: "Diagnosis"


class NeedsSignIn(msgspec.Struct, frozen=True):
    word: ClassVar = "Needs sign-in"
    reason: str


class SigningIn(Starting, frozen=True):
    word: ClassVar = "Signing in"


State = Stopped | Starting | Running | Stopping | Failed | NeedsSignIn
