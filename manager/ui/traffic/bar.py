"""The controls above the table, which choose a view and together make a query."""

from enum import IntEnum

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton, QTabBar

from manager.traffic.records import KINDS, Query
from manager.ui import widgets
from manager.ui.traffic.filter_box import FilterBox

ALL_SERVERS, THIS_SERVER = range(2)
ROOM_FOR_KINDS = 900  # in a narrower bar they give way to Problems
ROOM_FOR_EXPORT = 1100  # in a narrower bar it is in the menu only


class View(IntEnum):
    ROWS = 0
    TIMELINE = 1
    STATISTICS = 2
    LOG = 3


_VIEWS = (
    ("Traffic", "Every record"),
    ("Timeline", "The calls that the filter finds, on a time axis"),
    ("Statistics", "Counts, errors, times and sizes for each tool"),
    ("Log", "The selected server's stderr as plain text"),
)


def _toggle(title: str, hint: str, *, on: bool, kind: str = "") -> QPushButton:
    button = widgets.button(title, kind=kind)
    button.setCheckable(True)
    button.setChecked(on)
    button.setToolTip(hint)
    return button


class TrafficBar(QFrame):
    changed = Signal()

    def __init__(self, *, read_only: bool) -> None:
        super().__init__()
        self.setProperty("kind", "bar")
        self.views = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.views.setAccessibleName("Traffic view")
        for title, hint in _VIEWS[: View.LOG] if read_only else _VIEWS:
            self.views.setTabToolTip(self.views.addTab(title), hint)
        self.scope = QComboBox()
        self.scope.addItems(["All servers", "This server"])
        self.scope.setAccessibleName("Servers shown")
        self.filter = FilterBox()
        self.messages = _toggle(
            "Messages", "Show requests, responses and notifications", on=True, kind="pill"
        )
        self.stderr = _toggle("stderr", "Show what servers print on stderr", on=True, kind="pill")
        self.problems = _toggle("Problems", "Show only records with a protocol fault", on=False, kind="pill")
        self.problems.setProperty("tone", "warn")
        self.problems.setObjectName("trafficProblems")
        self.follow = _toggle("Follow", "Keep the newest row in view", on=True)
        self.export = widgets.button("Export")
        self.export.setToolTip("Save what the filter shows as JSON Lines, with secrets masked")
        self.more = widgets.button("⋯")
        self.more.setAccessibleName("More traffic actions")
        self.filter.setFixedHeight(self.follow.sizeHint().height())
        self.scope.setFixedHeight(self.follow.sizeHint().height())
        for signal in (
            self.scope.currentIndexChanged,
            self.filter.filter_changed,
            self.messages.toggled,
            self.stderr.toggled,
            self.problems.toggled,
        ):
            signal.connect(self.changed)
        toggles = widgets.row(self.messages, self.stderr, self.problems, spacing=4)
        controls = widgets.row(self.scope, self.filter, toggles, self.follow, self.export, self.more)
        self.setLayout(widgets.row(self.views, controls, margins=(12, 6, 12, 6), spacing=0))
        self.scope.setVisible(not read_only)
        self.problems.hide()

    def query(self, selected_server: str | None) -> Query:
        hidden = set() if self.messages.isChecked() else {"request", "response", "notification"}
        if not self.stderr.isChecked():
            hidden.add("stderr")
        text = self.filter.valid_text
        if self.problems.isChecked():
            from manager.traffic.filter import with_term  # late: the first paint needs no filter

            text = with_term(text, "is", "problem", False)
        return Query(
            server_key=selected_server if self.scope.currentIndex() == THIS_SERVER else None,
            text=text,
            kinds=frozenset(KINDS) - hidden if hidden else None,
        )

    def reset(self, text: str, *, server_only: bool) -> None:
        """Sets every control, for one search."""
        with QSignalBlocker(self):
            self.scope.setCurrentIndex(THIS_SERVER if server_only else ALL_SERVERS)
            self.messages.setChecked(True)
            self.stderr.setChecked(True)
            self.problems.setChecked(False)
            self.filter.setText(text)
        self.changed.emit()

    def show_problem_count(self, count: int) -> None:
        self.problems.setText(f"⚠ Problems {count:,}")
        self.problems.setVisible(bool(count) or self.problems.isChecked())
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.export.setVisible(self.width() >= ROOM_FOR_EXPORT)
        has_room = self.width() >= ROOM_FOR_KINDS or self.problems.isHidden()
        for pill in (self.messages, self.stderr):  # one that hides rows stays
            pill.setVisible(has_room or not pill.isChecked())
