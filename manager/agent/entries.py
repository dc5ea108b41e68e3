"""What a conversation is made of. An entry changes in place, and equals only itself."""

from dataclasses import dataclass
from typing import Any, Literal

from manager.agent.toolbox import Offer
from manager.workspace.call import Call

CallState = Literal["waiting", "running", "done", "skipped", "failed"]


@dataclass(eq=False)
class UserText:
    text: str


@dataclass(eq=False)
class AssistantText:
    text: str = ""
    complete: bool = False  # not while it streams, nor if it was stopped or cut short
    refused: bool = False


@dataclass(eq=False)
class ToolCall:
    id: str
    model_name: str  # what the model called the tool
    arguments_text: str  # as the model wrote them or, once edited, as they were sent, masked
    opens_turn: bool = True  # the first call of its reply
    state: CallState = "waiting"
    server_key: str = ""  # these three are empty if no ticked tool has that name
    server_name: str = ""
    tool_name: str = ""
    edited: bool = False
    result: str = ""  # what the model is told, once it has ended: masked, and cut if long
    sent_at: float | None = None  # seconds since the epoch; None if it never went to the server
    # Not stored, so that a reopened call cannot run:
    arguments: dict[str, Any] | None = None
    offer: Offer | None = None
    call: Call | None = None

    @property
    def name(self) -> str:
        return self.tool_name or self.model_name

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass(eq=False)
class Error:
    text: str


@dataclass(eq=False)
class Notice:
    text: str


Entry = UserText | AssistantText | ToolCall | Error | Notice
