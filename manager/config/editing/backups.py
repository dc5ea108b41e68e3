"""Copies of configs from before each save. They may hold literal secrets."""

import hashlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.files import make_private_folder, write_atomically
from manager.base.folders import data_folder
from manager.base.masking import Masker
from manager.config.editing.repository import repository_of

KEPT_PER_FILE = 10


def folder() -> Path:
    """In our data folder, unless a commit could pick them up there."""
    usual = data_folder().resolve() / "backups"
    if not repository_of(usual):
        return usual
    aside = Path(tempfile.gettempdir()).resolve() / f"mcp-deck-backups-{_digest(usual)}"
    if not repository_of(aside):
        make_private_folder(aside)
        found = aside.lstat()
        if sys.platform == "win32" or (found.st_uid == os.getuid() and not found.st_mode & 0o077):
            return aside
    raise DeckError("There is no private folder for backups outside a repository. Set MCP_DECK_HOME to one.")


def keep(path: Path, data: bytes) -> Path:
    root = folder()
    make_private_folder(root)
    own = root / _digest(path.resolve())
    backup = own / f"{time.time_ns()}-{path.name}"
    write_atomically(backup, data)
    for old in sorted(set(own.iterdir()) - {backup}, reverse=True)[KEPT_PER_FILE - 1 :]:
        old.unlink()
    return backup


def delete_holding(secret: str) -> None:
    """Of any config, since an entry may have been copied."""
    masker = Masker()
    masker.add("secret", secret)
    for backup in folder().glob("*/*"):
        data = backup.read_bytes()
        text = data.decode(json.detect_encoding(data), errors="replace")
        if secret in text or secret.replace("'", "''") in text or masker.mask(text) != Masker().mask(text):
            backup.unlink()


def _digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
