"""Takes a secret out of the calls, form values and conversations that were kept before it was known."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from manager.base.echoes import Echo, Echoes, SharedSecrets
from manager.base.errors import DeckError
from manager.base.looking_back import rebuild_if_small, rows_holding
from manager.base.state_file import StateFile
from manager.schema.values import decode, encode
from manager.workspace.history import tables
from manager.workspace.history.file import HistoryFile
from manager.workspace.history.masks import Arguments, is_masked, without

CONVERSATIONS = "conversations"  # a folder beside the history


class Remasker:
    """Works on the history's thread."""

    def __init__(self, file: HistoryFile, secrets: SharedSecrets) -> None:
        # By the server's key. Each remembers the arguments that it masks, so that they can be sent again.
        self.masking: dict[str, Callable[[Arguments], Arguments]] = {}
        self._file, self._secrets = file, secrets
        self._sought: set[Echo] = set()
        secrets.added.connect(self.look_back)

    def look_back(self) -> None:
        if not self._sought.issuperset(self._secrets.copy().values()):
            self._file.submit(self._remask)

    def _remask(self, db: Connection) -> None:
        known = set(self._secrets.copy().values())
        if not (echoes := Echoes(known - self._sought)):
            return
        changes = 0
        for table, column, change in (("pieces", "data", self._piece), ("drafts", "value", _draft)):
            for rows in rows_holding(db, table, column, echoes):
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    changes += sum(change(db, row, echoes) for row in rows)
        if changes:
            rebuild_if_small(db)
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log also has what a form held earlier
        if self._file.keep_on_disk:
            _conversations(self._file.path.with_name(CONVERSATIONS), echoes)
        self._sought = known

    def _piece(self, db: Connection, row: int, echoes: Echoes) -> bool:
        about = "SELECT call, part, server_key, preview FROM pieces JOIN calls ON id = call"
        found = db.execute(f"{about} WHERE pieces.rowid = ?", (row,)).fetchone()
        if not found:  # it went with another piece of its part
            return False
        call, part, server_key, preview = found
        data = tables.read_part(db, call, part)
        if (masked := echoes.mask_bytes(data)) is data:
            return False
        if part == "arguments":
            db.execute("UPDATE calls SET preview = ? WHERE id = ?", (echoes.mask_excerpt(preview), call))
            if server_key in self.masking:
                self.masking[server_key](decode(data))
        tables.replace_part(db, call, part, masked)
        return True


def _draft(db: Connection, row: int, echoes: Echoes) -> bool:
    for (value,) in db.execute("SELECT value FROM drafts WHERE rowid = ?", (row,)).fetchall():
        public: Arguments = {}
        with suppress(DeckError):  # a damaged one is of no use
            public = without(decode(echoes.mask_bytes(value)), is_masked)[0]
        db.execute("UPDATE drafts SET value = ? WHERE rowid = ?", (encode(public), row))
    return True


def _conversations(folder: Path, echoes: Echoes) -> None:
    files, searched = [], 0
    for path in folder.glob("*.json"):
        with suppress(OSError):
            files.append((path.stat().st_mtime, path))
    for _, path in sorted(files, reverse=True):
        with suppress(OSError, DeckError):  # it was deleted, or is damaged
            searched += len(stored := path.read_bytes())
            if echoes.are_in(stored):
                with StateFile(path).edit() as data:
                    data |= json.loads(echoes.mask_bytes(json.dumps(data).encode()))
                    data["title"] = echoes.mask_excerpt(str(data.get("title", "")))
        if not (echoes := echoes.past(searched)):
            return
