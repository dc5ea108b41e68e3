"""What a person does in the window for each case. Knows the window by its fixed widget names alone."""

import sys
import time

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QLineEdit, QScrollArea, QWidget

from tests.bench.driver import Driver, LastPaint

REST_SECONDS = 1  # before each timed click
AFTER_SPAN_SECONDS = 1
AFTER_LAUNCH_SECONDS = 2
IDLE_SECONDS = 2
ECHO_RUNS = 5


def attach(app, kind, n):
    person = Person(app)
    person.run(person.play(kind, n))


class Person(Driver):
    def play(self, kind, n):
        launched = yield from self.launch()
        match kind:
            case "launch":
                yield from self.rest(AFTER_LAUNCH_SECONDS)
                return launched | {"freeze_after": self.take_freeze()}
            case "idle" | "idle_cpu":
                return (yield from self.idle(running=n))
            case _ if kind.startswith("store_"):
                from tests.bench.store_scripts import play_on_store

                return (yield from play_on_store(self, kind, n, launched))
            case "connect":
                return (yield from self.connect_server())
        yield from self.connect_server()
        self.choose_tool(kind)
        if kind != "echo":
            return (yield from self.call("load", n))
        spans = []
        for run in range(ECHO_RUNS):
            spans.append((yield from self.call(f"run{run}", 0)))
        worst = {key: max(span[key] for span in spans) for key in ("freeze", "freeze_after")}
        return sorted(spans, key=lambda span: span["value"])[ECHO_RUNS // 2] | worst

    def launch(self):
        def window():
            shown = (top for top in QApplication.topLevelWidgets() if top.isVisible())
            return next((top for top in shown if top.findChild(QWidget, "servers")), None)

        self.watch_freezes()
        self.window = yield from self.until("the window", window, every=0.001)
        servers = self.filled("servers")
        if servers and self.shows_text(servers):
            end = time.monotonic()
        else:
            end = yield from self.painted("the server list", lambda: self.filled("servers"))
        return {"painted_at": end, "freeze": self.take_freeze()}

    def idle(self, running):
        servers = self.widget("servers")
        for row in range(running):
            servers.setCurrentIndex(servers.model().index(row, 0))
            self.click(self.widget("startStop"))
            yield from self.until(f"server {row + 1} to run", lambda: _is_running(servers.currentIndex()))
        yield from self.until("the SDK to load", _sdk_is_loaded)
        yield from self.rest(IDLE_SECONDS)
        return {}

    def connect_server(self):
        return self.span("startStop", "the tool list", lambda: self.filled("tools"))

    def choose_tool(self, name):
        tools = self.widget("tools")
        model = tools.model()
        (index,) = model.match(model.index(0, 0), Qt.DisplayRole, name, 1, Qt.MatchExactly)
        tools.scrollTo(index)
        self.click(tools.viewport(), tools.visualRect(index).center())

    def call(self, tag, n):
        def viewers():
            areas = result.findChildren(QAbstractScrollArea)
            return [area for area in areas if area.isVisible() and not isinstance(area, QScrollArea)]

        def first_viewer():
            if f"RESULT{tag}" not in result.accessibleDescription():
                return None
            return min(viewers(), key=lambda area: area.mapTo(result, QPoint()).y(), default=None)

        result = self.widget("result")
        self.fill("field:/tag", tag)
        self.fill("field:/n", str(n))
        figures = yield from self.span("run", "the result", first_viewer, settling=result)
        if "no progress token" in result.accessibleDescription():
            raise RuntimeError("no progress token was sent")
        if not self.widget("traffic").isVisible():
            raise RuntimeError("the traffic table was not on screen")
        return figures

    def span(self, button, what, view, settling=None):
        from PySide6 import QtTest  # noqa: F401 (loaded here so that the timed click does not pay for it)

        target = self.widget(button)
        yield from self.rest(REST_SECONDS)
        start = self.watch_freezes()
        self.click(target)
        end = yield from self.painted(what, view)
        figures = {"value": (end - start) * 1000, "freeze": self.take_freeze()}
        last_paint = LastPaint()
        if settling:
            last_paint.watch(settling)
        yield from self.rest(AFTER_SPAN_SECONDS)
        while time.monotonic() - last_paint.at < AFTER_SPAN_SECONDS / 2:
            yield from self.rest(AFTER_SPAN_SECONDS / 10)
        if settling:
            figures["settled"] = (max(end, last_paint.at) - start) * 1000
        return figures | {"freeze_after": self.take_freeze()}

    def widget(self, name):
        if found := self.window.findChild(QWidget, name):
            return found
        raise LookupError(f"no widget is named {name}")

    def filled(self, name):
        view = self.window.findChild(QWidget, name)
        return view if view and view.isVisible() and view.model().rowCount() else None

    def click(self, widget, *point):
        from PySide6.QtTest import QTest

        if not (widget.isVisible() and widget.isEnabled()):
            raise RuntimeError(f"{widget.objectName()} cannot be clicked")
        QTest.mouseClick(widget, Qt.LeftButton, Qt.NoModifier, *point)

    def fill(self, name, text):
        from PySide6.QtTest import QTest

        field = self.widget(name)
        editor = field if isinstance(field, QLineEdit) else field.findChild(QLineEdit)
        editor.selectAll()
        QTest.keyClicks(editor, text)


def _is_running(index):
    return index.data(Qt.AccessibleDescriptionRole).startswith("Running")


def _sdk_is_loaded():
    return "ClientSession" in getattr(sys.modules.get("mcp"), "__dict__", ())
