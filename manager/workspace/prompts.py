"""A prompt as its server listed it, and the request that gets one."""

from typing import Any

from manager.workspace.call import Call
from manager.workspace.fillable import Blank, Fillable
from manager.workspace.offered import text_or_empty


class Prompt(Fillable):
    __slots__ = ()

    @property
    def blanks(self) -> list[Blank]:
        return [
            Blank(each["name"], each.get("required") is True, text_or_empty(each.get("description")))
            for each in self.get("arguments", list, [])
            if isinstance(each, dict) and isinstance(each.get("name"), str)
        ]

    @property
    def reference(self) -> dict[str, str]:
        return {"type": "ref/prompt", "name": self.name}


def prompt_call(name: str, arguments: dict[str, Any]) -> Call:
    return Call("prompts/get", {"name": name, "arguments": arguments})
