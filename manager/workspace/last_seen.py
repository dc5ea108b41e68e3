"""What each server offered on its last run, on disk. Every function here blocks.

A file has a line about the run and then a line for each tool, so that a count costs one line.
"""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from manager.base.errors import DeckError
from manager.base.files import write_atomically
from manager.base.folders import data_folder
from manager.base.masking import Masker
from manager.workspace.tools import Tool

VERSION = 1
MOST_BYTES = 16_000_000  # of one server's tools; those past it are only counted
MOST_SERVERS = 500  # those that ran longest ago are forgotten

_NO_BREAKS = bytes.maketrans(b"\r\n", b"  ")  # in JSON they can only be space between values


class _Version(msgspec.Struct):
    version: int


class _Head(_Version):
    time: float
    tool_count: int
    has_resources: bool | None
    has_prompts: bool | None
    capabilities: dict[str, Any]


class LastSeen(msgspec.Struct, frozen=True):
    time: float
    tools: list[Tool]
    tool_count: int
    capabilities: dict[str, Any]
    has_resources: bool | None  # None if it declares them and was never asked for the list
    has_prompts: bool | None

    @property
    def complete(self) -> bool:
        return len(self.tools) == self.tool_count


def path_of(server_key: str) -> Path:
    return _folder() / _file_name(server_key)


def recorded() -> Callable[[str], bool]:
    """Tells by a server's key whether it has a record now, from one look at the disk."""
    names = {path.name for path in _folder().glob("*.jsonl")}
    return lambda server_key: _file_name(server_key) in names


def read(server_key: str) -> LastSeen | None:
    """None if it never ran here. A newer or damaged file raises DeckError."""
    return read_file(path_of(server_key))


def read_file(path: Path) -> LastSeen | None:
    try:
        with path.open("rb") as file:
            head = _read_head(file, path)
            tools = [Tool(msgspec.Raw(line.rstrip())) for line in file]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise DeckError(f"Cannot read {path}: {error.strerror}.") from error
    return LastSeen(
        head.time, tools, head.tool_count, head.capabilities, head.has_resources, head.has_prompts
    )


def tool_counts(server_keys: Iterable[str]) -> dict[str, int]:
    counts = {}
    for key in server_keys:
        path = path_of(key)
        with suppress(OSError, DeckError), path.open("rb") as file:
            counts[key] = _read_head(file, path).tool_count
    return counts


def masked(tools: list[Tool], masker: Masker) -> list[Tool]:
    """As they are stored: without secrets, on one line each, and no more than fit."""
    lines, room = [], MOST_BYTES
    for tool in tools:
        if (room := room - len(tool.raw)) < 0:
            break
        lines.append(bytes(tool.raw).translate(_NO_BREAKS))
    return [Tool(msgspec.Raw(line)) for line in masker.mask_bytes(b"\n".join(lines)).splitlines()]


def write_file(path: Path, seen: LastSeen, masker: Masker) -> None:
    """The tools must be `masked` already."""
    head = _Head(VERSION, seen.time, seen.tool_count, seen.has_resources, seen.has_prompts, seen.capabilities)
    lines = [masker.mask_bytes(msgspec.json.encode(head)), *(bytes(tool.raw) for tool in seen.tools), b""]
    try:
        write_atomically(path, b"\n".join(lines))
    except OSError as error:
        raise DeckError(f"Cannot save {path}: {error.strerror}.") from error
    files = list(path.parent.glob("*.jsonl"))
    if len(files) > MOST_SERVERS:
        with suppress(OSError):  # another process is doing the same
            for old in sorted(files, key=lambda file: file.stat().st_mtime)[:-MOST_SERVERS]:
                old.unlink()


def _folder() -> Path:
    return data_folder() / "last-seen"


def _file_name(server_key: str) -> str:
    return f"{hashlib.sha256(server_key.encode(errors='surrogatepass')).hexdigest()[:32]}.jsonl"


def _read_head(file: BinaryIO, path: Path) -> _Head:
    line = file.readline()
    try:
        if msgspec.json.decode(line, type=_Version).version > VERSION:
            raise DeckError(f"{path} was written by a newer MCP Deck. Upgrade to use it.")
        return msgspec.json.decode(line, type=_Head)
    except (ValueError, RecursionError):
        raise DeckError(f"{path} is damaged. Delete it to start afresh.") from None
