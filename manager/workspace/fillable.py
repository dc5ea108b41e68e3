"""What prompts and resources share: texts that the person fills in, and that a server may complete."""

from typing import TYPE_CHECKING, Any, NamedTuple

from manager.base.errors import DeckError
from manager.base.masking import is_secret_name
from manager.client.replies import member, members
from manager.workspace.offered import Offered

if TYPE_CHECKING:
    from manager.workspace.server import Server

MOST_COMPLETIONS = 100  # the protocol's own limit


class Blank(NamedTuple):
    name: str
    required: bool
    description: str = ""
    many: bool = False  # a list of texts


class Fillable(Offered):
    __slots__ = ()

    @property
    def blanks(self) -> list[Blank]:
        return []

    @property
    def reference(self) -> dict[str, str]:
        """How `completion/complete` names it."""
        raise NotImplementedError

    @property
    def input_schema(self) -> dict[str, Any]:
        blanks = {blank.name: blank for blank in self.blanks}
        return {
            "type": "object",
            "properties": {name: _schema(blank) for name, blank in blanks.items()},
            "required": [name for name, blank in blanks.items() if blank.required],
            "additionalProperties": False,
        }

    async def complete(self, server: "Server", name: str, text: str, values: dict[str, Any]) -> list[str]:
        """Empty if the server offers none. A failure must not interrupt typing: the traffic has it."""
        if is_secret_name(name):  # each keystroke would record another part of it
            return []
        params: dict[str, Any] = {"ref": self.reference, "argument": {"name": name, "value": text}}
        others = {key: value for key, value in values.items() if key != name and isinstance(value, str)}
        if others := {key: value for key, value in others.items() if value}:
            params["context"] = {"arguments": others}
        try:
            if not server.connection.info.offers("completions"):
                return []
            result = members(await server.connection.request("completion/complete", params))
        except DeckError:
            return []
        found = member(members(result["completion"]), "values", list, []) if "completion" in result else []
        return [value for value in found[:MOST_COMPLETIONS] if isinstance(value, str)]


def _schema(blank: Blank) -> dict[str, Any]:
    kind = {"type": "array", "items": {"type": "string"}} if blank.many else {"type": "string"}
    return {**kind, "description": blank.description} if blank.description else kind
