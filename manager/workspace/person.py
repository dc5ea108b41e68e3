"""What the workspace may need to ask. The window opens a dialog; the command line goes by its options."""

from collections.abc import Mapping
from typing import Protocol

from manager.config.model import ServerDefinition
from manager.config.resolve import Question


class Person(Protocol):
    async def trusts(self, definition: ServerDefinition) -> bool:
        """Whether a project's server that has not been trusted may start."""

    async def allows(self, definition: ServerDefinition, reason: str) -> bool:
        """Whether a server that is not meant to run here may start all the same."""

    async def answers(
        self, definition: ServerDefinition, questions: tuple[Question, ...]
    ) -> Mapping[str, str] | None:
        """Values for a server's inputs and variables, by question id. None calls the start off."""
