"""Values in the keychain, with an index of their names, so that a server with no sign-in never opens it."""

import secrets
import sys

from manager.base import keychain
from manager.base.folders import config_folder
from manager.base.state_file import StateFile

# Windows keeps at most 1,280 characters in one credential.
PIECE = 1200 if sys.platform == "win32" else 64_000


class Vault:
    """Every call may block. The index holds no value, only a mark that changes with it."""

    def __init__(self) -> None:
        self._index = StateFile(config_folder() / "sign-ins.json")
        self._known: dict[str, tuple[str, str | None]] = {}  # name -> mark, value

    def get(self, name: str) -> str | None:
        entry = self._index.read().get(name)
        if not entry:
            return None
        if self._known.get(name, ("", None))[0] != entry["mark"]:
            self._known[name] = entry["mark"], _read(name, entry["pieces"])
        return self._known[name][1]

    def replace(self, name: str, expected: str | None, value: str | None) -> bool:
        """Unless another process was first: a refresh token may work only once."""
        with self._index.edit() as index:
            before = index.get(name, {}).get("pieces", 0)
            self._known.pop(name, None)
            if _read(name, before) != expected:
                return False
            text = value or ""
            pieces = [text[at : at + PIECE] for at in range(0, len(text), PIECE)]
            for number, piece in enumerate(pieces):
                keychain.put(_piece(name, number), piece)
            for number in range(len(pieces), before):
                keychain.delete(_piece(name, number))
            index.pop(name, None)
            if pieces:
                index[name] = {"mark": secrets.token_hex(8), "pieces": len(pieces)}
        return True


def _read(name: str, pieces: int) -> str | None:
    return "".join(keychain.get(_piece(name, number)) or "" for number in range(pieces)) or None


def _piece(name: str, number: int) -> str:
    return f"sign-in {name} {number}"
