"""Paints over the secrets in an editor. Its text stays as it is, and a selection shows what is below."""

import json
import re
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit

from manager.ui import theme

SHORTEST = 4  # characters: a shorter one would cover pieces of every word


class Cover(QSyntaxHighlighter):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor.document())
        self._pattern = ""
        editor.installEventFilter(self)

    def set_secrets(self, secrets: Iterable[str]) -> None:
        written = {
            json.dumps(each, ensure_ascii=escaped)[1:-1] for each in secrets for escaped in (True, False)
        }
        written |= {each.replace("/", "\\/") for each in written}
        pattern = "|".join(re.escape(each) for each in sorted(written, reverse=True) if len(each) >= SHORTEST)
        if pattern != self._pattern:
            self._pattern = pattern
            self.rehighlight()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.StyleChange and self._pattern:
            self.rehighlight()
        return False

    def highlightBlock(self, text: str) -> None:
        for secret in re.finditer(self._pattern, text) if self._pattern else ():
            paint = QTextCharFormat()
            paint.setForeground(theme.color("dim"))
            paint.setBackground(theme.color("dim"))
            self.setFormat(_units(text[: secret.start()]), _units(secret[0]), paint)


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
