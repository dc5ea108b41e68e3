"""Markdown from someone else. It loads nothing, shows HTML as text, and opens only web links, on a click."""

import math
import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtGui import (
    QDesktopServices,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from manager.base.text import printable
from manager.ui import theme, widgets
from manager.ui.viewers.viewer import LEFT

MOST_CHARACTERS = 24_000  # Qt lays Markdown out in one go
MOST_MARKS = 1_500  # of lines, table cells, links and spans
CELL_MARKS = 7  # a table cell costs about this many lines

_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
_PLAINLY = re.compile(r"^(?:#{2,6} \S|```|\| ?:?---)", re.MULTILINE)
_POSSIBLY = re.compile(r"^(?:# |[-*>] |1\. )\S|\*\*\w|\]\(|`\w", re.MULTILINE)
_DEEP = re.compile(r"^[ \t]*(?:(?:>|[-*+] |\d+[.)] )[ \t]*+){20}", re.MULTILINE)


def can_render(text: str) -> bool:
    """Whether it is small and shallow enough to be laid out without a freeze."""
    if len(text) > MOST_CHARACTERS:
        return False
    marks = sum(map(text.count, "\n[")) + text.count("|") * CELL_MARKS + sum(map(text.count, "*`~")) // 2
    return marks <= MOST_MARKS and not _DEEP.search(text)


def is_plainly_markdown(text: str) -> bool:
    return bool(_PLAINLY.search(text))


def may_be_markdown(text: str) -> bool:
    return is_plainly_markdown(text) or bool(_POSSIBLY.search(text))


class MarkdownView(QTextBrowser):
    content_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._source = ""
        self.setAccessibleName("Markdown")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.setViewportMargins(LEFT - 4, 0, 0, 0)
        self.document().setUndoRedoEnabled(False)
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(self._name_link)

    def set_markdown(self, text: str) -> None:
        """What `can_render` refuses shows as plain text, up to `MOST_CHARACTERS`: use a `TextView` for it."""
        self._source = text
        shown = printable(text[:MOST_CHARACTERS])
        draft = QTextDocument(self)  # not laid out until its images are gone, so none is ever asked for
        draft.setUndoRedoEnabled(False)
        draft.setDefaultFont(theme.font())
        draft.setIndentWidth(22)
        if can_render(text):
            draft.setMarkdown(shown, _FEATURES)
            _dress(draft)
        else:
            draft.setPlainText(shown + ("…" if len(text) > MOST_CHARACTERS else ""))
        old = self.document()
        ours = old.parent() is self
        self.setDocument(draft)
        if ours:
            old.deleteLater()
        self.content_changed.emit()

    def fitting_height(self, most: int) -> int:
        """The height that shows everything at the present width, if that is less than `most`."""
        return min(most, math.ceil(self.document().size().height()) + 4)

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        return None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._source:
            self.set_markdown(self._source)
        super().changeEvent(event)

    def _open(self, link: QUrl) -> None:
        if _is_web(link):
            QDesktopServices.openUrl(link)

    def _name_link(self, link: QUrl) -> None:
        self.setToolTip(widgets.tooltip(link.toString()))


def _is_web(link: QUrl) -> bool:
    return link.scheme() in ("http", "https") and bool(link.host())


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _dress(document: QTextDocument) -> None:
    """Turns images into words, unlinks what is not on the web, and applies the theme."""
    cursor = QTextCursor(document)
    cursor.beginEditBlock()
    spans: list[tuple[int, int, QTextCharFormat]] = []
    for block in _blocks(document):
        shape = block.blockFormat()
        if shape.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            shape.setBackground(theme.color("raised"))
            shape.setNonBreakableLines(False)
        elif not QTextCursor(block).currentTable():
            shape.setTopMargin(2 if block.textList() else 6)
            shape.setBottomMargin(2 if block.textList() else 6)
        QTextCursor(block).setBlockFormat(shape)
        spans += [
            (block.position() + run.start, run.length, QTextCharFormat(run.format))
            for run in block.textFormats()
        ]
    for start, length, look in reversed(spans):
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        if look.isImageFormat():
            words = look.stringProperty(QTextFormat.Property.ImageAltText)
            link = _linked(QTextCharFormat(), look.anchorHref() or look.toImageFormat().name())
            cursor.insertText(f"[image: {words}]" if words else "[image]", link)
        elif look.isAnchor():
            cursor.setCharFormat(_linked(look, look.anchorHref()))
        elif look.fontFixedPitch() or look.hasProperty(QTextFormat.Property.FontFamilies):
            look.setFont(theme.mono())
            cursor.setCharFormat(look)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            frame = table.format()
            frame.setBorderBrush(theme.color("line"))
            frame.setCellPadding(4)
            table.setFormat(frame)
    cursor.endEditBlock()


def _linked(look: QTextCharFormat, address: str) -> QTextCharFormat:
    web = _is_web(QUrl(address))
    look.setAnchor(web)
    look.setAnchorHref(address if web else "")
    look.setFontUnderline(web)
    look.setForeground(theme.color("accent" if web else "dim"))
    return look
