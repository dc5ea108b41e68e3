"""Reads and changes a calls file. A change keeps its comments and layout. All of it blocks on the disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from manager.base.errors import DeckError
from manager.base.files import make_private_folder, write_atomically
from manager.base.folders import data_folder
from manager.base.state_file import LOCK_WAIT_SECONDS
from manager.config.disk import real
from manager.config.document import Number, TextError
from manager.config.editing.config_file import ConfigFile, read_bytes
from manager.config.editing.jsonc_writer import rewrite
from manager.schema.values import encode, is_number, preview
from manager.workspace.saved import reading
from manager.workspace.saved.model import Place, SavedCall

_EMPTY = f'{{\n  "version": {reading.VERSION},\n  "calls": []\n}}\n'


class NameTaken(DeckError):
    def __init__(self, holder: SavedCall) -> None:
        super().__init__(f"A saved call of {holder.tool} is already named {preview(holder.name)}.")
        self.holder = holder


def read(place: Place) -> list[SavedCall]:
    return _Draft(place).calls


def save(call: SavedCall, replacing: SavedCall | None = None) -> None:
    with _editing(call.place) as draft:
        index = draft.remove(replacing) if replacing else len(draft.calls)
        draft.require_free(call)
        entry = {"name": call.name, "server": call.server, "tool": call.tool, "arguments": call.arguments}
        if call.expect:
            entry["expect"] = call.expect
        draft.splice(index, index, _written(entry))


def rename(call: SavedCall, name: str) -> None:
    with _editing(call.place) as draft:
        index = draft.index(call)
        if name != call.name:
            draft.require_free(replace(call, name=name))
        draft.splice(index, index + 1, {**draft.root["calls"][index], "name": name})


def delete(call: SavedCall) -> None:
    with _editing(call.place) as draft:
        draft.remove(call)


class _Draft:
    def __init__(self, place: Place) -> None:
        self.file = ConfigFile(place.path)
        self._place = place
        self._take(self.file.text if self.file.text.strip() else _EMPTY)

    def index(self, call: SavedCall) -> int:
        if call not in self.calls:
            raise self.changed_meanwhile()
        return self.calls.index(call)

    def remove(self, call: SavedCall) -> int:
        index = self.index(call)
        self.splice(index, index + 1)
        return index

    def require_free(self, call: SavedCall) -> None:
        for other in self.calls:
            if (other.server, other.name) == (call.server, call.name):
                raise NameTaken(other)

    def splice(self, start: int, end: int, *entries: object) -> None:
        calls = self.root["calls"]
        wanted = {**self.root, "calls": [*calls[:start], *entries, *calls[end:]]}
        newline = "\r\n" if "\r\n" in self.text else "\n"
        self._take(rewrite(self.text, 0, len(self.text), self.root, wanted, newline))

    def require_unchanged(self) -> None:
        if read_bytes(self._place.path) != self.file.data:
            raise self.changed_meanwhile()

    def changed_meanwhile(self) -> DeckError:
        return DeckError(f"{self._place.path} has changed meanwhile, and was left as it is. Try again.")

    def _take(self, text: str) -> None:
        self.text = text
        self.root: dict[str, Any]
        try:
            self.root, self.calls = reading.parse(text, self._place)
        except TextError as error:
            raise self.file.fault(error) from None


@contextmanager
def _editing(place: Place) -> Iterator[_Draft]:
    from filelock import FileLock

    if not place.own and not real(place.path).is_relative_to(real(place.path.parent.parent)):
        raise DeckError(f"{place.path} is a link to a place outside the project, so it is not written.")
    try:
        make_private_folder(data_folder())  # for the lock, which would litter a project
        with FileLock(data_folder() / "saved-calls.lock", timeout=LOCK_WAIT_SECONDS, mode=0o600):
            draft = _Draft(place)
            yield draft
            write_atomically(place.path, draft.file.encode(draft.text), draft.require_unchanged)
    except OSError as error:
        raise DeckError(f"Cannot save {place.path}: {error.strerror or error}.") from error


def _written(value: object) -> object:
    """In the writer's terms, where a number is its text."""
    if isinstance(value, dict):
        return {key: _written(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_written(item) for item in value]
    return Number(encode(value).decode()) if is_number(value) else value
