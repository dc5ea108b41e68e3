"""The current server's name, state, vital signs and buttons."""

from __future__ import annotations

import asyncio
import time
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from manager.base import text
from manager.base.tasks import spawn
from manager.ui import status, theme
from manager.ui.widgets import ElidedLabel, badge, button, column, restyle, row, tooltip
from manager.workspace.server import Server
from manager.workspace.states import Failed, NeedsSignIn, Running, SigningIn, Starting, Stopped, Stopping

if TYPE_CHECKING:
    from manager.process.server_process import ServerProcess

MEMORY_EVERY_SECONDS = 5
NAME_WIDTH = 280  # leaves room for the facts beside it


class Header(QWidget):
    def __init__(self, menu: QMenu) -> None:
        super().__init__()
        self.start_stop = button("Start", kind="primary")
        self.start_stop.setObjectName("startStop")
        self.restart = button("Restart")
        self.restart.setObjectName("restart")
        self.edit = button("Edit")
        self._server: Server | None = None
        self._mark = badge(tone="warn")
        self._memory: tuple[ServerProcess | None, int] = (None, 0)
        self._measured_at = 0.0
        self._name = ElidedLabel(font=theme.font(17, bold=True))
        self._name.setMaximumWidth(NAME_WIDTH)
        self._state = badge()
        self._elsewhere = badge(tone="accent")
        self._elsewhere.setObjectName("elsewhere")
        self._facts = ElidedLabel(tone="dim")
        self._facts.setObjectName("facts")
        self._command = ElidedLabel(tone="dim", font=theme.mono())
        more = button("⋯")
        more.setAccessibleName("More server actions")
        more.setMenu(menu)
        title = row(
            self._name,
            self._state,
            self._elsewhere,
            self._mark,
            self._facts,
            self.start_stop,
            self.restart,
            self.edit,
            more,
        )
        title.setStretchFactor(self._facts, 1)  # it gets only what the name leaves
        self.setLayout(column(title, self._command, margins=(16, 12, 16, 0), spacing=0))

    def show_server(self, server: Server) -> None:
        if not self._server:
            server.context.taps.changed.connect(self._show_elsewhere)
        self._server = server
        state = server.state
        self._name.setText(text.one_line(server.name))
        self._command.setText(text.one_line(server.definition.command_line, 1000))
        self._state.setText(status.signed_word(state))
        restyle(self._state, tone=status.tone(state))
        mark = status.mark(server)
        watched, tap = mark == "watched", server.definition.tap
        self._mark.setText(mark if watched else f"entry {mark}" + " · restart to apply" * server.outdated)
        self._mark.setToolTip(tooltip(f"Its client starts it through {' '.join(tap.program)}") if tap else "")
        restyle(self._mark, tone="dim" if watched else "warn")
        self._mark.setVisible(bool(mark))
        self.edit.setVisible(server.definition.source.path is not None and not server.removed)
        self.start_stop.setText(status.main_verb(state))
        self.start_stop.setEnabled(not isinstance(state, Stopping))
        restyle(self.start_stop, kind="" if server.active else "primary")
        self.restart.setVisible(isinstance(state, Running) and not server.removed)
        self._show_elsewhere()
        self.show_facts()

    def _show_elsewhere(self) -> None:
        assert self._server
        words = status.elsewhere(self._server)
        self._elsewhere.setText(f"◉ {words}")
        self._elsewhere.setVisible(bool(words))
        self._state.setVisible(not status.only_elsewhere(self._server))

    def show_facts(self) -> None:
        server = self._server
        if not server:
            return
        self._facts.setText(self._describe(server))
        process = server.process
        if isinstance(server.state, Running) and process:
            due = time.monotonic() - self._measured_at > MEMORY_EVERY_SECONDS
            if due or process is not self._memory[0]:
                self._measured_at = time.monotonic()
                self._memory = self._memory if process is self._memory[0] else (process, 0)
                spawn(self._measure(process))

    def _describe(self, server: Server) -> str:
        process = server.process
        match server.state:
            case Running() as running if running.reconnecting:
                return text.one_line(running.reconnecting)
            case NeedsSignIn(reason):
                return text.one_line(reason)
            case SigningIn():
                return "each step shows in the traffic"
            case Running(info, since):
                measured, size = self._memory
                return status.joined(
                    f"MCP {info.revision}",
                    f"pid {process.pid}" if process else "",
                    text.size(size) if size and measured is process else "",
                    f"up {text.age(time.monotonic() - since)}",
                    "restarts on change" if server.restarts_on_change else "",
                )
            case Starting(since):
                suspicion = server.run and server.run.suspicion()
                last = suspicion.cause if suspicion else "".join(server.stderr_tail()[-1:])
                return status.joined(text.age(time.monotonic() - since), text.one_line(last))
            case Failed(diagnosis):
                return diagnosis.summary
            case Stopped(note):
                return note
        return ""

    async def _measure(self, process: ServerProcess) -> None:
        size = await asyncio.to_thread(process.memory)
        if self._server and self._memory[0] is process:
            self._memory = (process, size)
            self._facts.setText(self._describe(self._server))
