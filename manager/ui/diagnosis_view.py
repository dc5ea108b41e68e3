"""A failure's cause, fix and evidence."""

import html
import math

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QTextCursor
from PySide6.QtWidgets import QBoxLayout, QLabel, QLineEdit, QTextEdit, QWidget

from manager.base.text import printable
from manager.client.diagnosis import Diagnosis
from manager.ui import theme
from manager.ui.widgets import button, column, label, row

MOST_EVIDENCE_HEIGHT = 230
MOST_LINE_LENGTH = 600  # the traffic has each line whole
_EVIDENCE_STYLE = """
QTextEdit {
  background: palette(alternate-base); color: palette(placeholder-text);
  border: 1px solid palette(mid); border-radius: 6px;
}
QTextEdit:focus { border-color: palette(link); }
"""


class DiagnosisView(QWidget):
    def __init__(self, diagnosis: Diagnosis) -> None:
        super().__init__()
        self.setObjectName("diagnosis")
        self.setAccessibleName("Diagnosis")
        self.setAccessibleDescription(printable(str(diagnosis)))
        body = column(label(printable(diagnosis.cause), font=theme.font(15, bold=True), wrap=True))
        if diagnosis.advice:
            body.addWidget(_sentence(diagnosis.advice))
        if diagnosis.command:
            body.addLayout(_copyable(printable(diagnosis.command)))
        if diagnosis.alternative:
            body.addWidget(_sentence(diagnosis.alternative))
        if diagnosis.evidence:
            body.addSpacing(6)
            body.addWidget(_Evidence(diagnosis))
        self.setLayout(body)


def _sentence(text: str) -> QLabel:
    """What stands between backticks is set as code. All of it is escaped first."""
    code = f"<span style=\"font-family:'{theme.mono().family()}'; font-size:12px\">{{}}</span>"
    parts = html.escape(printable(text)).split("`")
    widget = label(tone="dim", wrap=True)
    widget.setTextFormat(Qt.TextFormat.RichText)
    widget.setText("".join(code.format(part) if at % 2 else part for at, part in enumerate(parts)))
    return widget


def _copyable(command: str) -> QBoxLayout:
    field = QLineEdit(command, readOnly=True)
    field.setObjectName("fix")
    field.setAccessibleName("The fix, to copy")
    field.setFont(theme.mono())
    field.setCursorPosition(0)
    copy = button("Copy", lambda: QGuiApplication.clipboard().setText(command))
    copy.setObjectName("copyFix")
    copy.clicked.connect(field.selectAll)
    return row(field, copy)


class _Evidence(QTextEdit):
    """As tall as its text, up to a limit; past that it opens on the telling line, or the last."""

    def __init__(self, diagnosis: Diagnosis) -> None:
        self._telling = diagnosis.telling
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setObjectName("evidence")
        self.setAccessibleName("Evidence")
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setFont(theme.mono())
        self.setStyleSheet(_EVIDENCE_STYLE)
        self.document().setDocumentMargin(10)
        lines = (" ".join(printable(line).splitlines()) for line in diagnosis.evidence)
        self.setPlainText(
            "\n".join(line[:MOST_LINE_LENGTH] + "…" * (len(line) > MOST_LINE_LENGTH) for line in lines)
        )
        self.setTextCursor(self._end_of_telling())
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._colour()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.StyleChange:
            self._colour()
        return super().event(event)

    def _end_of_telling(self) -> QTextCursor:
        text = self.document()
        cursor = QTextCursor(
            text.lastBlock() if self._telling is None else text.findBlockByNumber(self._telling)
        )
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        return cursor

    def _colour(self) -> None:
        if self._telling is not None:
            cursor = self._end_of_telling()
            cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
            line = QTextEdit.ExtraSelection()
            line.cursor = cursor
            line.format.setForeground(theme.color("error"))
            self.setExtraSelections([line])

    def _fit(self) -> None:
        height = math.ceil(self.document().size().height()) + 2 * self.frameWidth()
        self.setFixedHeight(min(height, MOST_EVIDENCE_HEIGHT))
        self.ensureCursorVisible()
