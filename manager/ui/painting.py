"""For delegates that draw their own rows."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from manager.ui import theme

_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


def draw_text(painter: QPainter, area: QRect, text: str, font: QFont, tone: str) -> int:
    """Draws one line, elided to fit, and returns its width."""
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setFont(font)
    painter.setPen(theme.color(tone))
    painter.drawText(area, _ONE_LINE, shown)
    return metrics.horizontalAdvance(shown)


def badge_width(text: str) -> int:
    return QFontMetrics(theme.font(11)).horizontalAdvance(text) + 16


def draw_badge(painter: QPainter, area: QRect, text: str, tone: str) -> None:
    """Draws a pill at the left of the area."""
    pill = QRect(area.left(), area.center().y() - 8, badge_width(text), 17)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.color("raised"))
    painter.drawRoundedRect(pill, 8, 8)
    draw_text(painter, pill.adjusted(8, 0, 0, 0), text, theme.font(11), tone)
