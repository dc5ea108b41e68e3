"""A tool, resource or prompt as its server listed it. It is parsed when first looked at, and may be odd."""

from typing import Any

import msgspec

from manager.client.replies import member, members


class _Head(msgspec.Struct, gc=False):
    name: Any = ""
    description: Any = ""
    annotations: Any = None
    uri: Any = ""
    template: Any = msgspec.field(name="uriTemplate", default="")


_decode_head = msgspec.json.Decoder(_Head).decode


def text_or_empty(value: object) -> str:
    return value if isinstance(value, str) else ""


class Offered:
    __slots__ = ("_parsed", "raw")

    def __init__(self, raw: msgspec.Raw) -> None:
        self.raw = raw
        self._parsed: _Head | None = None

    @property
    def name(self) -> str:
        """Empty if the server gave none that could be used."""
        return text_or_empty(self._head().name)

    @property
    def key(self) -> str:
        """What requests call it by."""
        return self.name

    @property
    def description(self) -> str:
        return text_or_empty(self._head().description)

    @property
    def summary(self) -> str:
        """What stands under its name in a list."""
        return self.description

    @property
    def searched(self) -> str:
        return f"{self.name} {self.key} {self.description}".casefold()

    @property
    def annotations(self) -> dict[str, Any]:
        annotations = self._head().annotations
        return annotations if isinstance(annotations, dict) else {}

    def get(self, name: str, kind: Any = Any, default: Any = None) -> Any:
        """Any other member; the default if it is absent or not of that kind."""
        return member(members(self.raw), name, kind, default)

    def _head(self) -> _Head:
        if self._parsed is None:
            try:
                self._parsed = _decode_head(self.raw)
            except (ValueError, RecursionError):
                self._parsed = _Head()
        return self._parsed
