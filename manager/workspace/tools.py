"""What only a tool has."""

from typing import Any

from manager.workspace.offered import Offered


class Tool(Offered):
    __slots__ = ()

    @property
    def read_only(self) -> bool:
        return self.annotations.get("readOnlyHint") is True

    @property
    def destructive(self) -> bool:
        return self.annotations.get("destructiveHint") is True and not self.read_only

    @property
    def input_schema(self) -> Any:
        return self.get("inputSchema")

    @property
    def output_schema(self) -> Any:
        return self.get("outputSchema")
