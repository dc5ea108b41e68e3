"""A box of JSON text. Only the lines on screen are coloured."""

import re

from PySide6.QtGui import QPaintEvent, QTextBlock, QTextCharFormat, QTextLayout

from manager.ui import theme
from manager.ui.forms.text_box import TextBox

_TOKEN = re.compile(
    r'(?P<accent>"(?:[^"\\]|\\.)*+"(?=\s*:))|(?P<string>"(?:[^"\\]|\\.)*+"?)'
    r"|(?P<number>-?\d[\d.eE+-]*|\b(?:true|false|null)\b)"
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MOST_COLOURED = 2_000  # characters of one line


class JsonBox(TextBox):
    def paintEvent(self, event: QPaintEvent) -> None:
        block = self.firstVisibleBlock()
        for _ in range(self.viewport().height() // self.fontMetrics().height() + 2):
            if not block.isValid():
                break
            _colour(block)
            block = block.next()
        super().paintEvent(event)


def _colour(block: QTextBlock) -> None:
    text = block.text()[:_MOST_COLOURED]
    state = hash((text, theme.color("string").rgb())) & 0x7FFFFFFF
    if block.userState() == state:
        return
    block.setUserState(state)
    ranges = []
    for token in _TOKEN.finditer(_ASTRAL.sub("__", text)):  # Qt counts in UTF-16
        part = QTextLayout.FormatRange()
        look = QTextCharFormat()
        look.setForeground(theme.color(str(token.lastgroup)))
        part.start, part.length, part.format = token.start(), len(token[0]), look
        ranges.append(part)
    block.layout().setFormats(ranges)
    block.layout().clearLayout()
