"""The line above an editor: name, star, hint and links."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from manager.base.text import one_line
from manager.ui import theme, widgets

# Links stay out of the Tab order, so that Tab goes from field to field; these keys reach them.
KEYS = {
    "Empty": "Alt+Shift+E",
    "Null": "Alt+Shift+N",
    "Multi-line": "Alt+Shift+M",
    "As rows": "Alt+Shift+M",
    "Add key": "Alt+Shift+K",
    "As JSON": "Alt+Shift+J",
    "File…": "Alt+Shift+F",
    "Folder…": "Alt+Shift+D",
    "Date…": "Alt+Shift+D",
    "Now": "Alt+Shift+T",
    "Show": "Alt+Shift+S",
    "Hide": "Alt+Shift+S",
    "More": "Alt+Shift+I",
    "Less": "Alt+Shift+I",
    "Unset": "Alt+Shift+U",
    "Rename": "Alt+Shift+C",
    "Remove": "Alt+Shift+R",
}
ON_APPROACH = ("Empty", "Null", "Multi-line", "As rows", "Add key", "As JSON", "Rename")  # others always show


class Header(QWidget):
    """Paints its text and makes links on demand: more widgets would slow a long form."""

    def __init__(self, parent: QWidget, name: str, *, starred: bool, act: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.name = one_line(name) or '""'
        self.hint = ""
        self._starred = starred
        self._act = act
        self._titles: list[str] = []
        self._links: dict[str, QPushButton] = {}
        self.setFixedHeight(18)

    def show_links(self, titles: list[str]) -> None:
        if titles != self._titles:
            self._titles = titles
            if self.isVisible():
                self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def resizeEvent(self, event: QEvent) -> None:
        if self._links:
            self._arrange()

    def enterEvent(self, event: QEvent) -> None:
        self.setToolTip(widgets.tooltip(f"{self.name}  {self.hint}"))

    def _arrange(self) -> None:
        for title in self._titles:
            if title not in self._links:
                self._links[title] = self._link(title)
        right = self.width()
        for title in reversed(KEYS):
            if link := self._links.get(title):
                link.setVisible(title in self._titles)
                if title in self._titles:
                    width = link.sizeHint().width()
                    link.setGeometry(right - width, 0, width, self.height())
                    right -= width + 6
        self.update()

    def _link(self, title: str) -> QPushButton:
        link = widgets.button(title, lambda: self._act(title), kind="link")
        link.setParent(self)
        link.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        link.setAccessibleName(f"{title} {self.name}")
        link.setToolTip(KEYS[title])
        return link

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.rect()
        area.setRight(
            min((link.x() - 6 for link in self._links.values() if link.isVisible()), default=area.right())
        )
        bold = theme.font(bold=True)
        parts = (
            (self.name, bold, "text"),
            (" *" * self._starred, bold, "error"),
            ("  " + self.hint, theme.font(12), "dim"),
        )
        with QPainter(self) as painter:
            for text, font, tone in parts:
                painter.setFont(font)
                painter.setPen(theme.color(tone))
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
                painter.drawText(area.left(), 14, shown)
                area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(shown))
