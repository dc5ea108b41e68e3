"""What opens at the filter box: suggestions, a fault in words, and the help."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPoint, QRect, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QFrame, QGridLayout, QLineEdit, QListView

from manager.traffic.filter.completion import Completion
from manager.traffic.filter.fields import help_rows
from manager.ui import theme, widgets

_GAP = 3
_ERROR_WIDTH = 640
_LIST_STYLE = """QListView { background: palette(button); border: 1px solid palette(mid); }
    QListView::item { padding: 2px 4px; }
    QListView::item:selected { background: palette(highlight); color: palette(text); }"""
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Suggestions(QObject):
    chosen = Signal(int, int, str)  # the text that replaces a span
    toggled = Signal()

    def __init__(self, box: QLineEdit) -> None:
        super().__init__(box)
        self._box = box
        self._completion = Completion(0, 0, [])
        self._model = QStringListModel(self)
        self._completer = QCompleter(self._model, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(12)
        self._completer.setWidget(box)
        self.list = QListView()
        self.list.setAccessibleName("Suggestions")
        self.list.setUniformItemSizes(True)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._completer.setPopup(self.list)
        self.list.setFont(theme.mono())
        self.list.setStyleSheet(_LIST_STYLE)
        self.list.clicked.connect(self._choose)
        self.list.installEventFilter(self)

    @property
    def is_open(self) -> bool:
        return self.list.isVisible()

    def offer(self, completion: Completion, x: int) -> None:
        self._completion, found = completion, completion.suggestions
        if not found:
            self.close()
            return
        longest = max(len(each.text) for each in found)
        rows = [f"{each.text:{longest}}  {each.meaning}".rstrip() for each in found]
        self._model.setStringList(rows)
        width = self.list.fontMetrics().horizontalAdvance(max(rows, key=len)[:80]) + 40
        self._completer.complete(QRect(max(0, x - 6), 0, width, self._box.height() + _GAP))
        self.list.setCurrentIndex(QModelIndex())  # so that Enter leaves a typed word as it is

    def takes(self, key: int) -> bool:
        """Tab takes the marked row or the first; Enter only a marked one."""
        current = self.list.currentIndex()
        if key == Qt.Key.Key_Tab or (key in _ENTER and current.isValid()):
            self._choose(current)
            return True
        if key in (*_ENTER, Qt.Key.Key_Escape, Qt.Key.Key_F1):
            self.close()
        return key == Qt.Key.Key_Escape

    def close(self) -> None:
        self.list.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self.toggled.emit()
        return False

    def _choose(self, index: QModelIndex) -> None:
        start, end, found = self._completion
        self.chosen.emit(start, end, found[max(0, index.row())].text)


class Note(QFrame):
    """Lies over the window next to the box, so that nothing moves while the person types."""

    def __init__(self, box: QLineEdit) -> None:
        super().__init__(box.window())
        self._box = box
        self.setObjectName("filterNote")
        self.setProperty("kind", "card")
        self.message = widgets.label(tone="error", font=theme.font(12), wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        table = QGridLayout()
        table.setContentsMargins(0, 2, 0, 2)
        table.setHorizontalSpacing(18)
        table.setVerticalSpacing(3)
        for row, (example, meaning) in enumerate([*help_rows(), ("", "↓ suggests, Tab takes, Esc closes")]):
            table.addWidget(widgets.label(example, font=theme.mono()), row, 0)
            table.addWidget(widgets.label(meaning, tone="dim", font=theme.font(12)), row, 1)
        self._help = widgets.panel(table)
        self.setLayout(widgets.column(self.message, self._help, margins=(10, 6, 10, 6)))

    @property
    def is_help(self) -> bool:
        return self.isVisible() and self._help.isVisible()

    def show_error(self, sentence: str) -> None:
        self.message.setText(f"✕ {sentence}")
        wanted = self.message.fontMetrics().horizontalAdvance(self.message.text()) + 4
        self.message.setFixedWidth(min(wanted, _ERROR_WIDTH))
        self._show(is_help=False)

    def show_help(self) -> None:
        self._show(is_help=True)

    def place(self) -> None:
        window = self._box.window()
        self.adjustSize()
        below = self._box.mapTo(window, QPoint(0, self._box.height() + _GAP))
        above = below.y() - self._box.height() - self.height() - 2 * _GAP
        top = below.y() if below.y() + self.height() <= window.height() else max(0, above)
        self.move(max(0, min(below.x(), window.width() - self.width())), top)

    def _show(self, *, is_help: bool) -> None:
        self.message.setHidden(is_help)
        self._help.setVisible(is_help)
        self.place()
        self.setVisible(self._box.isVisible())
        self.raise_()
