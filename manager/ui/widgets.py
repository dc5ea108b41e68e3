"""Small parts that every pane uses. Whatever text they are given stays text."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QWidget,
)

from manager.ui import focus, theme

Margins = tuple[int, int, int, int]  # left, top, right, bottom
NO_MARGINS = (0, 0, 0, 0)
STRETCH = None  # in `row` and `column`: takes up the spare room


def label(text: str = "", *, tone: str = "", font: QFont | None = None, wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("tone", tone)
    if font:
        widget.setFont(font)
    if wrap:
        widget.setWordWrap(True)
        widget.setMinimumWidth(1)  # one long word must not widen the pane
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def badge(text: str = "", tone: str = "dim") -> QLabel:
    widget = label(text, tone=tone, font=theme.font(11))
    widget.setProperty("kind", "badge")
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return widget


class ElidedLabel(QLabel):
    """One line that gives way when there is no room; the tooltip has it all."""

    def __init__(self, text: str = "", *, tone: str = "", font: QFont | None = None) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)
        if font:
            self.setFont(font)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.setPen(theme.color(self.property("tone") or "text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def button(text: str, on_click: Callable[[], object] | None = None, *, kind: str = "") -> QPushButton:
    """`kind` is "primary", "link", "pill" or plain."""
    widget = QPushButton(literal(text))
    widget.setProperty("kind", kind)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if kind in ("link", "pill"):
        widget.setFont(theme.font(12 if kind == "link" else 11))
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def search_box(placeholder: str) -> QLineEdit:
    widget = QLineEdit()
    widget.setPlaceholderText(placeholder)
    widget.setAccessibleName(placeholder)
    return widget


class Pills(QWidget):
    """A row of choices, one of which is on."""

    chosen = Signal(int)

    def __init__(self, *titles: str) -> None:
        super().__init__()
        self.buttons = [button(title, kind="pill") for title in titles]
        self._group = QButtonGroup(self)
        for index, pill in enumerate(self.buttons):
            pill.setCheckable(True)
            self._group.addButton(pill, index)
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(self.chosen)
        self.setLayout(row(*self.buttons, spacing=0))

    @property
    def current(self) -> int:
        return self._group.checkedId()


def row(*items: QWidget | QLayout | None, margins: Margins = NO_MARGINS, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margins, spacing)


def column(*items: QWidget | QLayout | None, margins: Margins = NO_MARGINS, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margins, spacing)


def _box(
    direction: QBoxLayout.Direction,
    items: tuple[QWidget | QLayout | None, ...],
    margins: Margins,
    spacing: int,
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for item in items:
        if isinstance(item, QWidget):
            box.addWidget(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addStretch(1)
    return box


def panel(layout: QLayout, kind: str = "") -> QFrame:
    """`kind` is "side", "bar", "underlined", "overlined", "card" or plain."""
    frame = QFrame()
    frame.setProperty("kind", kind)
    frame.setLayout(layout)
    return frame


class _Splitter(QSplitter):
    def focusNextPrevChild(self, forwards: bool) -> bool:
        """The outermost one holds all of a window's controls."""
        if self.parentWidget() is not self.window():
            return super().focusNextPrevChild(forwards)
        return focus.step(self.window(), forwards)


def splitter(*panes: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Each pane comes with its first size in pixels."""
    widget = _Splitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    widget.setHandleWidth(1)
    widget.setChildrenCollapsible(False)
    for pane, _ in panes:
        widget.addWidget(pane)
    widget.setSizes([extent for _, extent in panes])
    return widget


def restyle(widget: QWidget, **properties: str) -> None:
    """Sets `tone` or `kind` on a widget that may already be showing."""
    for name, value in properties.items():
        if widget.property(name) != value:
            widget.setProperty(name, value)
            widget.style().unpolish(widget)
            widget.style().polish(widget)
            widget.update()


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text, so make it rich and escape it."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text[:2000])}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where `&` would mark a shortcut."""
    return text.replace("&", "&&")
