"""Resources and their templates as a server listed them, and the request that reads one."""

import binascii
from typing import TYPE_CHECKING, Any

import msgspec

from manager.base import rawjson
from manager.base.text import count, one_line
from manager.client.replies import BrokenReply, member, members
from manager.workspace.call import Call
from manager.workspace.fillable import Blank, Fillable
from manager.workspace.offered import text_or_empty

if TYPE_CHECKING:
    from uritemplate import URITemplate

MOST_TEMPLATE_CHARACTERS = 8000

_OPTIONAL = ("?", "&", ";", "#")  # expressions that leave no trace when they have no value
_SEPARATED = ("?", "&", ";", "/", ".")


class Resource(Fillable):
    __slots__ = ()

    @property
    def key(self) -> str:
        return text_or_empty(self._head().uri)

    @property
    def summary(self) -> str:
        return self.key

    @property
    def reference(self) -> dict[str, str]:
        return {"type": "ref/resource", "uri": self.key}

    def uri(self, values: dict[str, Any]) -> str:
        return self.key


class Template(Resource):
    """RFC 6570, by a library: the SDK's own code refuses templates that it could not also match."""

    __slots__ = ()

    @property
    def key(self) -> str:
        return text_or_empty(self._head().template)

    @property
    def blanks(self) -> list[Blank]:
        parsed = self._template()
        return [
            Blank(name, operator not in _OPTIONAL, many=bool(options["explode"]) and operator in _SEPARATED)
            for expression in (parsed.variables if parsed else ())
            for operator in [expression.operator.value]
            for name, options in expression.variables
        ]

    def uri(self, values: dict[str, Any]) -> str:
        """A template that cannot be parsed stays as it is, for the person to edit."""
        parsed = self._template()
        return parsed.expand(values) if parsed else self.key

    def _template(self) -> "URITemplate | None":
        from uritemplate import URITemplate

        try:
            return URITemplate(self.key) if len(self.key) <= MOST_TEMPLATE_CHARACTERS else None
        except ValueError:
            return None


def read_call(uri: str) -> Call:
    return Call("resources/read", {"uri": uri})


def content_bytes(result: msgspec.Raw) -> bytes:
    """The one content of a read: a blob decoded, or text as UTF-8."""
    contents = member(members(result), "contents", list[msgspec.Raw], [])
    if len(contents) != 1:
        found = count(len(contents), "content")
        raise BrokenReply(f"The resource has {found}, and a file holds one. --json prints the whole result.")
    content = members(contents[0])
    for name, value in content.items():
        if name in ("text", "blob") and rawjson.kind(value) == "string":
            data = b"".join(rawjson.text_slices(value))
            return data if name == "text" else _decoded(data)
    raise BrokenReply('The resource has neither "text" nor "blob".')


def _decoded(blob: bytes) -> bytes:
    try:
        return binascii.a2b_base64(b"".join(blob.split()), strict_mode=True)
    except binascii.Error as error:
        raise BrokenReply(f"The resource's blob is not base64: {one_line(str(error))}.") from None
