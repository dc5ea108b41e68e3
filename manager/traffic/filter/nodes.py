"""A parsed filter."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """Anywhere in the line, in any case. A `*` is only a star."""

    text: str


@dataclass(frozen=True)
class Field:
    """The whole value, in any case; `*` stands for any characters.

    `kind` holds one of the records' kinds, `dir` to_server or from_server, and `run` digits.
    """

    name: str
    value: str


@dataclass(frozen=True)
class Is:
    flag: str


@dataclass(frozen=True)
class Compare:
    """`ms` in milliseconds, `size` in bytes, `since` as a record's age in seconds: since:5m is <= 300."""

    name: str
    op: str  # <, <=, =, >= or >
    number: float


@dataclass(frozen=True)
class Not:
    term: "Node"


@dataclass(frozen=True)
class And:
    """With no terms it is the empty filter, which matches everything."""

    terms: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    terms: tuple["Node", ...]


Node = Text | Field | Is | Compare | Not | And | Or


def walk(node: Node) -> Iterator[Node]:
    """The node and everything in it."""
    yield node
    if isinstance(node, Not):
        yield from walk(node.term)
    elif isinstance(node, And | Or):
        for term in node.terms:
            yield from walk(term)
