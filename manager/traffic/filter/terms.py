"""What `name:value` means."""

import re
from decimal import Decimal

from manager.base.errors import DeckError
from manager.traffic.filter.fields import FIELDS, SYNONYMS
from manager.traffic.filter.nodes import Compare, Field, Is, Node

_QUANTITY = re.compile(r"(<=|>=|<|>|=)?\s*([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*([a-z]*)")
_MEANT = {"direction": "dir", "duration": "ms"}
_ORDINARY = {"too", "find", "bind", "side", "site", "serve", "bool", "pool", "took", "states"}  # not slips


class FilterError(DeckError):
    """A fault in the `length` characters from `position`."""

    def __init__(self, sentence: str, position: int, length: int) -> None:
        super().__init__(sentence)
        self.position = position
        self.length = length


def field_term(name: str, value: str, position: int, length: int) -> Node:
    """The place is the value's."""
    spec, word = FIELDS[name], value.lower()
    examples = " or ".join(spec.examples)
    if spec.units:
        match = _QUANTITY.fullmatch(word)
        if not match:
            raise FilterError(f"{name}: takes an amount, as in {examples}.", position, length)
        op, number, unit = match.groups()
        if unit not in spec.units:
            units = _listed([unit for unit in spec.units if unit])
            raise FilterError(f"{name}: takes the unit {units}, as in {examples}.", position, length)
        return Compare(name, op or spec.usual_op, float(Decimal(number) * Decimal(spec.units[unit])))
    if spec.choices:
        choice = _choice(word.replace("-", "_"), spec.choices)
        if choice is None:
            raise FilterError(f"{name}: takes {_listed(list(spec.choices))}.", position, length)
        return Is(choice) if name == "is" else Field(name, choice)
    if name == "status":
        if not re.fullmatch(r"[1-5](?:[0-9]{2}|xx|[0-9]?\*)|\*", word):
            raise FilterError(f"status: takes an HTTP status, as in {examples}.", position, length)
        return Field(name, word.replace("xx", "*"))
    if name == "run":
        if not re.fullmatch("[0-9]{1,18}", value):
            raise FilterError(f"run: takes a run's number, as in {examples}.", position, length)
        return Field(name, str(int(value)))
    return Field(name, value)


def intended_field(word: str) -> str | None:
    """The field that an unknown name is probably a slip for. Short names have too many neighbours."""
    if word in _ORDINARY:
        return None
    near = (name for name in FIELDS if len(name) > 3 and _is_one_slip(word, name))
    return _MEANT.get(word) or next(near, None)


def _choice(word: str, choices: tuple[str, ...]) -> str | None:
    word = SYNONYMS.get(word, word)
    fitting = [choice for choice in choices if choice.startswith(word.rstrip("*")) or word == f"{choice}s"]
    return fitting[0] if len(fitting) == 1 else None


def _is_one_slip(word: str, name: str) -> bool:
    same = 0
    while same < min(len(word), len(name)) and word[same] == name[same]:
        same += 1
    word, name = word[same:], name[same:]
    return word[1:] in (name, name[1:]) or word == name[1:] or word[1::-1] + word[2:] == name


def _listed(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
