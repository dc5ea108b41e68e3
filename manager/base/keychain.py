"""Secrets in the system keychain or, where there is none, in memory for this run. Every call may block."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from manager.base.errors import DeckError
from manager.base.folders import APP_NAME, config_folder

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

# Any other backend may be a plain file, as those of keyrings.alt are.
_SYSTEM_BACKENDS = frozenset(
    f"keyring.backends.{name}" for name in ("SecretService", "Windows", "kwallet", "libsecret", "macOS")
)
_memory: dict[tuple[str, str], str] = {}


def is_persistent() -> bool:
    return _backend() is not None


def get(name: str) -> str | None:
    if backend := _backend():
        with _explained("read"):
            return backend.get_password(_service(), name)
    return _memory.get((_service(), name))


def put(name: str, value: str) -> None:
    if backend := _backend():
        with _explained("write to"):
            backend.set_password(_service(), name, value)
    else:
        _memory[_service(), name] = value


def delete(name: str) -> None:
    _memory.pop((_service(), name), None)
    if (backend := _backend()) and get(name) is not None:
        with _explained("delete from"):
            backend.delete_password(_service(), name)


def _service() -> str:
    """A separate MCP_DECK_HOME has separate secrets."""
    return f"{APP_NAME} ({config_folder()})" if os.environ.get("MCP_DECK_HOME") else APP_NAME


def _backend() -> "KeyringBackend | None":
    import keyring  # late: 40 ms

    try:
        chosen = keyring.get_keyring()
    except Exception:  # the backend that the person's settings name does not load here
        return None
    chained = getattr(chosen, "backends", [chosen])
    return next((backend for backend in chained if type(backend).__module__ in _SYSTEM_BACKENDS), None)


@contextmanager
def _explained(verb: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each system's library has errors of its own
        reason = str(error).rstrip(".") or type(error).__name__
        raise DeckError(f"Cannot {verb} the system keychain: {reason}. Unlock it and try again.") from error
