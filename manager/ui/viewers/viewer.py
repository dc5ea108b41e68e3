"""What both viewers share: wrapped lines, scrolling by position, and a menu of actions."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QFontMetricsF,
    QKeySequence,
    QResizeEvent,
    QTextLayout,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider, QFrame, QMenu, QWidget

from manager.ui import theme
from manager.ui.viewers.slicer import Slicer

LINE = 18  # pixels, as are the next three
TOP = 4
LEFT = 12
RIGHT = 12  # holds the scroll bar, so that its coming and going rewraps nothing
WHEEL_UNITS_PER_LINE = 40


def utf16_length(text: str) -> int:
    """Qt counts positions in these units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def character_width() -> float:
    return QFontMetricsF(theme.mono()).horizontalAdvance("0")


def wrapped(
    text: str, width: float, formats: Sequence[QTextLayout.FormatRange] = (), hang: float = 0
) -> QTextLayout:
    """Lines `LINE` apart; all but the first start `hang` pixels in."""
    layout = QTextLayout(text, theme.mono())
    option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTabStopDistance(4 * character_width())
    layout.setTextOption(option)
    layout.setFormats(formats)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        number = line.lineNumber()
        left = hang if number else 0
        line.setLineWidth(width - left)
        line.setPosition(QPointF(left, number * LINE + LINE - 5 - line.ascent()))
    layout.endLayout()
    return layout


class Viewer(QAbstractScrollArea):
    """The scroll bar holds a position in the content, not pixels: the full height is never known."""

    content_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._work = Slicer(self)
        self._work.advanced.connect(self._refresh)
        self._wheel = 0
        self._bar = self.verticalScrollBar()
        self._bar.actionTriggered.connect(self._page)

    @property
    def busy(self) -> bool:
        """Whether more of the content is still being read."""
        return self._work.busy

    def fitting_height(self, most: int) -> int:
        """The height that shows everything at the present width, if that is less than `most`."""
        return min(most, self._count_lines(most // LINE + 1) * LINE + 2 * TOP)

    def _count_lines(self, most: int) -> int:
        raise NotImplementedError

    def _step(self, position: int, lines: int) -> int:
        """The position that many lines further down, or up if negative."""
        raise NotImplementedError

    def _set_range(self) -> None:
        raise NotImplementedError

    def _forget_layouts(self) -> None:
        raise NotImplementedError

    @property
    def _text_width(self) -> int:
        return max(self.width() - LEFT - RIGHT, 80)

    @property
    def _page_lines(self) -> int:
        return max((self.height() - 2 * TOP) // LINE, 1)

    def _refresh(self) -> None:
        self._set_range()
        self.viewport().update()
        self.content_changed.emit()

    def _scroll(self, lines: int) -> None:
        self._bar.setValue(self._step(self._bar.value(), lines))

    def _page(self, action: int) -> None:
        actions = QAbstractSlider.SliderAction
        direction = {actions.SliderPageStepAdd.value: 1, actions.SliderPageStepSub.value: -1}.get(action)
        if direction:
            self._bar.setSliderPosition(self._step(self._bar.value(), direction * self._page_lines))

    def _offer(self, title: str, keys: QKeySequence.StandardKey | str, run: Callable[[], object]) -> None:
        action = QAction(title, self)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(run)
        self.addAction(action)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.popup(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = -event.angleDelta().y()
        if self._bar.value() == (self._bar.maximum() if turn > 0 else 0):
            event.ignore()  # a scrolling pane around this one takes over
            return
        self._wheel += turn
        lines = int(self._wheel / WHEEL_UNITS_PER_LINE)
        self._wheel -= lines * WHEEL_UNITS_PER_LINE
        self._scroll(lines)
        event.accept()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_range()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._forget_layouts()
        super().changeEvent(event)
