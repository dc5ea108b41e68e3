"""Secrets in the system keychain or, where there is none, in memory for this run. Every call may block."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from manager.base.errors import DeckError
from manager.base.folders import APP_NAME, config_folder

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

LAST_CALL_SECONDS = 2.0  # ample for an unlocked keychain, so a token that is being saved is not lost
# Any other backend may be a plain file, as those of keyrings.alt are.
_SYSTEM_BACKENDS = frozenset(
    f"keyring.backends.{name}" for name in ("SecretService", "Windows", "kwallet", "libsecret", "macOS")
)
_memory: dict[tuple[str, str], str] = {}
_quitting = threading.Event()


def is_persistent() -> bool:
    return _backend() is not None


def get(name: str) -> str | None:
    if backend := _backend():
        return _ask("read", lambda: backend.get_password(_service(), name))
    return _memory.get((_service(), name))


def put(name: str, value: str) -> None:
    if backend := _backend():
        _ask("write to", lambda: backend.set_password(_service(), name, value))
    else:
        _memory[_service(), name] = value


def delete(name: str) -> None:
    _memory.pop((_service(), name), None)
    if (backend := _backend()) and get(name) is not None:
        _ask("delete from", lambda: backend.delete_password(_service(), name))


def stop_waiting() -> None:
    """For the end of the process, which waits for its worker threads: an unlock prompt may stay for ever."""
    _quitting.set()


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


def _ask(verb: str, call: Callable[[], T]) -> T:
    """On a daemon thread, since the call cannot be called off."""
    from concurrent.futures import Future  # late: it imports logging

    answer: Future[T] = Future()

    def run() -> None:
        try:
            answer.set_result(call())
        except Exception as error:  # each system's library has errors of its own
            answer.set_exception(error)

    thread = threading.Thread(target=run, name="keychain", daemon=True)
    thread.start()
    while thread.is_alive() and not _quitting.is_set():
        thread.join(0.1)
    try:
        return answer.result(LAST_CALL_SECONDS)
    except Exception as error:
        reason = str(error).rstrip(".!") or type(error).__name__
        raise DeckError(f"Cannot {verb} the system keychain: {reason}. Unlock it and try again.") from error
