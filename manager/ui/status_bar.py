"""Counts along the bottom of the window."""

from collections import Counter

from PySide6.QtWidgets import QStatusBar

from manager.base.text import count
from manager.ui import theme
from manager.ui.widgets import label
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setContentsMargins(4, 0, 4, 0)
        self._running, self._failed, self._messages, hint = (
            label(text, tone=tone, font=theme.font(11))
            for text, tone in (("", "dim"), ("", "error"), ("", "dim"), ("Ctrl+K commands", "dim"))
        )
        for part in (self._running, self._failed, self._messages, hint):
            part.setContentsMargins(6, 1, 6, 1)
        self.addWidget(self._running)
        self.addWidget(self._failed)
        self.addPermanentWidget(self._messages)
        self.addPermanentWidget(hint)

    def show_servers(self, servers: list[Server]) -> None:
        states = Counter(type(server.state) for server in servers)
        self._running.setText(f"{states[Running]} running")
        self._failed.setText(count(states[Failed], "error") if states[Failed] else "")

    def show_message_count(self, messages: int) -> None:
        self._messages.setText(count(messages, "message"))
