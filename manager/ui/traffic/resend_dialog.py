"""Edit a request as text, send it, and see the answer beside it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.forms.json_box import JsonBox
from manager.ui.results.pane import ResultPane
from manager.ui.tools.confirm import confirmed
from manager.ui.widgets import button, label, restyle, row
from manager.workspace import resend
from manager.workspace.call import Call
from manager.workspace.server import Server
from manager.workspace.states import Running

HINT = "A request gets a new id, and the connection's own _meta."


class ResendDialog(Dialog):
    def __init__(self, parent: QWidget, server: Server, text: str) -> None:
        self.box = JsonBox(parent)
        self.answer = ResultPane("resendResult", verb="Send")
        self.as_typed = QCheckBox("Send exactly as typed")
        self.note = label(HINT, tone="dim", font=theme.font(12), wrap=True)
        panes = row(self.box, self.answer)
        panes.setStretch(0, 1)
        panes.setStretch(1, 1)
        super().__init__(parent, f"Send to {one_line(server.name, 60)}", panes, self.note)
        self._server = server
        self._call: Call | None = None
        self.send_button = button("Send" if server.active else "Start and send", self._send, kind="primary")
        self.buttons.insertWidget(0, self.as_typed)
        self.buttons.addWidget(self.send_button)
        self.box.setAccessibleName("The message")
        self.box.set_text(text)
        self.box.setFocus()
        self.setObjectName("resend")
        self.setWindowModality(Qt.WindowModality.NonModal)  # the traffic stays readable
        self.resize(980, 520)
        QShortcut(QKeySequence("Ctrl+Return"), self, self._send)
        self.finished.connect(lambda: self._call and self._call.cancel())

    def _send(self) -> None:
        spawn(self._start_and_send(self.box.text()))

    async def _start_and_send(self, text: str) -> None:
        server = self._server
        await server.start()
        if isinstance(server.state, Running):
            await server.await_marks()
        if not self.isVisible():
            return
        try:
            call = resend.as_call(server, text)
            if not isinstance(server.state, Running):
                raise DeckError(f"{server.name} did not start.")
            if not await confirmed(self, server, call.tool if call else None):
                return
            if call and not self.as_typed.isChecked():
                self._call = server.perform(call)
                self._say(HINT, "dim")
            elif call or self.as_typed.isChecked() or resend.is_notification(text):
                self._call = None
                resend.send_as_typed(server, text)
                self._say("Sent as typed. Any answer shows in the traffic.", "dim")
            else:
                raise DeckError(
                    "This is not a JSON-RPC request. To send it anyway, tick Send exactly as typed."
                )
        except DeckError as error:
            self._say(f"✕ {error}", "error")
        self.answer.show_call(self._call)

    def _say(self, text: str, tone: str) -> None:
        self.note.setText(text)
        restyle(self.note, tone=tone)
        self.send_button.setText("Send" if self._server.active else "Start and send")
