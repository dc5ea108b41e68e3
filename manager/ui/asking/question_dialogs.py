"""One dialog for each kind of question from a server. None is modal."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel, QLayout, QPlainTextEdit, QSizePolicy, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line, printable
from manager.client.questions import Answer, FormQuestion, SamplingQuestion, ServerQuestion, UrlQuestion
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.forms.form import Form
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import STRETCH, button, column, label, panel, restyle, row

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow
    from manager.workspace.workspace import Workspace

_SHORT_MESSAGE = 400


class QuestionDialog(Dialog):
    """Closing it cancels."""

    def __init__(
        self, parent: QWidget, heading: str, *body: QWidget | QLayout | None, accept: str, decline: str
    ) -> None:
        super().__init__(parent, heading, *body, accept=accept)
        self.setWindowModality(Qt.WindowModality.NonModal)
        self.setWindowTitle(heading)
        self.answer = Answer("cancel")
        self.cancel_button.setObjectName("cancel")
        decline_button = button(decline, lambda: self.finish(Answer("decline")))
        decline_button.setObjectName("decline")
        self.buttons.insertWidget(2, decline_button)

    def finish(self, answer: Answer) -> None:
        self.answer = answer
        self.done(Dialog.DialogCode.Accepted)


class FormDialog(QuestionDialog):
    def __init__(self, parent: QWidget, server: str, question: FormQuestion) -> None:
        self._form = Form(question.schema)
        self._defaults = question.defaults  # a field that was cleared takes its default, as the spec asks
        self._form.set_value(question.defaults, exact=True)  # a required field must be filled in
        self._form.setMinimumHeight(min(30 + 80 * len(question.fields), 420))
        body = [_message(question.message), self._form]
        super().__init__(parent, f"{server} asks for information", *body, accept="Accept", decline="Decline")
        self.setObjectName("elicitation")
        self._form.setHidden(not question.fields)
        self._anyway = button("Send anyway", self._send, kind="link")
        self._anyway.setObjectName("sendAnyway")
        self.buttons.insertWidget(0, self._anyway)
        self._anyway.hide()
        self._form.changed.connect(self._anyway.hide)
        self._form.submitted.connect(self.accept)
        self._form.focus_first()

    def accept(self) -> None:
        if not self._form.problems():
            self._send()
            return
        self._form.reveal_problems()
        self._anyway.setHidden(not self._form.can_encode())

    def _send(self) -> None:
        self.finish(Answer("accept", self._defaults | self._form.value()))


class UrlDialog(QuestionDialog):
    def __init__(self, parent: QWidget, server: str, question: UrlQuestion) -> None:
        self._question = question
        self._opened = False
        host = label(one_line(question.host, 300) or "none", font=theme.font(15, bold=True), wrap=True)
        host.setObjectName("host")
        self._note = label(question.warning and f"⚠ {question.warning}", tone="warn", wrap=True)
        super().__init__(
            parent,
            f"{server} asks you to open a page",
            _message(question.message),
            column(label("Host", tone="dim"), host, spacing=2),
            _text_card("The whole address", printable(question.url), 80),
            self._note,
            accept="Open in browser",
            decline="Decline",
        )
        self.setObjectName("urlElicitation")
        self._note.setHidden(not question.warning)
        self.accept_button.setEnabled(bool(question.host))
        copy = button("Copy address", lambda: QGuiApplication.clipboard().setText(question.url), kind="link")
        by_hand = button("I opened it myself", lambda: self.finish(Answer("accept")), kind="link")
        self.buttons.insertLayout(0, row(copy, by_hand, STRETCH))
        self.cancel_button.setFocus()

    def accept(self) -> None:
        if self._opened:
            self.finish(Answer("accept"))
        elif not QDesktopServices.openUrl(QUrl(self._question.url)):
            _say(self._note, "No browser could be opened. Copy the address and open it yourself.", "error")
        elif self._question.retries:
            self._opened = True
            self.accept_button.setText("Continue")
            _say(self._note, "Finish in the browser, then press Continue to send the call again.", "dim")
        else:
            self.finish(Answer("accept"))


class SamplingDialog(QuestionDialog):
    def __init__(self, parent: "MainWindow", server: str, question: SamplingQuestion, request: str) -> None:
        self._workspace: Workspace = parent.workspace
        self._question = question
        self._drafting: asyncio.Task[None] | None = None
        self._draft: Answer | None = None
        self._note = label(wrap=True)
        self._note.setObjectName("samplingNote")
        self.reply = QPlainTextEdit()
        self.reply.setObjectName("reply")
        self.reply.setAccessibleName("Your answer")
        self.reply.setPlaceholderText("Type what a model would answer. Ctrl+Enter sends it.")
        self.reply.setTabChangesFocus(True)
        self.reply.setFixedHeight(110)
        super().__init__(
            parent,
            f"{server} asks for a model's answer",
            _text_card("The request", request, 260),
            self.reply,
            self._note,
            accept="Send",
            decline="Refuse",
        )
        self.setObjectName("sampling")
        self.setMinimumWidth(680)
        self.cancel_button.hide()  # to the server it is the same as Refuse
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self.accept)
        self._note.hide()
        self._ask = button("Let the model answer", self._ask_model)
        self._ask.setObjectName("letModelAnswer")
        self.buttons.insertWidget(0, self._ask)
        QWidget.setTabOrder(self.reply, self._ask)
        self.reply.setFocus()

    async def ask(self) -> bool:
        try:
            return await super().ask()
        finally:
            if self._drafting:
                self._drafting.cancel()

    def accept(self) -> None:
        text = self.reply.toPlainText()
        self.finish(self._draft if self._draft and self._draft.text == text else Answer("accept", text=text))

    def _ask_model(self) -> None:
        if not self._drafting or self._drafting.done():
            self._drafting = spawn(self._fill_in())

    async def _fill_in(self) -> None:
        from manager.agent import models, sampling
        from manager.ui.agent.model_dialog import ModelDialog

        settings = self._workspace.settings
        if not models.chosen(settings):
            await ModelDialog(self, settings).ask()
        if not (choice := models.chosen(settings)):
            return
        _say(self._note, f"◔ Asking {one_line(choice.model, 60)}…", "dim")
        try:
            text, model = await sampling.answer(choice, self._question, self._workspace.maskers())
        except DeckError as error:
            _say(self._note, f"✕ {one_line(str(error), 600)}", "error")
            return
        self.reply.selectAll()
        self.reply.insertPlainText(text)  # Undo brings back what the person had typed
        self.reply.setFocus()
        self._draft = Answer("accept", text=self.reply.toPlainText(), model=model)
        _say(self._note, f"{one_line(model, 60)} wrote this. The server gets it when you press Send.", "dim")


async def dialog_for(parent: "MainWindow", server_name: str, question: ServerQuestion) -> QuestionDialog:
    server = one_line(server_name, 60)
    if isinstance(question, SamplingQuestion):
        return SamplingDialog(parent, server, question, await asyncio.to_thread(question.as_text))
    if isinstance(question, UrlQuestion):
        return UrlDialog(parent, server, question)
    return FormDialog(parent, server, question)


def _say(note: QLabel, text: str, tone: str) -> None:
    note.setText(text)
    restyle(note, tone=tone)
    note.show()


def _message(text: str) -> QWidget:
    """A long one scrolls, so that it cannot push the buttons off the screen."""
    if len(text) <= _SHORT_MESSAGE and text.count("\n") < 6:
        return label(printable(text), wrap=True)
    return _text_card("The server's message", text, 140)


def _text_card(name: str, text: str, height: int) -> QWidget:
    view = TextView()
    view.setAccessibleName(name)
    view.set_text(text)
    view.setMinimumHeight(height)
    view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)  # it opens at that height
    card = panel(column(view, margins=(6, 6, 6, 6)), "card")
    card.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return card
