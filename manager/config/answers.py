"""What the person has answered for a server: secrets in the keychain, other inputs in a file of ours.

The file holds `values` (slot -> an answer that is no secret), `kept` (the slots that are in the keychain)
and `grants` (server -> the slots that it may read, and its entry's fingerprint at the time).
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from manager.base import keychain, secret_spans
from manager.base.errors import DeckError
from manager.base.folders import config_folder
from manager.base.state_file import StateFile
from manager.config.fingerprint import fingerprint
from manager.config.model import ServerDefinition
from manager.config.variables import Kind, Reference, references, references_in

USE_STORED = "\0stored"  # the answer that takes the secret which a question offers

# For this run only, by our config folder.
_variables: dict[tuple[Path, str], tuple[str, dict[str, str]]] = {}  # server -> fingerprint, values
_in_memory: set[tuple[Path, str]] = set()  # slots, where there is no keychain


@dataclass(frozen=True)
class Question:
    id: str
    prompt: str
    password: bool = False
    options: tuple[tuple[str, str], ...] = ()  # label, value
    default: str = field(default="", repr=False)
    kind: Kind = "input"
    text: str = ""  # the reference, as written
    stored: bool = False  # the keychain has one that this server was not given


class Stored:
    """What one server may read. Only `secret` touches the keychain."""

    def __init__(self, definition: ServerDefinition) -> None:
        self._definition = definition
        self._state = _file().read()
        self._granted = _granted(self._state, definition)

    def plain(self, reference: Reference) -> str | None:
        if reference.kind != "env":
            value: str | None = self._state.get("values", {}).get(self._slot(reference))
            return value
        given_to, values = _variables.get((config_folder(), self._definition.key), ("", {}))
        return values.get(reference.name) if values and _still_holds(given_to, self._definition) else None

    def secret(self, reference: Reference, *, granted_now: bool = False) -> str | None:
        place = self._place(reference)
        return keychain.get(place) if place and (granted_now or self.is_granted(reference)) else None

    def has_secret(self, reference: Reference) -> bool:
        return self._place(reference) is not None

    def is_granted(self, reference: Reference) -> bool:
        return self._slot(reference) in self._granted

    def is_withheld(self, reference: Reference) -> bool:
        return self.has_secret(reference) and not self.is_granted(reference)

    def _slot(self, reference: Reference) -> str:
        return _slot(self._definition, reference.kind, reference.name)

    def _place(self, reference: Reference) -> str | None:
        slot = self._slot(reference)
        places = (_private(self._definition.key, slot), slot)
        return next((place for place in places if _is_kept(self._state, place)), None)


def remember(definition: ServerDefinition, questions: Iterable[Question], given: Mapping[str, str]) -> None:
    for question in questions:
        value = given.get(question.id)
        slot = _slot(definition, question.kind, question.id)
        if value is None:
            continue
        if value == USE_STORED:
            _grant(definition, [slot])
        elif question.kind == "env":
            key = (config_folder(), definition.key)
            given_to, values = _variables.get(key, ("", {}))
            earlier = values if _still_holds(given_to, definition) else {}
            _variables[key] = (fingerprint(definition), {**earlier, question.id: value})
        elif question.password or secret_spans.in_text(value):
            _keep(definition, slot, value)
        else:
            with _file().edit() as state:
                state.setdefault("values", {})[slot] = value


def store_secret(definition: ServerDefinition, reference_text: str, value: str) -> None:
    """Keeps the value that `reference_text` stands for, and grants it to this server."""
    found = references_in(reference_text, definition.source.client)
    if len(found) != 1 or found[0].kind in ("file", "place"):
        raise DeckError(f"{reference_text} does not name a secret.")
    _keep(definition, _slot(definition, found[0].kind, found[0].name), value)


def grant_named(definition: ServerDefinition) -> None:
    """Grants what a review of the entry lists: its secrets and inputs, and its variables that are stored."""
    stored = Stored(definition)
    listed = [r for r in _answerable(definition) if r.kind != "env" or stored.has_secret(r)]
    if listed:
        _grant(definition, [_slot(definition, reference.kind, reference.name) for reference in listed])


def withheld(definition: ServerDefinition) -> list[Reference]:
    """The stored secrets that the entry names and has not been given."""
    found = _answerable(definition)
    return list(filter(Stored(definition).is_withheld, found)) if found else []


def forget(definition: ServerDefinition) -> None:
    """The next start asks again. A secret that another server was given stays, for that one."""
    _variables.pop((config_folder(), definition.key), None)
    state = _file().read()
    slots = state.get("grants", {}).get(definition.key, {}).get("slots", [])
    places = [_private(definition.key, slot) for slot in slots]
    places += [slot for slot in slots if not _is_shared(state, definition, slot)]
    for place in places:
        if _is_kept(state, place):
            keychain.delete(place)
            _in_memory.discard((config_folder(), place))
    with _file().edit() as state:
        state.get("grants", {}).pop(definition.key, None)
        state["kept"] = [place for place in state.get("kept", []) if place not in places]
        for reference in _answerable(definition):
            state.get("values", {}).pop(_slot(definition, reference.kind, reference.name), None)


def rekey(old: str, new: str) -> None:
    """A renamed server keeps what it was granted, and the values that are kept for it alone."""
    if given := _variables.pop((config_folder(), old), None):
        _variables[config_folder(), new] = given
    state = _file().read()
    if old not in state.get("grants", {}):
        return
    places = {_private(old, slot): _private(new, slot) for slot in state["grants"][old]["slots"]}
    places = {was: now for was, now in places.items() if _is_kept(state, was)}
    for was, now in places.items():
        if (value := keychain.get(was)) is not None:
            keychain.put(now, value)
        if (config_folder(), was) in _in_memory:
            _in_memory.remove((config_folder(), was))
            _in_memory.add((config_folder(), now))
    with _file().edit() as state:
        if grant := state.get("grants", {}).pop(old, None):
            state["grants"][new] = grant
        state["kept"] = sorted({places.get(place, place) for place in state.get("kept", [])})
    for was in places:
        keychain.delete(was)


def _keep(definition: ServerDefinition, slot: str, value: str) -> None:
    """Never replaces the value that another server reads: a different one gets a place of its own."""
    state, place = _file().read(), _private(definition.key, slot)
    taken = _is_kept(state, slot) and _is_shared(state, definition, slot)
    if not _is_kept(state, place) and not (taken and keychain.get(slot) not in (None, value)):
        place = slot
    keychain.put(place, value)
    persistent = keychain.is_persistent()
    if not persistent:
        _in_memory.add((config_folder(), place))
    with _file().edit() as state:
        state.get("values", {}).pop(slot, None)
        if persistent:
            state["kept"] = sorted({*state.get("kept", []), place})
    _grant(definition, [slot])


def _grant(definition: ServerDefinition, slots: Iterable[str]) -> None:
    with _file().edit() as state:
        granted = sorted({*_granted(state, definition), *slots})
        state.setdefault("grants", {})[definition.key] = {"entry": fingerprint(definition), "slots": granted}


def _granted(state: dict[str, Any], definition: ServerDefinition) -> list[str]:
    grant = state.get("grants", {}).get(definition.key)
    return grant["slots"] if grant and _still_holds(grant["entry"], definition) else []


def _still_holds(given_to: str, definition: ServerDefinition) -> bool:
    return definition.source.trusted or given_to == fingerprint(definition)


def _is_shared(state: dict[str, Any], definition: ServerDefinition, slot: str) -> bool:
    return any(
        slot in grant["slots"] for key, grant in state.get("grants", {}).items() if key != definition.key
    )


def _is_kept(state: dict[str, Any], place: str) -> bool:
    return place in state.get("kept", []) or (config_folder(), place) in _in_memory


def _answerable(definition: ServerDefinition) -> list[Reference]:
    return [each for each in references(definition) if each.kind in ("env", "secret", "input", "editor")]


def _slot(definition: ServerDefinition, kind: Kind, name: str) -> str:
    """An input belongs to the file that declares it; a secret's name means the same everywhere."""
    if kind in ("env", "secret"):
        return f"secret {name}"
    return f"input {name} of {definition.source.path or definition.source.id}"


def _private(server_key: str, slot: str) -> str:
    return f"{slot} for {server_key}"


def _file() -> StateFile:
    return StateFile(config_folder() / "answers.json")
