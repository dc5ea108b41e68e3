"""The store as the person's settings have it."""

from contextlib import suppress

from manager.base.errors import DeckError
from manager.base.folders import config_folder
from manager.base.state_file import StateFile
from manager.traffic.store import MAX_BYTES, TrafficStore

KEEP_TRAFFIC = "keep_traffic"
TRAFFIC_MAX_BYTES = "traffic_max_bytes"


def open_store() -> TrafficStore:
    """It looks again before each commit, so a tap that has run for days follows a change too."""
    file = StateFile(config_folder() / "settings.json")
    seen: object = None

    def changed() -> tuple[bool, int] | None:
        nonlocal seen
        with suppress(OSError, DeckError):  # a tap must go on; the window reports a damaged file
            status = file.path.stat()
            if seen != (version := (status.st_ino, status.st_mtime_ns, status.st_size)):
                data, seen = file.read(), version
                limit = data.get(TRAFFIC_MAX_BYTES)
                is_valid = type(limit) is int and limit > 0
                return data.get(KEEP_TRAFFIC) is not False, data[TRAFFIC_MAX_BYTES] if is_valid else MAX_BYTES
        return None

    def follow() -> None:
        if choice := changed():
            store.on_disk, store.max_bytes = choice

    on_disk, max_bytes = changed() or (True, MAX_BYTES)
    store = TrafficStore(max_bytes=max_bytes, on_disk=on_disk)
    store.committing.connect(follow)
    return store
