"""Conversations kept on disk, a file each, with their secrets masked."""

import asyncio
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import msgspec

from manager.agent import messages
from manager.agent.conversation import Conversation, close_calls
from manager.agent.entries import AssistantText, Entry, Error, Notice, ToolCall, UserText
from manager.agent.reply import Usage
from manager.agent.toolbox import Toolbox
from manager.base.errors import DeckError
from manager.base.events import Event
from manager.base.folders import data_folder
from manager.base.masking import Masker
from manager.base.state_file import StateFile
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.workspace.history.remasking import CONVERSATIONS
from manager.workspace.workspace import Workspace

_KINDS: dict[type[Entry], str] = {
    UserText: "user",
    AssistantText: "assistant",
    ToolCall: "call",
    Error: "error",
    Notice: "notice",
}
_LIVE = ("arguments", "offer", "call")
_FOREIGN_TEXT = ("text", "arguments_text", "result", "model_name")


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    updated: float  # seconds since the epoch


class ConversationStore:
    def __init__(self, workspace: Workspace) -> None:
        self.changed: Event[[]] = Event()  # one was saved or deleted, or could not be saved
        self.fault = ""  # why the last save failed
        self._workspace = workspace
        self._folder = data_folder() / CONVERSATIONS
        self._unsaved: dict[str, Conversation] = {}
        self._deleted: set[str] = set()
        self._saving: asyncio.Task[None] | None = None

    def keep(self, conversation: Conversation) -> Conversation:
        """Saves it from now on, as it goes."""
        conversation.progressed.connect(lambda: self._save_soon(conversation))
        return conversation

    async def list(self) -> list[Summary]:
        """Newest first. One that cannot be read is listed too, and `open` says why."""
        await self.flush()
        found = await asyncio.to_thread(lambda: [*map(_summary, self._folder.glob("*.json"))])
        return sorted(found, key=lambda each: each.updated, reverse=True)

    async def open(self, conversation_id: str, toolbox: Toolbox) -> Conversation:
        """It is idle, and kept. Calls that were still open have ended, and no tool is ticked for it."""
        await self.flush()
        conversation = Conversation(toolbox)
        conversation.id = conversation_id
        conversation.entries, conversation.usage = await asyncio.to_thread(_read, self._path(conversation_id))
        close_calls(conversation.entries)
        return self.keep(conversation)

    async def delete(self, conversation_id: str) -> None:
        self._deleted.add(conversation_id)
        await self.flush()
        await asyncio.to_thread(_remove, self._path(conversation_id))
        self.changed.emit()

    async def flush(self) -> None:
        if self._saving and not self._saving.done():
            await asyncio.wait([self._saving])

    def _path(self, conversation_id: str) -> Path:
        return self._folder / f"{Path(conversation_id).name}.json"

    def _save_soon(self, conversation: Conversation) -> None:
        self._unsaved[conversation.id] = conversation
        if not self._saving or self._saving.done():
            self._saving = spawn(self._save())

    async def _save(self) -> None:
        while self._unsaved:
            _, each = self._unsaved.popitem()
            if self._workspace.keeps_on_disk and each.entries and each.id not in self._deleted:
                rows = [as_row(entry) for entry in each.entries]
                try:
                    await asyncio.to_thread(_write, self._path(each.id), rows, each.usage, each.maskers())
                    self.fault = ""
                except DeckError as error:
                    self.fault = str(error)
                self.changed.emit()


def as_row(entry: Entry) -> dict[str, Any]:
    kept = {field.name: getattr(entry, field.name) for field in fields(entry) if field.name not in _LIVE}
    return {"kind": _KINDS[type(entry)], **kept}


def masked_row(row: dict[str, Any], maskers: list[Masker]) -> dict[str, Any]:
    return row | {name: messages.masked(maskers, row[name]) for name in _FOREIGN_TEXT if name in row}


def _write(path: Path, rows: list[dict[str, Any]], usage: Usage, maskers: list[Masker]) -> None:
    rows = [masked_row(row, maskers) for row in rows]
    with StateFile(path).edit() as data:
        title = one_line(rows[0].get("text", ""), 80)
        data.update(title=title, updated=time.time(), usage=asdict(usage), entries=rows)


def _read(path: Path) -> tuple[list[Entry], Usage]:
    if not (data := StateFile(path).read()):
        raise DeckError("That conversation is no longer stored.")
    types = {name: kind for kind, name in _KINDS.items()}
    try:
        rows = [{name: row[name] for name in row if name not in _LIVE} for row in data["entries"]]
        return [_entry(types[row.pop("kind")], row) for row in rows], msgspec.convert(data["usage"], Usage)
    except (KeyError, TypeError, ValueError):
        raise DeckError(f"{path} is damaged. Delete the conversation.") from None


def _entry(kind: type[Entry], row: dict[str, Any]) -> Entry:
    if not all(isinstance(row.get(name, ""), str) for name in _FOREIGN_TEXT):
        raise TypeError
    return kind(**row)


def _summary(path: Path) -> Summary:
    with suppress(DeckError):
        match StateFile(path).read():
            case {"title": str(title), "updated": float(updated)}:
                return Summary(path.stem, title, updated)
    return Summary(path.stem, "(cannot be read)", 0)


def _remove(path: Path) -> None:
    try:
        for each in (path, Path(f"{path}.lock")):
            each.unlink(missing_ok=True)
    except OSError as error:
        raise DeckError(f"Cannot delete {path}: {error.strerror}.") from error
