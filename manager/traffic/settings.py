"""The store as the person's settings have it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from manager.base.errors import DeckError
from manager.base.folders import config_folder
from manager.base.state_file import StateFile
from manager.traffic.store import MAX_BYTES, TrafficStore

KEEP_TRAFFIC = "keep_traffic"
TRAFFIC_MAX_BYTES = "traffic_max_bytes"


class Keeping(NamedTuple):
    on_disk: bool
    max_bytes: int


def open_store() -> TrafficStore:
    """It looks again before each commit, so a tap that has run for days follows a change too."""
    path = _settings_path()
    seen = _version(path)

    def follow() -> None:
        nonlocal seen
        if (version := _version(path)) and version != seen:
            seen = version
            store.on_disk, store.max_bytes = _keeping_in(path)

    on_disk, max_bytes = _keeping_in(path)
    store = TrafficStore(max_bytes=max_bytes, on_disk=on_disk)
    store.committing.connect(follow)
    return store


def keeps_on_disk() -> bool:
    return _keeping_in(_settings_path()).on_disk


def _settings_path() -> Path:
    return config_folder() / "settings.json"


def _version(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def _keeping_in(path: Path) -> Keeping:
    try:
        data = StateFile(path).read()
    except DeckError:  # a tap must go on; the window reports a damaged file
        data = _salvage(path) if _version(path) else {}
    limit = data.get(TRAFFIC_MAX_BYTES, MAX_BYTES)
    is_valid = type(limit) is int and limit > 0
    return Keeping(data.get(KEEP_TRAFFIC) is not False, limit if is_valid else MAX_BYTES)


def _salvage(path: Path) -> dict[str, Any]:
    """A slip in editing leaves the choices legible. A file that is cut short may have lost a "no"."""
    try:
        text = path.read_bytes().decode(errors="replace")
    except OSError:
        text = ""
    keep = re.search(rf"{KEEP_TRAFFIC}\W*(true)?", text)
    limit = re.search(rf"{TRAFFIC_MAX_BYTES}\W*(\d{{1,18}})\s*[,}}]", text)
    is_whole = 0 < text.count("{") == text.count("}")
    return {KEEP_TRAFFIC: bool(keep[1]) if keep else is_whole, TRAFFIC_MAX_BYTES: limit and int(limit[1])}
