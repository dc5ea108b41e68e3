"""What only a tool has."""

from functools import lru_cache
from typing import Any

import msgspec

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
    def marked_secret(self) -> frozenset[str]:
        """The names of the arguments that its schema marks as secret."""
        return _marked_in(bytes(self.raw))

    @property
    def output_schema(self) -> Any:
        return self.get("outputSchema")


@lru_cache(maxsize=16)
def _marked_in(tool: bytes) -> frozenset[str]:
    from manager.schema.secret_marks import MARKS, marked_names  # not during the launch

    if not any(mark in tool for mark in MARKS):
        return frozenset()
    return marked_names(Tool(msgspec.Raw(tool)).input_schema)
