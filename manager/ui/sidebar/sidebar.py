"""The filter box, the list of servers and what is wrong in their configs."""

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QListView

from manager.ui import theme
from manager.ui.sidebar import rows
from manager.ui.sidebar.faults import FaultList
from manager.ui.sidebar.model import ServerModel
from manager.ui.widgets import button, column, label, row, search_box
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace


class ServerList(QListView):
    link_clicked = Signal(str)  # for the current server
    enter_pressed = Signal()

    def __init__(self, model: ServerModel) -> None:
        super().__init__()
        self._model = model
        self.setObjectName("servers")
        self.setAccessibleName("Servers")
        self.setModel(model)
        self.setItemDelegate(rows.ServerRows(model))
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.viewport().setAutoFillBackground(False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over_link = self._link_at(event.position().toPoint())
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if over_link else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        link = self._link_at(point)
        if self.indexAt(point).isValid():
            self.setCurrentIndex(self.indexAt(point))
        if link and event.button() == Qt.MouseButton.LeftButton:
            self.link_clicked.emit(link)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Start turns into Cancel under the mouse, so the second click must not count."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.enter_pressed.emit()
        else:
            super().keyPressEvent(event)

    def _link_at(self, point: QPoint) -> str | None:
        index = self.indexAt(point)
        if not index.isValid():
            return None
        return rows.link_at(self._model.rows[index.row()], self.visualRect(index), point)


class Sidebar(QFrame):
    selected = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.current: Server | None = None
        self.model = ServerModel()
        self.list = ServerList(self.model)
        self.filter = search_box("Filter servers")
        self.add = button("+ Add")
        self.add.setAccessibleName("Add a server")
        self._workspace = workspace
        self._nothing = label(tone="dim", font=theme.font(12), wrap=True)
        self._nothing.setContentsMargins(12, 12, 12, 0)
        self._nothing.hide()
        self._faults = FaultList()
        self.setProperty("kind", "side")
        self.setMinimumWidth(170)
        self.setLayout(
            column(
                row(self.filter, self.add, margins=(12, 10, 12, 4)),
                self._nothing,
                self.list,
                self._faults,
                spacing=0,
            )
        )
        self.filter.textChanged.connect(self._show)
        self.filter.returnPressed.connect(self.list.setFocus)
        self.list.selectionModel().currentChanged.connect(self._on_current)
        workspace.listed.connect(self._on_listed)
        workspace.server_changed.connect(self.model.refresh)
        workspace.context.taps.changed.connect(self.model.refresh_all)

    def select(self, server: Server) -> None:
        if server not in self.model.rows:
            self.filter.clear()
        self.list.setCurrentIndex(self.model.index_of(server))

    def _on_listed(self) -> None:
        self._faults.show_faults(self._workspace.catalog)
        self._show()

    def _show(self) -> None:
        words = self.filter.text().casefold().split()
        everything = self._workspace.servers
        matching = [server for server in everything if _matches(server, words)]
        scrolled = self.list.verticalScrollBar().value()
        self.model.show(matching)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self._nothing.setText("No server matches the filter." if everything else "No servers were found.")
        self._nothing.setVisible(not matching)
        if matching:
            self.select(self.current if self.current in matching else matching[0])
        elif self.current not in everything:
            self.current = None
            self.selected.emit()

    def _on_current(self, index: QModelIndex) -> None:
        if index.isValid() and self.model.rows[index.row()] is not self.current:
            self.current = self.model.rows[index.row()]
            self.selected.emit()


def _matches(server: Server, words: list[str]) -> bool:
    haystack = f"{server.name} {server.definition.source.title}".casefold()
    return all(word in haystack for word in words)
