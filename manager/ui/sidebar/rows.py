"""Draws a server's row, with VS Code's Start / Stop / Restart links, and finds the link under the mouse."""

from PySide6.QtCore import QPoint, QPointF, QRect, QSize
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from manager.base.text import one_line
from manager.ui import status, theme
from manager.ui.list_model import Index
from manager.ui.painting import badge_width, draw_badge, draw_text
from manager.ui.sidebar.model import ServerModel
from manager.workspace.server import Server
from manager.workspace.states import Failed, NeedsSignIn, Running, SigningIn, Starting, Stopped

ROW_HEIGHT = 46
HEADING_HEIGHT = 30
TEXT_LEFT = 30
MARGIN = 12
GAP = 8

_LINKS = {
    Stopped: ("Start",),
    Starting: ("Cancel",),
    SigningIn: ("Cancel",),
    NeedsSignIn: ("Sign in",),
    Running: ("Stop", "Restart"),
    Failed: ("Why?", "Restart"),
}


def body(cell: QRect) -> QRect:
    """The cell without its heading."""
    return cell.adjusted(0, cell.height() - ROW_HEIGHT, 0, 0)


def links(server: Server, cell: QRect) -> dict[str, QRect]:
    return _second_line(server, cell)[1]


def _second_line(server: Server, cell: QRect) -> tuple[str, dict[str, QRect]]:
    """The status, and the links' places. The links keep their room; a long status gives way."""
    width_of = QFontMetrics(theme.font(12)).horizontalAdvance
    names = ("Traffic",) if status.only_elsewhere(server) else _LINKS.get(type(server.state), ())
    widths = {link: width_of(link) + 1 for link in names}
    first, latest = cell.left() + TEXT_LEFT + GAP + 1, cell.right() - sum(widths.values()) - GAP * len(widths)
    brief = status.brief(server)
    if first + width_of(brief) > latest and not isinstance(server.state, Failed):
        brief = brief.partition(" · ")[0]  # the word alone says more than half a number beside it
    left = min(first + width_of(brief), latest)
    places = {}
    for link, width in widths.items():
        places[link] = QRect(left, body(cell).top() + 24, width, 17)
        left += width + GAP
    return brief, places


def link_at(server: Server, cell: QRect, point: QPoint) -> str | None:
    return next((link for link, place in links(server, cell).items() if place.contains(point)), None)


class ServerRows(QStyledItemDelegate):
    def __init__(self, model: ServerModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW_HEIGHT + HEADING_HEIGHT * self._model.opens_group(index.row()))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        server, cell = self._model.rows[index.row()], option.rect
        row = body(cell)
        painter.save()
        if row != cell:
            self._paint_heading(
                painter, server, QRect(MARGIN, cell.top() + 10, cell.width() - 2 * MARGIN, 18)
            )
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(row, theme.color("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRect(row.left(), row.top(), 2, row.height()), theme.color("accent"))
        centre = QPointF(row.left() + 17.5, row.top() + 14.5)
        if status.only_elsewhere(server):
            status.paint_elsewhere_sign(painter, centre)
            tone = "accent"
        else:
            status.paint_sign(painter, centre, server.state)
            tone = "dim" if status.tone(server.state) == "ok" else status.tone(server.state)
        line = QRect(row.left() + TEXT_LEFT, row.top() + 5, row.width() - TEXT_LEFT - MARGIN, 18)
        mark = status.mark(server).removeprefix("for a ")
        room = line.adjusted(0, 0, -badge_width(mark) - GAP if mark else 0, 0)
        used = draw_text(painter, room, one_line(server.name), theme.font(bold=True), "text")
        if mark:
            is_warning = server.active and mark != "watched"
            draw_badge(painter, line.adjusted(used + GAP, 0, 0, 0), mark, "warn" if is_warning else "dim")
        brief, places = _second_line(server, cell)
        line.translate(0, 19)
        line.setRight(min((place.left() - GAP for place in places.values()), default=line.right()))
        draw_text(painter, line, brief, theme.font(12), tone)
        for link, place in places.items():
            draw_text(painter, place.adjusted(0, 0, GAP, 1), link, theme.font(12), "accent")
        painter.restore()

    def _paint_heading(self, painter: QPainter, server: Server, area: QRect) -> None:
        source = server.definition.source
        used = draw_text(painter, area, one_line(source.title).upper(), theme.font(11, bold=True), "dim")
        if source.detail:
            draw_text(painter, area.adjusted(used + 4, 0, 0, 0), f"· {source.detail}", theme.font(11), "dim")
