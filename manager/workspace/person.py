"""What the workspace may need to ask. The window opens a dialog; the command line goes by its options."""

from typing import Protocol

from manager.config.model import ServerDefinition


class Person(Protocol):
    async def trusts(self, definition: ServerDefinition) -> bool:
        """Whether a project's server that has not been trusted may start."""
