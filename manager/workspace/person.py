"""What the workspace may need to ask. The window opens a dialog; the command line goes by its options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from manager.config.model import ServerDefinition

if TYPE_CHECKING:
    from manager.client.questions import Answer, Kind, ServerQuestion
    from manager.config.resolve import Question


class Person(Protocol):
    @property
    def can_answer(self) -> frozenset[Kind]:
        """The kinds of question that servers are told they may ask."""

    async def responds(self, definition: ServerDefinition, question: ServerQuestion) -> Answer:
        """To a running server's question. It is cancelled when the answer is no longer wanted."""

    async def trusts(self, definition: ServerDefinition) -> bool:
        """Whether a project's server that has not been trusted may start."""

    async def allows(self, definition: ServerDefinition, reason: str) -> bool:
        """Whether a server that is not meant to run here may start all the same."""

    async def answers(
        self, definition: ServerDefinition, questions: tuple[Question, ...]
    ) -> Mapping[str, str] | None:
        """Values for a server's inputs and variables, by question id. None calls the start off."""

    async def opens(self, url: str) -> None:
        """Shows a sign-in page. It is cancelled when the browser is back, and may raise `SignInCalledOff`."""

    async def grants(self, definition: ServerDefinition, scopes: tuple[str, ...]) -> bool:
        """Whether to sign in again, for scopes that a server now asks for."""
