"""Arguments are kept with their secrets masked, and a mask is never sent."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from manager.base.masking import MASK, Masker
from manager.schema.values import encode, pointer

if TYPE_CHECKING:
    from manager.workspace.server import Server

Arguments = dict[str, Any]
MOST_REMEMBERED = 1000  # for each server

# Masked arguments -> what they stood for in this run of the app, or None if for several things.
# The whole call is the key: a password alone would be filled in beside another user's name.
_originals: "WeakKeyDictionary[Server, dict[bytes, Arguments | None]]" = WeakKeyDictionary()


def mask_arguments(server: "Server", tool_name: str, arguments: Arguments) -> Arguments:
    """What may be stored. The secrets stay in memory, for `refill`."""
    return masking_for(server, tool_name)(arguments)


def masking_for(server: "Server", tool_name: str) -> Callable[[Arguments], Arguments]:
    """`mask_arguments` for another thread, which must not hold a server."""
    masker, originals = server.masker, _originals.setdefault(server, {})
    marked = server.marked_secret(tool_name)

    def mask(arguments: Arguments) -> Arguments:
        hidden = masked(masker, arguments, marked)
        if hidden is not arguments:
            key = _fingerprint(hidden)
            known = originals.get(key, arguments)
            same = known is not None and _fingerprint(known) == _fingerprint(arguments)
            originals[key] = arguments if same else None
            if len(originals) > MOST_REMEMBERED:
                originals.pop(next(iter(originals.copy())), None)
        return hidden

    return mask


def refill(server: "Server", arguments: Arguments) -> tuple[Arguments, list[str]]:
    """Arguments that hold no mask, and the JSON pointers of the values that had to be left out."""
    if MASK.encode() not in encode(arguments):
        return arguments, []
    original = _originals.get(server, {}).get(_fingerprint(arguments))
    return without(original or arguments, is_masked)


def masked(masker: Masker, arguments: Arguments, marked: frozenset[str]) -> Arguments:
    """The arguments themselves if they hold no secret. Half-typed ones are fine: `masker` learns nothing."""
    own = Masker()
    own.learn(arguments, marked)

    def mask(value: object) -> bytes | None:
        data = encode(value)
        hidden = masker.mask_bytes(own.mask_bytes(data))
        return None if hidden == data else hidden

    def visit(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {masker.mask(own.mask(key)): visit(key, member) for key, member in value.items()}
        if isinstance(value, list):
            return [visit(name, item) for item in value]
        hidden = mask({name: value})  # a short secret is known only under its name
        shown = next(iter(json.loads(hidden).values())) if hidden else value
        return shown if is_masked(shown) else value

    return visit("", arguments) if mask(arguments) else arguments


def is_masked(value: object) -> bool:
    return isinstance(value, str) and MASK in value


def without(arguments: Arguments, unwanted: Callable[[object], bool]) -> tuple[Arguments, list[str]]:
    """A copy less the unwanted keys and values, and their JSON pointers in the original."""
    removed: list[str] = []

    def visit(value: Any, *path: str | int) -> Any:
        if not isinstance(value, dict | list):
            return value
        kept = {}
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            if unwanted(key) or unwanted(part):
                removed.append(pointer(*path, key))
            else:
                kept[key] = visit(part, *path, key)
        return kept if isinstance(value, dict) else list(kept.values())

    return visit(arguments), removed


def _fingerprint(arguments: Arguments) -> bytes:
    import hashlib  # late: few calls hold a secret

    return hashlib.sha256(encode(arguments)).digest()
