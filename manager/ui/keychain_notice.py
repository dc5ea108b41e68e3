"""Says so while work waits for the keychain. The system's unlock prompt may be behind the window."""

import asyncio
import threading
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer

from manager.ui.toast import Toast

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

LOOK_MS = 500
TEXT = "Waiting for the system keychain. Answer its unlock prompt to go on."


class KeychainNotice(QTimer):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, interval=LOOK_MS)
        self._window = window
        self._work: set[asyncio.Task[Any]] = set()
        self._calls: set[threading.Thread] = set()  # at the last look
        self._has_told = False
        self.timeout.connect(self._look)

    def follow(self, work: asyncio.Task[Any]) -> None:
        self._work.add(work)
        work.add_done_callback(self._work.discard)
        self.start()

    def _look(self) -> None:
        """Each call to the keychain has a thread. One that is seen twice waits for the person."""
        calls = {thread for thread in threading.enumerate() if thread.name == "keychain"}
        is_waiting, self._calls = bool(calls & self._calls), calls
        if is_waiting and not self._has_told:
            self._window.notify(TEXT)
        elif not is_waiting and (toast := self._window.findChild(Toast)) and toast.accessibleName() == TEXT:
            toast.dismiss()
        self._has_told = is_waiting
        if not (self._work or is_waiting):
            self.stop()
