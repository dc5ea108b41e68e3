"""A tool as its server listed it. It is parsed when first looked at, and any part of it may be odd."""

from typing import Any

import msgspec

from manager.client.replies import member, members


class _Head(msgspec.Struct, gc=False):
    name: Any = ""
    description: Any = ""
    annotations: Any = None


_decode_head = msgspec.json.Decoder(_Head).decode


class Tool:
    __slots__ = ("_parsed", "raw")

    def __init__(self, raw: msgspec.Raw) -> None:
        self.raw = raw
        self._parsed: _Head | None = None

    @property
    def name(self) -> str:
        """Empty if the server gave none that could be called."""
        name = self._head().name
        return name if isinstance(name, str) else ""

    @property
    def description(self) -> str:
        description = self._head().description
        return description if isinstance(description, str) else ""

    @property
    def annotations(self) -> dict[str, Any]:
        annotations = self._head().annotations
        return annotations if isinstance(annotations, dict) else {}

    @property
    def read_only(self) -> bool:
        return self.annotations.get("readOnlyHint") is True

    @property
    def destructive(self) -> bool:
        return self.annotations.get("destructiveHint") is True and not self.read_only

    @property
    def input_schema(self) -> Any:
        return member(members(self.raw), "inputSchema", Any)

    def _head(self) -> _Head:
        if self._parsed is None:
            try:
                self._parsed = _decode_head(self.raw)
            except (ValueError, RecursionError):
                self._parsed = _Head()
        return self._parsed
