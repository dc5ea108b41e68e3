"""What a schema says of a field. One label, whose link is in the row's header: a form has hundreds."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from manager.base.text import printable
from manager.ui import theme
from manager.ui.folding import Fold
from manager.ui.forms.editor import Offers

_FOLDED, _LONGEST = 200, 20_000


class Description(QLabel):
    def __init__(self, text: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setProperty("tone", "dim")
        self.setFont(theme.font(12))
        self.setMinimumWidth(1)
        self.describe(text)

    def describe(self, text: str, *, unfolded: bool = False) -> None:
        fold = self._fold = Fold(text, _FOLDED, unfolded)
        cut = "…" * (len(fold.whole) > _LONGEST)
        self.setText(printable(fold.whole[:_LONGEST]) + cut if unfolded else fold.start)

    def offers(self) -> Offers:
        fold = self._fold
        return {fold.link: lambda: self.describe(fold.whole, unfolded=not fold.unfolded)} if fold.link else {}
