"""The tool picker's rows: each server, then its tools."""

from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from manager.base.folders import RESOURCES
from manager.base.text import one_line
from manager.ui import status, theme
from manager.ui.list_model import Index, ListModel
from manager.ui.painting import draw_text
from manager.ui.widgets import tooltip
from manager.workspace import tokens
from manager.workspace.server import Server
from manager.workspace.states import Running
from manager.workspace.tools import Tool

FOLD_WIDTH = 22  # a click within it folds a server
State = Qt.CheckState


@dataclass(eq=False)
class Group:
    server: Server
    ticked: set[str]  # names; they outlast the server's runs
    listed: list[Tool] | None = None
    tools: dict[str, Tool] = field(default_factory=dict)  # on offer now
    matching: list[str] = field(default_factory=list)
    costs: dict[str, int] = field(default_factory=dict)
    folded: bool = False

    @property
    def running(self) -> bool:
        return isinstance(self.server.state, Running)

    @property
    def offered(self) -> set[str]:
        return self.ticked & self.tools.keys()

    @property
    def cost(self) -> int:
        return sum(self.costs.get(name, 0) for name in self.offered)


Row = tuple[Group, str | None]  # None stands for the server itself


class PickerModel(ListModel[Row]):
    ticks_changed = Signal()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        group, name = row = self.rows[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return name or group.server.name
            case Qt.ItemDataRole.CheckStateRole if group.tools:
                return _tick(row)
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return _note(row)
            case Qt.ItemDataRole.ToolTipRole if name:
                return tooltip(f"{name}\n{one_line(group.tools[name].summary, 400)}")
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{group.server.definition.qualified_name}\n{status.brief(group.server)}")
        return None

    def toggle(self, place: int) -> None:
        """On a server, it acts on the tools that the search shows."""
        group, name = self.rows[place]
        names = {name} if name else set(group.matching)
        if names <= group.ticked:
            group.ticked -= names
        else:
            group.ticked |= names
        self.dataChanged.emit(self.index(0), self.index(len(self.rows) - 1))
        self.ticks_changed.emit()


def _tick(row: Row) -> State:
    group, name = row
    ticked, every = (name in group.ticked, 1) if name else (len(group.offered), len(group.tools))
    return State.Unchecked if not ticked else State.Checked if ticked == every else State.PartiallyChecked


def _note(row: Row) -> str:
    group, name = row
    if name:
        cost = f"≈ {tokens.rounded(group.costs[name])}" if name in group.costs else ""
        return status.joined("destructive" if group.tools[name].destructive else "", cost)
    if group.tools:
        return f"{len(group.offered):,} of {len(group.tools):,}"
    if group.running:
        return "No tools" if group.server.tools.settled.is_set() else "Listing…"
    if group.server.active:
        return status.word(group.server.state)
    return status.joined(f"{len(group.ticked):,} ticked" if group.ticked else "", "Start")


class PickerRows(QStyledItemDelegate):
    def __init__(self, model: PickerModel) -> None:
        super().__init__(model)
        self._model = model
        self._check = QIcon(str(RESOURCES / "icons" / "check.svg"))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        group, name = row = self._model.rows[index.row()]
        cell, server = option.rect, group.server
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(cell, theme.color("selected"))
            painter.fillRect(QRect(cell.left(), cell.top(), 2, cell.height()), theme.color("accent"))
        line = cell.adjusted(FOLD_WIDTH + (14 if name else 0), 0, -12, 0)
        if group.tools:
            self._draw_box(painter, QRect(line.left(), line.center().y() - 6, 14, 14), _tick(row))
        else:
            sign = status.signed_word(server.state)[0]
            draw_text(painter, line.adjusted(2, 0, 0, 0), sign, theme.font(12), status.tone(server.state))
        if group.tools and not name:
            draw_text(painter, cell.adjusted(9, 0, 0, 0), "▸" if group.folded else "▾", theme.font(12), "dim")
        note, tone = _note(row), "dim" if server.active else "accent"
        if name and group.tools[name].destructive:
            tone = "error"
        painter.setFont(theme.font(12))
        width = painter.fontMetrics().horizontalAdvance(note) + 2
        draw_text(painter, line.adjusted(line.width() - width, 0, 0, 0), note, theme.font(12), tone)
        font = theme.mono() if name else theme.font(bold=True)
        title = one_line(name or server.name)
        draw_text(painter, line.adjusted(22, 0, -width - 6, 0), title, font, "text" if group.tools else "dim")

    def _draw_box(self, painter: QPainter, box: QRect, tick: State) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.color("dim" if tick == State.Unchecked else "accent"))
        painter.setBrush(theme.color("accent" if tick == State.Checked else "bg"))
        painter.drawRoundedRect(box, 3, 3)
        if tick == State.Checked:
            self._check.paint(painter, box)
        elif tick == State.PartiallyChecked:
            painter.fillRect(box.adjusted(3, 6, -3, -6), theme.color("accent"))
