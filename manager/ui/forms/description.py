"""What a schema says of a field. A long text is folded."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from manager.base.text import one_line, printable
from manager.ui import theme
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

    def describe(self, text: str, *, folded: bool = True) -> None:
        self._whole, self._folded = text.strip(), folded
        cut = "…" * (len(self._whole) > _LONGEST)
        self.setText(one_line(text, _FOLDED) if folded else printable(self._whole[:_LONGEST]) + cut)

    def offers(self) -> Offers:
        if len(self._whole) <= _FOLDED:
            return {}
        return {
            "More" if self._folded else "Less": lambda: self.describe(self._whole, folded=not self._folded)
        }
