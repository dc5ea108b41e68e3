"""Asks for all that a server needs before it starts."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QScrollArea, QWidget

from manager.base.text import count, one_line
from manager.config.answers import USE_STORED, Question
from manager.config.model import ServerDefinition
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.widgets import STRETCH, ElidedLabel, column, label, panel

MAX_FIELDS_HEIGHT = 440


class AnswerField(QWidget):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self.editor = _pick_list(question) if question.options else _line(question)
        self.editor.setObjectName(f"answer:{question.id}")
        self.editor.setAccessibleName(one_line(question.prompt))
        prompt = label(one_line(question.prompt, 300), font=theme.font(13, bold=True), wrap=True)
        written = ElidedLabel(one_line(question.text), tone="dim", font=theme.mono())
        layout = column(prompt, written, self.editor, spacing=4)
        self._use_stored: QCheckBox | None = None
        if question.stored:
            self._use_stored = QCheckBox("Give this server the secret that is already stored")
            self._use_stored.setObjectName(f"stored:{question.id}")
            self._use_stored.toggled.connect(self.editor.setDisabled)
            layout.addWidget(self._use_stored)
        self.setLayout(layout)

    @property
    def value(self) -> str:
        if self._use_stored and self._use_stored.isChecked():
            return USE_STORED
        if isinstance(self.editor, QComboBox):
            return self.question.options[self.editor.currentIndex()][1]
        # A pasted token often brings its line's end along.
        return self.editor.text().strip("\r\n")


class AnswerDialog(Dialog):
    def __init__(
        self, parent: QWidget, definition: ServerDefinition, questions: tuple[Question, ...], keychain: bool
    ) -> None:
        fields = [AnswerField(question) for question in questions]
        body = panel(column(*fields, STRETCH, spacing=14))
        scroller = QScrollArea()
        scroller.setWidgetResizable(True)
        scroller.setWidget(body)
        scroller.setFocusProxy(fields[0].editor)
        super().__init__(
            parent,
            f"{one_line(definition.name, 60)} needs {count(len(questions), 'value')}",
            scroller,
            label(_where_kept(questions, keychain), tone="dim", wrap=True),
            accept="Start",
        )
        self._fields = fields
        self.setObjectName("answers")
        self.accept_button.setDefault(True)
        scroller.setMinimumHeight(min(body.heightForWidth(500), MAX_FIELDS_HEIGHT))
        fields[0].editor.setFocus()

    @property
    def given(self) -> dict[str, str]:
        return {field.question.id: field.value for field in self._fields}


def _line(question: Question) -> QLineEdit:
    editor = QLineEdit()
    editor.setMaxLength(1_000_000)  # Qt would cut a long key short without a word
    editor.setText(question.default)
    if question.password:
        editor.setEchoMode(QLineEdit.EchoMode.Password)
    return editor


def _pick_list(question: Question) -> QComboBox:
    editor = QComboBox()
    editor.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for title, value in question.options:
        editor.addItem(one_line(title if title == value else f"{title} ({value})"))
        if value == question.default:
            editor.setCurrentIndex(editor.count() - 1)
    return editor


def _where_kept(questions: tuple[Question, ...], keychain: bool) -> str:
    kept = [question for question in questions if question.kind != "env"]
    sentences = []
    if any(question.password for question in kept):
        sentences.append(
            "Secrets are kept in the system keychain."
            if keychain
            else "There is no system keychain here, so secrets are kept only until you quit."
        )
    if not all(question.password for question in kept):
        sentences.append("Answers that are not secret are saved in MCP Deck's settings.")
    if len(kept) < len(questions):
        sentences.append("The value of a variable is kept until you quit.")
    return " ".join([*sentences, "Nothing is written to the config."])
