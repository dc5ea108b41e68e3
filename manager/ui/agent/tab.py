"""tools | chat"""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from manager.agent import models
from manager.agent.conversation import Conversation
from manager.agent.store import ConversationStore
from manager.agent.toolbox import Toolbox
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.ui import theme
from manager.ui.agent.message_box import MessageBox
from manager.ui.agent.picker import ToolPicker
from manager.ui.agent.transcript import Transcript
from manager.ui.placeholder import Placeholder
from manager.ui.status import joined
from manager.ui.widgets import ElidedLabel, button, column, label, literal, panel, row, splitter, tooltip
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

MODEL_WIDTH = 180  # of its name, at most
_NO_MODEL = (
    "Choose a model to chat with",
    "Run one on this machine with Ollama, LM Studio or llama.cpp, or use OpenAI or any compatible address.\n"
    "Nothing is sent anywhere until you have chosen one.",
)
_READY = (
    "See how a model uses your tools",
    "Tick tools on the left, then ask for something, such as “Please calculate 2+3.”\n"
    "A call runs only when you allow it.",
)


class AgentTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._toolbox = Toolbox(workspace)
        self._store = ConversationStore(workspace)
        self.conversation = self._store.keep(Conversation(self._toolbox))
        self._purpose = ""  # the title of a rehearsal
        self.picker = ToolPicker(workspace)
        self.transcript = Transcript(self.conversation)
        self.input = MessageBox()
        self._placeholder = Placeholder()
        self._pages = QStackedWidget()
        self._title = ElidedLabel(font=theme.font(bold=True))
        self._usage = ElidedLabel(tone="dim", font=theme.font(12))
        self._fault = label(tone="warn", wrap=True)
        self._model = button("", lambda: spawn(self.choose_model()), kind="link")
        self._past = button("Past chats", lambda: spawn(self._open_past()), kind="link")
        self._new = button("New chat", self.new_chat, kind="link")
        self._choose = button("Choose a model…", lambda: spawn(self.choose_model()), kind="primary")
        self._send = button("Send", self.run, kind="primary")
        self._stop = button("Stop", self.cancel)
        self._lay_out()
        self._wire()
        self.transcript.follow()

    @property
    def busy(self) -> bool:
        return self.conversation.busy

    def show_server(self, server: Server) -> None:
        """The chat belongs to the workspace, whichever server is selected."""
        self.window().installEventFilter(self)
        self._show_state()

    def rehearse(self, tools: list[tuple[str, str]], title: str) -> None:
        """Starts a new chat with exactly these server keys and tool names ticked."""
        self.new_chat()
        self._purpose = title
        self.picker.tick_only(tools)
        self._show_state()

    def new_chat(self) -> None:
        self._turn_to(self._store.keep(Conversation(self._toolbox)))

    def run(self) -> None:
        text = self.input.toPlainText()
        if not models.chosen(self._workspace.settings):
            spawn(self.choose_model())
        elif text.strip() and not self.busy:
            self.conversation.send(text)
            self.input.clear()
            self.input.setFocus()
            self.transcript.follow()

    def cancel(self) -> None:
        self.conversation.stop()

    async def choose_model(self) -> None:
        from manager.ui.agent.model_dialog import ModelDialog

        if await ModelDialog(self.window(), self._workspace.settings).ask():
            self._show_state()
            self.input.setFocus()

    def forget_allowances(self) -> None:
        self._toolbox.forget_allowances()
        cast("MainWindow", self.window()).notify("Every tool of these servers asks before it runs again.")

    async def shut_down(self) -> None:
        """Returns once the chat is stopped and stored."""
        self.cancel()
        await self._store.flush()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not event.spontaneous():  # closed, not minimised
            self.cancel()
        return False

    def _lay_out(self) -> None:
        for name, widget in {
            "Title": self._title,
            "Usage": self._usage,
            "Model": self._model,
            "Past": self._past,
            "New": self._new,
            "Choose": self._choose,
            "Send": self._send,
            "Stop": self._stop,
        }.items():
            widget.setObjectName(f"agent{name}")
        self._pages.addWidget(self._placeholder)
        self._pages.addWidget(self.transcript)
        head = row(self._title, self._usage, self._model, self._past, self._new, spacing=12)
        head.setContentsMargins(16, 12, 16, 8)
        head.setStretch(0, 1)
        entry = row(self.input, self._choose, self._send, self._stop)
        foot = column(self._fault, entry, margins=(16, 6, 16, 10))
        chat = column(panel(head, "underlined"), self._pages, foot, spacing=0)
        chat.setStretch(1, 1)
        panes = splitter((self.picker, 280), (panel(chat), 890))
        panes.setStretchFactor(1, 1)
        self.setLayout(column(panes))

    def _wire(self) -> None:
        self.picker.changed.connect(lambda: self._toolbox.set_picked(self.picker.ticked))
        self.input.submitted.connect(self.run)
        self.transcript.repainted.connect(self._show_state)
        self._store.changed.connect(self._show_fault)
        self._show_fault()
        for keys, act in (
            ("Alt+Return", self._continue),
            ("Alt+Enter", self._continue),
            ("Esc", self.cancel),
        ):
            shortcut = QShortcut(QKeySequence(keys), self, act)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.setAutoRepeat(False)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        self.transcript.order_tab_stops(self.input)
        for control in (self._stop, self._send, self._choose):
            QWidget.setTabOrder(self.input, control)
        moved = super().focusNextPrevChild(forwards)
        if focused := self.window().focusWidget():
            self.transcript.ensureWidgetVisible(focused)  # it ignores a widget from elsewhere
        return moved

    def _continue(self) -> None:
        if (asking := self.conversation.asking) and self.transcript.reveal(asking):
            self.conversation.approve(asking)

    async def _open_past(self) -> None:
        from manager.ui.agent.past_dialog import PastDialog

        dialog = PastDialog(self.window(), self._store, await self._store.list())
        wanted = dialog.current.id if await dialog.ask() else self.conversation.id
        if wanted in dialog.deleted:
            self.new_chat()
        elif wanted != self.conversation.id:
            self._turn_to(await self._store.open(wanted, self._toolbox))

    def _turn_to(self, conversation: Conversation) -> None:
        self.cancel()
        self.conversation, self._purpose = conversation, ""
        self.transcript.show_conversation(conversation)
        self.input.setFocus()

    def _show_fault(self) -> None:
        self._fault.setText(f"⚠ This chat is not saved. {self._store.fault}")
        self._fault.setVisible(bool(self._store.fault))

    def _show_state(self) -> None:
        chat, choice = self.conversation, models.chosen(self._workspace.settings)
        self._title.setText(joined(one_line(self._purpose), chat.title) or "New chat")
        used = chat.usage
        self._usage.setText(f"Tokens: {used.input:,} in · {used.output:,} out" if used.total else "")
        if choice:
            metrics, name = self._model.fontMetrics(), one_line(choice.model)
            self._model.setText(literal(metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, MODEL_WIDTH)))
            self._model.setToolTip(tooltip(f"{choice.model} at {choice.base_url}\nChoose another model…"))
        self._placeholder.say(*(_READY if choice else _NO_MODEL))
        self._pages.setCurrentWidget(self.transcript if chat.entries else self._placeholder)
        self.input.show_hint(asking=chat.asking is not None)
        if self._stop.hasFocus() and not chat.busy:
            self.input.setFocus()
        self._model.setVisible(choice is not None)
        self._choose.setVisible(choice is None)
        self._send.setVisible(choice is not None and not chat.busy)
        self._stop.setVisible(chat.busy)
