"""What every syntax is read into: plain values that remember where they stood."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from manager.base.limits import MAX_NESTING

TOO_DEEP = f"nesting is deeper than the limit of {MAX_NESTING} levels"

# Which members of an object to keep. ANY stands for every other key; True keeps a whole value.
Shape: TypeAlias = "Mapping[str, Shape] | bool"
ANY = "*"


class Span(NamedTuple):
    """A member's place, as offsets into the whole decoded text. Only JSONC knows more than `start`."""

    start: int  # of the key
    value_start: int
    end: int

    @classmethod
    def at(cls, offset: int) -> "Span":
        return cls(offset, offset, offset)


class Table(dict[str, object]):
    def __init__(self) -> None:
        super().__init__()
        self.spans: dict[str, Span] = {}
        self.repeated: set[str] = set()  # keys given more than once; the last one counts
        self.members: list[tuple[str, Span]] = []  # JSONC only: all, even those repeated or not kept

    def put(self, key: str, value: object, span: Span) -> None:
        if key in self:
            self.repeated.add(key)
        self[key] = value
        self.spans[key] = span


class Items(list[object]):
    """A JSONC list."""

    def __init__(self) -> None:
        super().__init__()
        self.spans: list[Span] = []


class Number(str):
    """A number as it was written, so that `1.10` reaches a server as `1.10`."""


class TextError(Exception):
    """The text cannot be accepted from this offset on."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset
        self.cause = cause


def last_written(text: str, start: int, end: int) -> int:
    """Where to report a text that ends early: its last character that is not blank."""
    return start + max(len(text[start:end].rstrip()) - 1, 0)


def invalid(syntax: str, problem: str | None, text: str, offset: int) -> TextError:
    """Passes on a library's words, unless the line shows a likelier cause that nobody can see."""
    line = text[text.rfind("\n", 0, offset) + 1 : text.find("\n", offset) + 1 or None]
    if "\xa0" in line:
        problem = "this line has a no-break space; type an ordinary one"
    return TextError(offset, f"invalid {syntax}: {problem}")


class Lines:
    """Turns offsets into line numbers, counting only from the offset that was asked for last."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line
