"""What a change would do to a file."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from manager.base.text import printable
from manager.ui import theme
from manager.ui.widgets import column, label

_SHOWN_CHARACTERS = 20_000  # a config on one long line makes a diff as large as the file
_TONES = {"+": "ok", "-": "error"}


class _DiffColours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        self.setFormat(0, self.currentBlock().length(), theme.color(_TONES.get(text[:1], "dim")))


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.diff = QPlainTextEdit(readOnly=True)
        self.diff.setAccessibleName("The change to the file")
        self.diff.setFont(theme.mono(11))
        self.diff.setTabChangesFocus(True)
        self._colours = _DiffColours(self.diff.document())
        self.notes = label(tone="warn", font=theme.font(12), wrap=True)
        self.notes.hide()
        self.setLayout(column(self.diff, self.notes))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._colours.rehighlight()

    def show_change(self, diff: str, notes: list[str]) -> None:
        lines = printable(diff[:_SHOWN_CHARACTERS]).splitlines()
        if lines and lines[0].startswith("---"):
            del lines[:2]  # the dialog names the file
        if len(diff) > _SHOWN_CHARACTERS:
            lines.append("… The rest is too long to show.")
        self.diff.setPlaceholderText("Nothing changes.")
        self.diff.setPlainText("\n".join(lines))
        self.notes.setText("\n".join(f"⚠ {printable(note)}" for note in notes))
        self.notes.setVisible(bool(notes))

    def show_reason(self, reason: str) -> None:
        self.show_change("", [])
        self.diff.setPlaceholderText(printable(reason))
