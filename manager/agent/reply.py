"""A model's reply, put together from the chunks of its stream."""

import json
from dataclasses import dataclass, field
from typing import Any

from manager.agent.models import ModelError
from manager.base.text import size

MAX_REPLY_CHARACTERS = 2_000_000
MAX_CALLS = 128


@dataclass(frozen=True)
class Usage:
    """Tokens, as the endpoint counted them."""

    input: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output

    def __str__(self) -> str:
        return f"{self.input:,} tokens in, {self.output:,} out" if self.total else ""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output)


@dataclass
class AskedCall:
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)  # of its arguments


class Reply:
    def __init__(self) -> None:
        self.calls: list[AskedCall] = []
        self.refused = False
        self.finish_reason = ""  # empty until the model has ended it
        self.model = ""
        self.usage = Usage()
        self._pieces: list[str] = []
        self._by_index: dict[str, AskedCall] = {}
        self._characters = 0

    @property
    def text(self) -> str:
        self._pieces = ["".join(self._pieces)]
        return self._pieces[0]

    def add(self, chunk: object) -> None:
        """Whatever has the wrong shape counts as absent."""
        self.model = _part(chunk, "model", str) or self.model
        if usage := _part(chunk, "usage", dict):
            self.usage = Usage(_part(usage, "prompt_tokens", int), _part(usage, "completion_tokens", int))
        for choice in _part(chunk, "choices", list)[:1]:
            delta = _part(choice, "delta", dict)
            refusal = _part(delta, "refusal", str)
            self._pieces.append(self._counted(_part(delta, "content", str) + refusal))
            for call in _part(delta, "tool_calls", list):
                self._add_to_call(call)
            self.finish_reason = _part(choice, "finish_reason", str) or self.finish_reason
            self.refused |= bool(refusal) or self.finish_reason == "content_filter"

    def _add_to_call(self, delta: object) -> None:
        index, given_id = str(_part(delta, "index", int)), _part(delta, "id", str)
        function = _part(delta, "function", dict)
        name, call = _part(function, "name", str), self._by_index.get(index)
        # Some endpoints give every call the same index.
        if call is None or (name and call.name and given_id and given_id != call.id):
            if len(self.calls) == MAX_CALLS:
                raise ModelError(f"The model asked for over {MAX_CALLS} calls at once. None was run.")
            call = self._by_index[index] = AskedCall()
            self.calls.append(call)
        call.id = call.id or given_id
        if name != call.name:
            call.name += self._counted(name)
        if (arguments := function.get("arguments")) is not None:
            call.pieces.append(
                self._counted(arguments if isinstance(arguments, str) else json.dumps(arguments))
            )

    def _counted(self, text: str) -> str:
        self._characters += len(text)
        if self._characters > MAX_REPLY_CHARACTERS:
            raise ModelError(f"The model's reply is over {size(MAX_REPLY_CHARACTERS)}. Ask for less.")
        return text


def _part(parent: object, name: str, kind: type) -> Any:
    value = parent.get(name) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()
