"""Drives the real window as a person would, through the widget names that scripts rely on."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from tests.support import until


class Deck:
    def __init__(self, window):
        self.window = window

    def widget(self, name):
        found = self.window.findChild(QWidget, name)
        assert found, f"no widget is named {name}"
        return found

    def click(self, target):
        QTest.mouseClick(self.widget(target) if isinstance(target, str) else target, Qt.LeftButton)

    def rows(self, view, column=0):
        model = self.widget(view).model()
        return [model.index(row, column).data() for row in range(model.rowCount())]

    def index(self, view, name):
        return self.widget(view).model().index(self.rows(view).index(name), 0)

    def select(self, view, name):
        self.widget(view).setCurrentIndex(self.index(view, name))

    def status(self, server):
        return self.index("servers", server).data(Qt.AccessibleDescriptionRole)

    def server(self, name):
        return self.window.workspace.find(name)

    def fill(self, **fields):
        for name, value in fields.items():
            field = self.widget(f"field:/{name}")
            editor = field if isinstance(field, QLineEdit) else field.findChild(QLineEdit)
            editor.clear()
            editor.insert(str(value))

    async def sees_status(self, server, start, seconds=60):
        await until(lambda: self.status(server).startswith(start), seconds)

    async def start(self, server, expect="Running", seconds=60):
        self.select("servers", server)
        self.click("startStop")
        await until(lambda: self.status(server).startswith(("Running", "Error")), seconds)
        assert self.status(server).startswith(expect), self.server(server).state

    async def run(self, tool, **fields):
        await until(lambda: tool in self.rows("tools"))
        self.select("tools", tool)
        self.fill(**fields)
        self.click("run")

    async def result(self):
        """What the result pane says once the call has ended."""
        await until(lambda: not self.widget("result").accessibleDescription().startswith("Running"))
        return self.widget("result").accessibleDescription()

    async def call(self, tool, **fields):
        await self.run(tool, **fields)
        return await self.result()

    async def dialog(self, name=None):
        def showing():
            dialogs = self.window.findChildren(QDialog)
            return next((d for d in dialogs if d.isVisible() and name in (None, d.objectName())), None)

        return await until(showing)

    async def sees_traffic(self, text):
        """Waits for a row of the traffic table whose cells, joined by spaces, hold the text."""
        model = self.widget("traffic").model()

        def rows():
            for row in reversed(range(model.rowCount())):
                yield " ".join(str(model.index(row, column).data()) for column in range(model.columnCount()))

        return await until(lambda: next((row for row in rows() if text in row), None))
