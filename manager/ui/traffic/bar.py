"""The controls above the table, which together make a query."""

from enum import IntEnum

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton

from manager.traffic.records import KINDS, Query
from manager.ui import theme, widgets

ALL_SERVERS, THIS_SERVER = range(2)


class View(IntEnum):
    ROWS = 0
    TIMELINE = 1
    STATISTICS = 2
    LOG = 3


def _toggle(title: str, hint: str, *, on: bool, kind: str = "") -> QPushButton:
    button = widgets.button(title, kind=kind)
    button.setCheckable(True)
    button.setChecked(on)
    button.setToolTip(hint)
    return button


class TrafficBar(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "bar")
        self.scope = QComboBox()
        self.scope.addItems(["All servers", "This server"])
        self.scope.setAccessibleName("Servers shown")
        self.filter = widgets.search_box("Filter by any text in a message")
        self.filter.setObjectName("trafficFilter")
        self.filter.setFont(theme.mono())
        self.messages = _toggle(
            "Messages", "Show requests, responses and notifications", on=True, kind="pill"
        )
        self.stderr = _toggle("stderr", "Show what servers print on stderr", on=True, kind="pill")
        self.follow = _toggle("Follow", "Keep the newest row in view", on=True)
        self.log = _toggle("stderr log", "Read the selected server's stderr as plain text", on=False)
        self.filter.setFixedHeight(self.log.sizeHint().height())
        self.scope.setFixedHeight(self.log.sizeHint().height())
        for signal in (
            self.scope.currentIndexChanged,
            self.filter.textChanged,
            self.messages.toggled,
            self.stderr.toggled,
        ):
            signal.connect(self.changed)
        title = widgets.label("Traffic", font=theme.font(bold=True))
        toggles = widgets.row(self.messages, self.stderr, spacing=4)
        controls = (title, self.scope, self.filter, toggles, self.follow, self.log)
        self.setLayout(widgets.row(*controls, margins=(12, 6, 12, 6)))

    def query(self, selected_server: str | None) -> Query:
        hidden = set() if self.messages.isChecked() else {"request", "response", "notification"}
        if not self.stderr.isChecked():
            hidden.add("stderr")
        return Query(
            server_key=selected_server if self.scope.currentIndex() == THIS_SERVER else None,
            text=self.filter.text().strip(),
            kinds=frozenset(KINDS) - hidden if hidden else None,
        )
