"""Under a record's heading: the HTTP exchange that carried it, in one line."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractButton, QWidget

from manager.base.text import one_line
from manager.traffic.exchange import Exchange, outcome
from manager.traffic.records import Record
from manager.ui import theme, widgets


class HttpLine(QWidget):
    toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.summary = widgets.ElidedLabel(font=theme.font(12))
        self.headers = widgets.button("Headers", kind="pill")
        self.headers.setCheckable(True)
        self.headers.setToolTip("Show the HTTP headers in place of the message")
        self.headers.toggled.connect(lambda: self.toggled.emit())
        self._line = widgets.row(
            self.summary, widgets.STRETCH, self.headers, margins=(12, 0, 8, 0), spacing=4
        )
        self.setLayout(widgets.column(widgets.panel(self._line, "underlined"), spacing=0))
        self.setFixedHeight(29)
        self.hide()

    @property
    def is_open(self) -> bool:
        return self.headers.isChecked()

    def add_link(self, title: str) -> QAbstractButton:
        link = widgets.button(title, kind="link")
        self._line.insertWidget(self._line.count() - 1, link)
        return link

    def show_exchange(self, record: Record, exchange: Exchange) -> None:
        parts = (outcome(exchange), f"{exchange.method} {exchange.url}")
        self.summary.setText(one_line(" · ".join(filter(None, parts)), 500))
        has_failed = record.is_error if record.kind == "event" else (exchange.status or 0) >= 400
        widgets.restyle(self.summary, tone="error" if has_failed else "dim")
        self.headers.setVisible(record.kind != "event")  # which has nothing else to show
        self.show()
