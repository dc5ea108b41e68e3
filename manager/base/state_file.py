"""A small JSON document of ours, with a format version, that several processes may change."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from manager.base.errors import DeckError
from manager.base.files import make_private_folder, write_atomically

LOCK_WAIT_SECONDS = 5


class StateFile:
    def __init__(self, path: Path, version: int = 1) -> None:
        self.path = path
        self._version = version

    def read(self) -> dict[str, Any]:
        """Empty if there is no file. A newer or damaged one raises, so that nothing overwrites it."""
        try:
            document = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise DeckError(f"Cannot read {self.path}: {error.strerror}.") from error
        except ValueError:
            document = None
        match document:
            case {"version": int(version)} if version > self._version:
                raise DeckError(f"{self.path} was written by a newer MCP Deck. Upgrade to use it.")
            case {"version": int(), "data": dict(data)}:
                return data
        raise DeckError(f"{self.path} is damaged. Mend it, or move it away to start afresh.")

    @contextmanager
    def edit(self) -> Iterator[dict[str, Any]]:
        """Yields the current data under a lock, and saves it afterwards."""
        from filelock import FileLock  # late: it imports asyncio, which `list` does without

        try:
            make_private_folder(self.path.parent)
            with FileLock(f"{self.path}.lock", timeout=LOCK_WAIT_SECONDS, mode=0o600):
                data = self.read()
                yield data
                document = {"version": self._version, "data": data}
                write_atomically(self.path, json.dumps(document, indent=2).encode() + b"\n")
        except OSError as error:
            raise DeckError(f"Cannot save {self.path}: {error.strerror or error}.") from error
