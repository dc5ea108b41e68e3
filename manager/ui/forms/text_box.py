"""An editable box of text that gives back every character, and stays quick with megabytes."""

import re
from collections.abc import Iterable, Iterator
from itertools import tee

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from manager.ui import theme

# Qt's text controls hide these or turn them into other characters.
FRAGILE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufdd0\ufdd1\ufeff\ufffc\ufffe\uffff"
LONGEST_LINE = 20_000  # Qt lays out a whole line at each key

_NEEDS_MARKER = re.compile(f"[{FRAGILE}⟦]")
_MARKER = re.compile("⟦[^⟦⟧]{1,60}⟧")
_ENDS = 200  # of a long line, which stay in view
_SLICE = 30_000


def _slices(pieces: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Whole lines, each slice with whether more follow."""
    held: list[str] = []
    length = 0
    for piece in pieces:
        length += len(piece)
        if length > _SLICE and (end := piece.rfind("\n") + 1):
            yield "".join(held) + piece[:end], True
            held, piece, length = [], piece[end:], len(piece) - end
        held.append(piece)
    yield "".join(held), False


class TextBox(QPlainTextEdit):
    """What Qt cannot hold, or is slow at, shows as a marker in ⟦ ⟧. Reading or copying puts it back."""

    edited = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setTabChangesFocus(True)
        self.setFont(theme.mono())
        self.document().setDocumentMargin(2)
        # The bar keeps its room. If its coming and going rewrapped the text, Qt could toggle it for seconds.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().hide()
        self.verticalScrollBar().rangeChanged.connect(self._show_bar)
        self._behind: dict[str, str] = {}
        self._text: str | None = ""
        self._unloaded: Iterator[tuple[str, bool]] = iter(())
        self._given: Iterator[tuple[str, bool]] | None = None  # every slice, while some have yet to load
        self._loading = False
        self._loader = QTimer(self, singleShot=True, interval=1)
        self._loader.timeout.connect(self._load_slice)
        self.textChanged.connect(self._changed)

    def text(self) -> str:
        if self._text is None and self._given:
            self._text = "".join(piece for piece, _ in self._given)
        elif self._text is None:
            # toPlainText() would turn no-break spaces into plain ones.
            self._text = self._restored(self.document().toRawText())
        return self._text

    def length(self) -> int:
        """About that of `text` as far as it has loaded, at no cost."""
        return self.document().characterCount() + sum(map(len, self._behind.values()))

    def set_text(self, text: str) -> None:
        self.load(text[at : at + _SLICE] for at in range(0, len(text), _SLICE))
        self._text = text

    def load(self, pieces: Iterable[str]) -> None:
        """Takes a slice of the pieces now, and the rest between events."""
        self._loading = True
        self.clear()
        self._behind.clear()
        self._text = None
        self._unloaded, self._given = tee(_slices(pieces))
        self._load_slice()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def insertFromMimeData(self, source: QMimeData) -> None:
        text, cursor = source.text().replace("\r\n", "\n"), self.textCursor()
        if len(text) <= _SLICE:
            self.insertPlainText(self._marked(text))
            self.ensureCursorVisible()
            return
        before, after = QTextCursor(self.document()), QTextCursor(self.document())
        before.setPosition(cursor.selectionStart(), QTextCursor.MoveMode.KeepAnchor)
        after.setPosition(cursor.selectionEnd())
        after.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        self.set_text(self._restored(before.selectedText()) + text + self._restored(after.selectedText()))
        self.edited.emit()

    def createMimeDataFromSelection(self) -> QMimeData:
        data = super().createMimeDataFromSelection()
        data.text()  # fills it in, or it would later overwrite the text
        data.clear()
        data.setText(self._restored(self.textCursor().selectedText()))
        return data

    def _show_bar(self, least: int, most: int) -> None:
        self.verticalScrollBar().setVisible(most > least)

    def _changed(self) -> None:
        if not self._loading:
            self._text = None
            self.edited.emit()

    def _load_slice(self) -> None:
        piece, more = next(self._unloaded)
        self.setUndoRedoEnabled(False)
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(self._marked(piece))
        self._loading = more
        self.setReadOnly(self._loading)
        self.setUndoRedoEnabled(not self._loading)
        if self._loading:
            self._loader.start()
        else:
            self._loader.stop()
            self._unloaded, self._given = iter(()), None

    def _marked(self, text: str) -> str:
        return "\n".join(
            self._escaped(line) if len(line) <= LONGEST_LINE else self._folded(line)
            for line in text.split("\n")
        )

    def _escaped(self, text: str) -> str:
        return _NEEDS_MARKER.sub(lambda match: self._marker(ascii(match[0])[1:-1], match[0]), text)

    def _folded(self, line: str) -> str:
        middle = line[_ENDS:-_ENDS]
        marker = self._marker(f"fold {len(self._behind) + 1}: {len(middle):,} characters", middle)
        return self._escaped(line[:_ENDS]) + marker + self._escaped(line[-_ENDS:])

    def _marker(self, label: str, text: str) -> str:
        self._behind[f"⟦{label}⟧"] = text
        return f"⟦{label}⟧"

    def _restored(self, shown: str) -> str:
        return _MARKER.sub(lambda match: self._behind.get(match[0], match[0]), shown.replace("\u2029", "\n"))
