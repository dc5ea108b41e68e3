"""The servers that match the filter, one to a row. Headings are drawn with a group's first row."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt

from manager.ui import status
from manager.ui.widgets import tooltip
from manager.workspace.server import Server

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class ServerModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.servers: list[Server] = []

    def show(self, servers: list[Server]) -> None:
        self.beginResetModel()
        self.servers = servers
        self.endResetModel()

    def index_of(self, server: Server | None) -> QModelIndex:
        return self.index(self.servers.index(server)) if server in self.servers else ROOT

    def refresh(self, server: Server) -> None:
        index = self.index_of(server)
        if index.isValid():
            self.dataChanged.emit(index, index)

    def refresh_all(self) -> None:
        if self.servers:
            self.dataChanged.emit(self.index(0), self.index(len(self.servers) - 1))

    def opens_group(self, row: int) -> bool:
        return row == 0 or self.servers[row].definition.source != self.servers[row - 1].definition.source

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.servers)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        server = self.servers[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return server.name
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return status.joined(status.brief(server), status.mark(server))
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{server.definition.qualified_name}\n{server.definition.command_line}")
        return None
