"""The Agent tab's tool picker, with the read-only tools marked."""

from collections import defaultdict

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QWidget

from manager.ui import theme
from manager.ui.agent.picker import ToolPicker
from manager.ui.agent.picker_rows import PickerRows
from manager.ui.list_model import Index
from manager.ui.painting import draw_text
from manager.ui.widgets import STRETCH, button, row
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace

MARK_WIDTH = 70


class _MarkedRows(PickerRows):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect, theme.color("selected"))
        narrower = QStyleOptionViewItem(option)
        narrower.rect = option.rect.adjusted(0, 0, -MARK_WIDTH, 0)
        super().paint(painter, narrower, index)
        group, name = self._model.rows[index.row()]
        if name and group.tools[name].read_only:
            place = option.rect.adjusted(narrower.rect.width() + 2, 0, 0, 0)
            draw_text(painter, place, "read-only", theme.font(12), "ok")


class ExportPicker(ToolPicker):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setObjectName("exportTools")
        self.view.setAccessibleName("Tools to export. Space ticks one, or starts a server")
        self.search.setObjectName("exportToolSearch")
        self._total.setObjectName("exportToolCount")
        self.view.setItemDelegate(_MarkedRows(self._model))
        self.keep_read_only = button("Untick all that are not read-only", self._keep_read_only, kind="link")
        links = QWidget()
        links.setLayout(row(self.keep_read_only, STRETCH, margins=(10, 0, 10, 4)))
        if layout := self.layout():
            layout.addWidget(links)

    def chosen(self) -> list[tuple[Server, list[str]]]:
        """A server's ticks still count after it stops."""
        names = defaultdict(list)
        for key, name in sorted(self.ticked):
            names[key].append(name)
        return [(server, names[server.key]) for server in self._workspace.servers if server.key in names]

    def _keep_read_only(self) -> None:
        servers = self._workspace.servers
        safe = {
            (each.key, tool.name) for each in servers for tool in each.tools.items or () if tool.read_only
        }
        self.tick_only(self.ticked & safe)
