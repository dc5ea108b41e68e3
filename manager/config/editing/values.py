"""Decoded config values: what an edit means, apart from how any syntax spells it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from enum import Enum
from typing import Any, Literal, NamedTuple

from manager.config.document import Number

Keys = tuple[str, ...]


class Missing(Enum):
    MISSING = 0


MISSING = Missing.MISSING


class InexactError(Exception):
    """The edit cannot be made without touching something else. Says why."""


class Renamed(str):
    """A key that takes the place of another."""

    was: str


class Step(NamedTuple):
    """One member of a config goes from `old` to `new`; either may be MISSING."""

    path: Keys
    old: object
    new: object
    new_key: str | None = None

    def reversed(self) -> "Step":
        if self.new_key is None:
            return Step(self.path, self.new, self.old)
        return Step((*self.path[:-1], self.new_key), self.new, self.old, self.path[-1])


class Difference(NamedTuple):
    kind: Literal["replace", "insert", "delete", "rename"]
    path: tuple[Any, ...]  # keys and list positions
    value: Any = None


def value_at(root: object, path: Keys) -> Any:
    for key in path:
        root = root.get(key, MISSING) if isinstance(root, dict) else MISSING
    return root


def taken(table: object, step: Step, depth: int = 0) -> dict[str, object]:
    """`table` after the step. What the step does not reach is shared, not copied."""
    if table is MISSING or table is None:
        table = {}
    if not isinstance(table, dict):
        holder = f'"{step.path[depth - 1]}"' if depth else "its top level"
        raise InexactError(f"{holder} is not an object")
    key = step.path[depth]
    if depth + 1 < len(step.path):
        return {**table, key: taken(table.get(key), step, depth + 1)}
    if step.new is MISSING:
        return {name: value for name, value in table.items() if name != key}
    changed = {**table, key: step.new}
    if step.new_key is None:
        return changed
    renamed = Renamed(step.new_key)
    renamed.was = key
    return {renamed if name == key else name: value for name, value in changed.items()}


def plain(value: object) -> Any:
    """A copy in the readers' terms: dicts, lists, and numbers as their text."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(json.dumps(value))
    return value


def former_key(key: str) -> str:
    return key.was if isinstance(key, Renamed) else key


def aligned(old: Sequence[object], new: Sequence[object]) -> Iterator[tuple[int | None, int | None]]:
    """Pairs the positions of two lists, in order. None stands opposite an item that came or went."""
    matcher = SequenceMatcher(None, [*map(repr, old)], [*map(repr, new)])
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for offset in range(max(old_end - old_start, new_end - new_start)):
            was, now = old_start + offset, new_start + offset
            yield was if was < old_end else None, now if now < new_end else None


def differences(old: object, new: object, path: tuple[Any, ...] = ()) -> Iterator[Difference]:
    """The smallest edits, to be made in order. A container is never empty on the way."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old and new:
        for key, value in new.items():
            was = former_key(key)
            if was not in old:
                yield Difference("insert", (*path, key), value)
                continue
            yield from differences(old[was], value, (*path, was))
            if was != key:
                yield Difference("rename", (*path, was), str(key))
        kept = set(map(former_key, new))
        yield from (Difference("delete", (*path, key)) for key in old if key not in kept)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        at = 0
        for before, after in aligned(old, new):
            if after is None:
                yield Difference("delete", (*path, at))
                continue
            if before is None:
                yield Difference("insert", (*path, at), new[after])
            else:
                yield from differences(old[before], new[after], (*path, at))
            at += 1
    else:
        yield Difference("replace", path, new)


def one_line_json(value: object) -> str:
    if isinstance(value, dict):
        members = (f"{one_line_json(key)}: {one_line_json(item)}" for key, item in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(one_line_json, value))}]"
    return str(value) if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
