"""The line above an editor: name, star, hint and links."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from manager.base.text import one_line
from manager.ui import theme, widgets

# Links stay out of the Tab order, so that Tab goes from field to field; these keys reach them.
KEYS = {
    "Empty": "Alt+Shift+E",
    "Null": "Alt+Shift+N",
    "As JSON": "Alt+Shift+J",
    "Unset": "Alt+Shift+U",
    "Remove": "Alt+Shift+R",
}


class Header(QWidget):
    """Paints its text and makes links on demand: more widgets would slow a long form."""

    def __init__(
        self, parent: QWidget, name: str, hint: str, *, starred: bool, act: Callable[[str], None]
    ) -> None:
        super().__init__(parent)
        self.name = one_line(name) or '""'
        self.hint = hint
        self._starred = starred
        self._act = act
        self._links: dict[str, QPushButton] = {}
        self.setFixedHeight(18)

    def show_links(self, titles: list[str]) -> None:
        if titles and not self._links:
            self._links = {title: self._link(title) for title in KEYS}
            self.setLayout(widgets.row(widgets.STRETCH, *self._links.values(), spacing=6))
        for title, link in self._links.items():
            link.setVisible(title in titles)
        self.update()

    def _link(self, title: str) -> QPushButton:
        link = widgets.button(title, lambda: self._act(title), kind="link")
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
