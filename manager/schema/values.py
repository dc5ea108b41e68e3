"""JSON values to and from text, with every number kept as it was written."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, Self

from manager.base.errors import DeckError
from manager.base.limits import MAX_NESTING
from manager.base.splice import MASK

_INTEGER = re.compile(r"-?(0|[1-9][0-9]*)")
_NUMBER = re.compile(_INTEGER.pattern + r"(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|Infinity)')
_CONTAINERS = (dict, list)
_BATCH = 500  # parts of a value that are searched as one
_LONGEST_INT = 600  # Python may refuse to convert longer ones, and is slow at it
_TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"


class Number(float):
    """A number that an int or a float would write another way, such as `1.50` or `1e400`."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __repr__(self) -> str:
        return self.text


class Unparsed(str):
    """What a person typed where it does not yet make a value, and why not."""

    reason = ""

    @classmethod
    def because(cls, text: str, reason: str) -> Self:
        unparsed = cls(text)
        unparsed.reason = reason
        return unparsed


class Malformed(Unparsed):
    """The same, where the text is not even meant as a string, so that it cannot be sent."""


def unparsed_in(value: object) -> Iterator[tuple[str, Unparsed]]:
    """Each with its pointer."""
    return _unparsed_at(value, ()) if _holds_unparsed(value) else iter(())


def _holds_unparsed(value: object) -> bool:
    """Seldom, and the form asks at every key: this looks at a whole level at once."""
    level: list[Any] = [value]
    for _ in range(MAX_NESTING + 2):
        kinds = set(map(type, level))
        if any(issubclass(kind, Unparsed) for kind in kinds):
            return True
        if kinds.isdisjoint(_CONTAINERS):
            return False
        parents, level = level, []
        for parent in parents:
            if type(parent) is dict:
                level += parent.values()
            elif type(parent) is list:
                level += parent
    return False


def _unparsed_at(value: object, path: tuple[str | int, ...]) -> Iterator[tuple[str, Unparsed]]:
    if isinstance(value, Unparsed):
        yield pointer(*path), value
    elif isinstance(value, dict | list) and len(path) <= MAX_NESTING:
        keys: Sequence[str | int] = list(value) if isinstance(value, dict) else range(len(value))
        parts = list(value.values()) if isinstance(value, dict) else value
        for at in range(0, len(parts), _BATCH):
            if _holds_unparsed(batch := parts[at : at + _BATCH]):
                for key, part in zip(keys[at : at + _BATCH], batch, strict=True):
                    yield from _unparsed_at(part, (*path, key))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_integer(value: object) -> bool:
    """Whether it is written as one: `1.0` is not."""
    if isinstance(value, Number):
        return bool(_INTEGER.fullmatch(value.text))
    return is_number(value) and isinstance(value, int)


def parse_number(text: str, *, integer: bool = False) -> int | float:
    text = text.strip()
    if _INTEGER.fullmatch(text):
        return _integer(text)
    if integer:
        raise DeckError("Enter a whole number, such as 42 or -7")
    if not _NUMBER.fullmatch(text):
        raise DeckError("Enter a number, such as 42, 0.5 or 1e-3")
    return _fraction(text)


def _integer(text: str) -> int | float:
    return int(text) if len(text) <= _LONGEST_INT and text != "-0" else Number(text)


def _fraction(text: str) -> float:
    number = float(text)
    return number if repr(number) == text else Number(text)


def decode(text: str | bytes) -> Any:
    """Strict JSON: no NaN, and no key twice, since one of its values would be lost."""
    try:
        source = text.decode(json.detect_encoding(text)) if isinstance(text, bytes) else text
        source = source.removeprefix("\ufeff")

        def refuse(name: str) -> None:
            place = next(match.start() for match in _STRING_OR_CONSTANT.finditer(source) if match[1])
            raise json.JSONDecodeError(f"{name} is not a JSON number", source, place)

        value = json.loads(
            source,
            parse_int=_integer,
            parse_float=_fraction,
            parse_constant=refuse,
            object_pairs_hook=_object,
        )
    except json.JSONDecodeError as error:
        raise DeckError(
            f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
        ) from None
    except UnicodeDecodeError as error:
        raise DeckError(f"byte {error.start + 1} is not valid {error.encoding.upper()}") from None
    except RecursionError:
        raise DeckError(_TOO_DEEP) from None
    level = [value] if isinstance(value, _CONTAINERS) else []
    for _ in range(MAX_NESTING):
        level = [
            part
            for parent in level
            for part in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(part, _CONTAINERS)
        ]
        if not level:
            return value
    raise DeckError(_TOO_DEEP)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise DeckError(f"the key {preview(key)} is given twice")
        members[key] = value
    return members


def walk(value: object) -> Iterator[tuple[tuple[str | int, ...], object]]:
    """The value and everything in it, a level at a time, each with its path."""
    level: list[tuple[tuple[str | int, ...], object]] = [((), value)]
    yield level[0]
    while level:
        parents, level = level, []
        for path, parent in parents:
            if isinstance(parent, dict | list):
                for key, part in parent.items() if isinstance(parent, dict) else enumerate(parent):
                    level.append(((*path, key), part))
                    yield level[-1]


def pointer(*path: str | int) -> str:
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in path)


def encode(value: object, *, indent: int = 0) -> bytes:
    """JSON in UTF-8, compact unless indented. A lone surrogate becomes its JSON escape."""
    return "".join(_pieces(value, "\n" if indent else "", " " * indent)).encode("utf-8", "backslashreplace")


def indented_pieces(value: object) -> Iterator[str]:
    """The text of `encode` with an indent of 2, made only as far as it is read."""
    for piece in _pieces(value, "\n", "  "):
        yield piece if piece.isascii() else piece.encode("utf-8", "backslashreplace").decode()


def identity(value: object) -> str:
    """The same for two values only if they are the same JSON, whatever the order of their keys."""
    return '"' + value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def preview(value: object, limit: int = 80, hides: Callable[[str], bool] | None = None) -> str:
    """The start of a value's JSON, for a label or a message. Strings whose name it `hides` are masked."""
    text = ""
    try:
        for piece in _pieces(value, "", "", hides):
            text += piece[: limit + 1]
            if len(text) > limit:
                return text[: limit - 1] + "…"
    except DeckError:
        return text + "…"
    return text


def _pieces(
    value: object, margin: str, step: str, hides: Callable[[str], bool] | None = None
) -> Iterator[str]:
    if isinstance(value, str):
        yield json.encoder.encode_basestring(value)
    elif isinstance(value, dict | list | tuple):
        is_object, inner = isinstance(value, dict), margin + step
        yield "{" if is_object else "["
        for index, item in enumerate(value):
            yield "," + inner if index else inner
            if isinstance(value, dict):
                yield json.encoder.encode_basestring(item) + (": " if step else ":")
                name, item = item, value[item]
                if hides and item and isinstance(item, str) and hides(name):
                    item = MASK
            yield from _pieces(item, inner, step, hides)
        yield (margin if value else "") + ("}" if is_object else "]")
    elif isinstance(value, Number):
        yield value.text
    elif isinstance(value, float) and not math.isfinite(value):
        raise DeckError(f"{value} is not a JSON number")
    elif isinstance(value, int) and not isinstance(value, bool):
        yield str(Decimal(value))  # str() refuses very long integers
    else:
        yield json.dumps(value)
