"""Starts a server that is not saved yet, says how that went, and stops it."""

import asyncio

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import count, one_line, printable
from manager.ui import status, theme
from manager.ui.diagnosis_view import DiagnosisView
from manager.ui.widgets import STRETCH, button, column, label, restyle
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running, Starting

_NAMES_SHOWN = 30


class TrialView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.server: Server | None = None  # while a test is under way
        self.button = button("Test")
        self.verdict = label(font=theme.font(bold=True), wrap=True)
        self.verdict.setAccessibleName("Result of the test")
        self._details = QScrollArea(widgetResizable=True)
        self._task: asyncio.Task[None] | None = None
        self._clock = QTimer(self, interval=250)
        self._clock.timeout.connect(self._show_progress)
        self.setLayout(column(self.verdict, self._details, spacing=6))
        self.hide()

    def start(self, server: Server) -> None:
        self.server = server
        self.button.setText("Cancel the test")
        self._say("◔ Starting", "warn")
        self._clock.start()
        self._task = spawn(self._try(server))

    def cancel(self) -> None:
        """Touches no widget afterwards, so the dialog may close while the server still ends."""
        if self.server and self._task:
            self._task.cancel()
            self._say("○ Cancelled", "dim")
            self._finish()

    def mark_outdated(self) -> None:
        if not self.server:
            self.hide()

    async def _try(self, server: Server) -> None:
        try:
            await server.start()
            await self._report(server)
        except DeckError as error:
            self._say("✗ The test failed", "error", str(error))
        finally:
            ending = spawn(server.stop())
        await asyncio.shield(ending)
        self._finish()

    async def _report(self, server: Server) -> None:
        state = server.state
        if isinstance(state, Running):
            tools = await server.tools.get()
            names = ", ".join(one_line(tool.name, 60) for tool in tools[:_NAMES_SHOWN])
            more = ", …" if len(tools) > _NAMES_SHOWN else ""
            self._say(f"✓ It works · {count(len(tools), 'tool')}", "ok", names + more)
        elif isinstance(state, Failed):
            self._say("✗ It did not start", "error")
            self._fill(DiagnosisView(state.diagnosis))
        else:
            self._say(status.signed_word(state), status.tone(state))

    def _finish(self) -> None:
        self._clock.stop()
        self.server = None
        self.button.setText("Test")

    def _show_progress(self) -> None:
        if self.server and isinstance(self.server.state, Starting):
            tail = "\n".join(one_line(line) for line in self.server.stderr_tail()[-6:])
            self._say(f"◔ {status.brief(self.server)}", "warn", tail)

    def _say(self, verdict: str, tone: str, detail: str = "") -> None:
        self.verdict.setText(verdict)
        restyle(self.verdict, tone=tone)
        self._fill(label(printable(detail), tone="dim", font=theme.mono(11), wrap=True))
        self.show()

    def _fill(self, details: QWidget) -> None:
        page = QWidget()
        page.setLayout(column(details, STRETCH))
        self._details.setWidget(page)
