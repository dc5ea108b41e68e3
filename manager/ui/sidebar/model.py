"""The servers that match the filter, one to a row. Headings are drawn with a group's first row."""

from typing import Any

from PySide6.QtCore import QModelIndex, Qt

from manager.ui import status
from manager.ui.list_model import ROOT, Index, ListModel
from manager.ui.widgets import tooltip
from manager.workspace.server import Server


class ServerModel(ListModel[Server]):
    def index_of(self, server: Server | None) -> QModelIndex:
        return self.index(self.rows.index(server)) if server in self.rows else ROOT

    def refresh(self, server: Server) -> None:
        index = self.index_of(server)
        if index.isValid():
            self.dataChanged.emit(index, index)

    def refresh_all(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0), self.index(len(self.rows) - 1))

    def opens_group(self, row: int) -> bool:
        return row == 0 or self.rows[row].definition.source != self.rows[row - 1].definition.source

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        server = self.rows[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return server.name
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return status.joined(status.brief(server), status.mark(server))
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{server.definition.qualified_name}\n{server.definition.command_line}")
        return None
