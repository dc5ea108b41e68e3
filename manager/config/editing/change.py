"""A planned edit of one file: look at it, apply it, take it back."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.files import make_private_folder, remove_unfinished, write_atomically
from manager.base.folders import data_folder
from manager.base.text import short_path
from manager.config.editing import backups
from manager.config.editing.config_file import ConfigFile, read_bytes
from manager.config.editing.preview import masked_diff, shared_ends
from manager.config.editing.values import MISSING, Step

_CONTEXT = 60
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class MovedSecret:
    value: str = field(repr=False)
    store: Callable[[], None]


@dataclass(frozen=True, repr=False)
class Reversal:
    """Takes a change back in a file that has since been edited elsewhere. Holds no more than the change."""

    path: Path
    name: str
    steps: tuple[Step, ...]
    written: str
    original: str
    left: str
    right: str

    def plan(self) -> "Change":
        """With the entry's original bytes, unless its layout was edited since; then with its values."""
        file = ConfigFile(self.path)
        file.load(step.path[:-1] or step.path for step in self.steps)
        for step in self.steps:
            name_taken = step.new_key is not None and file.get((*step.path[:-1], step.new_key)) is not MISSING
            if name_taken or file.get(step.path) != step.old:
                raise DeckError(f'Cannot undo: "{step.path[-1]}" has changed in {self.path} since.')
        return Change(file, self.steps, self.name, text=file.rewritten(self.steps, self._guesses(file.text)))

    def _guesses(self, text: str) -> Iterator[str]:
        for left, right in ((self.left, self.right), (self.left, ""), ("", self.right), ("", "")):
            if (found := left + self.written + right) and text.count(found) == 1:
                yield text.replace(found, left + self.original + right)


class Change:
    def __init__(
        self,
        file: ConfigFile,
        steps: Sequence[Step],
        name: str,
        notes: Sequence[str] = (),
        *,
        text: str | None = None,
        secret: MovedSecret | None = None,
    ) -> None:
        self._file = file
        self._steps = [step for step in steps if step.old != step.new or step.new_key is not None]
        self._text = file.rewritten(self._steps) if text is None else text
        self._secret = secret
        self._applied = False
        self.path = file.path
        self.before = file.data
        self.after = file.encode(self._text)
        self.name = name
        self.notes = tuple(dict.fromkeys(notes))
        self.backup: Path | None = None  # set by `apply`
        self.rekeys: tuple[str, str] | None = None  # of a rename: the entry's key before and after
        self.prepare: Callable[[], None] = lambda: None  # `apply` calls it before it writes

    @property
    def texts(self) -> tuple[str, str]:
        """Before and after."""
        return self._file.text, self._text

    def diff(self) -> str:
        values = [self._file.root, *({step.path[-1]: step.new} for step in self._steps)]
        return masked_diff(short_path(self.path), self._file.text, self._text, values)

    def reversal(self) -> Reversal:
        old, new = self.texts
        head, tail = shared_ends(old, new)
        steps = tuple(step.reversed() for step in reversed(self._steps))
        written, original = new[head : len(new) - tail], old[head : len(old) - tail]
        right = new[len(new) - tail : len(new) - tail + _CONTEXT]
        return Reversal(
            self.path, self.name, steps, written, original, new[max(head - _CONTEXT, 0) : head], right
        )

    def apply(self) -> None:
        self.prepare()
        if self.after != self.before:
            self.backup = _save(self.path, self.before, self.after, self._secret)
        self._applied = True

    def undo(self) -> None:
        if not self._applied:
            raise DeckError("There is nothing to undo.")
        if read_bytes(self.path) != self.after:
            self.reversal().plan().apply()
        elif self.after != self.before:
            _save(self.path, self.after, self.before)
        self._applied = False


def _save(
    path: Path, expected: bytes | None, data: bytes | None, secret: MovedSecret | None = None
) -> Path | None:
    """None stands for no file. Returns the backup."""
    from filelock import FileLock, Timeout  # late: it imports asyncio

    def require_unchanged() -> None:
        if read_bytes(path) != expected:
            raise DeckError(f"{path} has changed meanwhile, so nothing was written. Try again.")

    try:
        make_private_folder(data_folder())
        with FileLock(data_folder() / "saving.lock", timeout=_LOCK_SECONDS, mode=0o600):
            require_unchanged()
            if expected is not None and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise DeckError(f"{path} is read-only, so nothing was written.")
            backup = None
            if secret:
                secret.store()
            elif expected is not None:
                backup = backups.keep(path, expected)
            remove_unfinished(path)
            if data is None:
                path.resolve().unlink()
            else:
                write_atomically(path, data, require_unchanged)
            if secret:
                backups.delete_holding(secret.value)
            return backup
    except Timeout:
        raise DeckError("Another MCP Deck is saving a config. Try again.") from None
    except OSError as error:
        raise DeckError(f"Cannot save {path}: {error.strerror} ({error.filename or path}).") from None
