"""One call that the model asked for: the question, and then its outcome."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QPushButton, QWidget

from manager.agent.conversation import Conversation
from manager.agent.entries import ToolCall
from manager.base.tasks import spawn
from manager.base.text import duration, one_line
from manager.schema.values import indented_pieces, preview
from manager.ui import theme
from manager.ui.agent.fitted import EntryView, FittedText
from manager.ui.dialogs import Dialog
from manager.ui.halves import TRAFFIC
from manager.ui.status import joined
from manager.ui.viewers.viewer import LEFT
from manager.ui.widgets import STRETCH, ElidedLabel, badge, button, column, label, panel, restyle, row

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

ONE_LINE = 90  # characters of arguments; longer ones are indented
SHORT_RESULT = 300
_LOOKS = {
    "waiting": ("◇ Run this tool?", "warn"),
    "running": ("◔ Running", "warn"),
    "done": ("✓ Success", "ok"),
    "failed": ("✕ Failed", "error"),
    "skipped": ("○ Skipped", "dim"),
}


class CallCard(EntryView):
    def __init__(self, conversation: Conversation, entry: ToolCall) -> None:
        self._conversation, self._entry = conversation, entry
        self._shown: object = None
        self._word = label(font=theme.font(bold=True))
        self._facts = ElidedLabel(tone="dim", font=theme.font(12))
        head = row(self._word, ElidedLabel(one_line(entry.name), font=theme.mono(13)))
        if entry.offer and entry.offer.tool.destructive:
            head.addWidget(badge("destructive", "error"))
        head.addWidget(self._facts, 1)
        head.setContentsMargins(LEFT, 0, LEFT, 2)
        self._head = head
        self._arguments = FittedText("Arguments", 190)
        self._arguments.setObjectName("agentCallArguments")
        self._result = label(tone="dim", font=theme.mono(), wrap=True)
        self._result.setContentsMargins(LEFT, 0, LEFT, 0)
        self._controls: QWidget | None = None
        self._body = column(head, self._arguments, self._result, margins=(1, 8, 1, 8), spacing=2)
        super().__init__(panel(self._body, "card"))
        self.parts.setContentsMargins(LEFT, 0, LEFT, 0)
        self.setObjectName("agentCall")
        self.setAccessibleName(f"Call of {one_line(entry.name)}")

    def refresh(self) -> None:
        entry, call = self._entry, self._entry.call
        took = duration(call.seconds) if call and call.outcome else ""
        progress = call.progress.message if call and call.progress and not call.outcome else ""
        server = entry.server_name and f"on {one_line(entry.server_name, 60)}"
        doing = one_line(joined(call.status, progress)) if call else ""
        if (facts := joined(server, "edited" * entry.edited, took, doing)) != self._facts.text():
            self._facts.setText(facts)
        if self._shown == entry.state:
            return
        self._shown = entry.state
        word, tone = _LOOKS[entry.state]
        self._word.setText(word)
        restyle(self._word, tone=tone)
        self._show_arguments()
        result = one_line(entry.result, SHORT_RESULT)
        self._result.setText(f"→ {result}")
        self._result.setVisible(bool(result))
        self.setAccessibleDescription(joined(word[2:], server, result))
        self._show_controls()

    def _show_arguments(self) -> None:
        arguments = self._entry.arguments
        if arguments is None:
            self._arguments.set_text(self._entry.arguments_text)
        elif not (short := preview(arguments, ONE_LINE)).endswith("…"):
            self._arguments.set_text(short)
        else:
            self._arguments.set_slices(piece.encode() for piece in indented_pieces(arguments))

    def _show_controls(self) -> None:
        if old := self._controls:
            if old.isAncestorOf(self.window().focusWidget() or self):
                self._arguments.setFocus()  # not the next call's Continue, where a second press would land
            for control in old.findChildren(QPushButton):
                control.setObjectName("")
            old.hide()
            old.deleteLater()
        entry, chat = self._entry, self._conversation
        if entry.state == "waiting":
            choices = row(
                _control("Continue", "agentContinue", lambda: chat.approve(entry), "primary"),
                _control("Edit arguments", "agentEdit", lambda: spawn(self._edit())),
                _control("Skip", "agentSkip", lambda: chat.skip(entry)),
                _control("Always allow this tool", "agentAlways", lambda: chat.always_allow(entry), "link"),
                STRETCH,
                margins=(LEFT, 4, LEFT, 2),
            )
            self._controls = panel(choices)
            self._body.addWidget(self._controls)
            return
        links = row()
        if entry.call or len(entry.result) > SHORT_RESULT:
            links.addWidget(_control("Full result", "agentFullResult", lambda: spawn(self._open()), "link"))
        if entry.sent_at is not None:
            links.addWidget(_control("Traffic", "agentTraffic", lambda: spawn(self._show_traffic()), "link"))
        self._controls = panel(links)
        self._head.addWidget(self._controls)

    async def _edit(self) -> None:
        from manager.ui.agent.arguments_dialog import ArgumentsDialog

        entry = self._entry
        if entry.offer and entry.arguments is not None:
            dialog = ArgumentsDialog(self.window(), entry.offer.tool, entry.arguments)
            if await dialog.ask():
                self._conversation.approve(entry, dialog.editor.value())

    async def _open(self) -> None:
        from manager.ui.results.pane import ResultPane
        from manager.ui.viewers.text_view import TextView

        view = ResultPane("agentResult") if self._entry.call else TextView()
        view.setMinimumSize(720, 440)
        dialog = Dialog(self.window(), f"Result of {one_line(self._entry.name, 60)}", view)
        dialog.setObjectName("agentResultDialog")
        if isinstance(view, TextView):  # a reopened chat has only what the model was told
            view.set_text(self._entry.result)
            await dialog.ask()
            return
        view.resource_asked.connect(self._read_resource)
        view.resource_asked.connect(dialog.reject)
        view.show_call(self._entry.call)
        await dialog.ask()
        view.show_call(None)

    def _read_resource(self, uri: str) -> None:
        window, offer = cast("MainWindow", self.window()), self._entry.offer
        if offer and offer.server in window.workspace.servers:
            window.sidebar.select(offer.server)
            window.page.read_resource(uri)

    async def _show_traffic(self) -> None:
        window = cast("MainWindow", self.window())
        record = await self._conversation.record_of(self._entry)
        if record is None:
            window.notify("This call is no longer in the traffic.")
        else:
            window.halves.reveal(TRAFFIC)
            window.dock.show_record(record)


def _control(title: str, name: str, on_click: Callable[[], object], kind: str = "") -> QPushButton:
    control = button(title, on_click, kind=kind)
    control.setObjectName(name)
    return control
