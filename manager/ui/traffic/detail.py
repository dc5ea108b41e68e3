"""The selected record in full, with the request or response that belongs to it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QTabBar, QWidget

from manager.base import text
from manager.traffic import exchange as http
from manager.traffic.reader import Reader
from manager.traffic.records import Problem, Record, Related
from manager.ui import theme, widgets
from manager.ui.traffic.cells import Column, cells_of, origin
from manager.ui.traffic.http_line import HttpLine
from manager.ui.traffic.notes import Notes
from manager.ui.traffic.worker import Worker
from manager.ui.viewers.json_view import JsonView
from manager.ui.viewers.text_view import TextView

SIDE_BY_SIDE_WIDTH = 560
STACKED_HEIGHT = 400

_Loaded = tuple[Record, bytes, http.Exchange | None]
_PAIR = ("request", "response")
_TITLES = {"stdout": "stdout, not MCP", "stderr": "stderr"}
_JSON_KINDS = (*_PAIR, "notification")


@dataclass(frozen=True)
class _Exchange:
    record: Record
    related: Related
    problems: list[Problem]  # of both sides, the record's own first
    waited: int | None  # whole seconds, while an answer may yet come


def _load(record_id: int, reader: Reader) -> Iterator[_Loaded | _Exchange | None]:
    """The texts of the record and its partner, and the exchange, whenever they change."""
    seen, exchange, loaded = None, None, set()
    while True:
        held = reader.extent()
        if held != seen or (exchange and exchange.waited is not None):
            if seen and seen.generation != held.generation:
                loaded.clear()
            seen, related = held, reader.related(record_id)
            for record in reader.records([record_id]):
                pair = (related.request, related.response) if record.kind in _PAIR else ()
                sides = [record, *(side for side in pair if side and side.id != record_id)]
                problems = [
                    problem for side in sides if side.problems for problem in reader.problems(side.id)
                ]
                waited = int(time.time() - record.time) if record.is_pending and record.is_live else None
                for side in sides:
                    if side.id not in loaded:
                        loaded.add(side.id)
                        yield side, reader.text(side.id), http.read_exchange(reader.extra(side.id))
                if exchange != (latest := _Exchange(record, related, problems, waited)):
                    yield (exchange := latest)
        yield None


def _why_unanswered(request: Record, waited: int | None) -> str:
    if waited is not None:
        return f"no answer after {text.age(max(0, waited))}"
    if request.is_cancelled:
        return "none: the request was cancelled"
    return "no answer, and the run is over" if request.is_pending else "not in the traffic"


def _title(kind: str) -> str:
    return _TITLES.get(kind, kind.title())


class Side(QWidget):
    """One record under a line that sums it up."""

    pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.heading = widgets.ElidedLabel(font=theme.font(12))
        self.json, self.text = JsonView(), TextView()
        self.http = HttpLine()
        self.http.toggled.connect(lambda: self.set_raw(self._raw))
        self.headers = TextView()
        self.body = QStackedWidget()
        self.body.addWidget(self.json)
        self.body.addWidget(self.text)
        self.body.addWidget(self.headers)
        self.content = QWidget()
        self.content.setLayout(widgets.column(self.http, self.body, spacing=0))
        self._loaded: _Loaded | None = None
        self._raw: bool = False
        self._filled: set[QWidget] = set()
        self.heading_line = widgets.row(self.heading, widgets.STRETCH, margins=(12, 0, 8, 0), spacing=4)
        heading = widgets.panel(self.heading_line, "bar")
        heading.setFixedHeight(25)
        self.setLayout(widgets.column(heading, self.content, spacing=0))

    def wait(self, kind: str, reason: str) -> None:
        self._loaded = None
        self._filled.clear()
        self.json.clear()
        self.text.clear()
        self.headers.clear()
        self.http.hide()
        self.headers.setAccessibleName(f"{_title(kind)}, HTTP")
        self.json.setAccessibleName(_title(kind))
        self.text.setAccessibleName(f"{_title(kind)}, raw")
        self.explain(kind, reason)

    def explain(self, kind: str, reason: str) -> None:
        if not self._loaded:
            self._head("dim", _title(kind), reason)

    def show_record(self, record: Record, data: bytes, exchange: http.Exchange | None) -> None:
        self._loaded = record, data, exchange
        self._filled.clear()
        if exchange:
            self.http.show_exchange(record, exchange)
        cells = cells_of(record)
        took = text.duration(record.seconds) if record.kind == "response" and record.seconds else ""
        subject = {"response": cells.texts[Column.SUMMARY], "stdout": "", "stderr": ""}.get(
            record.kind, cells.texts[Column.METHOD]
        )
        sender = origin(record) if record.direction == "to_server" else ""
        title = f"{cells.texts[Column.DIRECTION].strip('·')} {_title(record.kind)}".strip()
        self._head(cells.tones[Column.METHOD], title, took, cells.texts[Column.SIZE], subject, sender)
        self.set_raw(self._raw)

    def set_raw(self, raw: bool) -> None:
        self._raw = raw
        if self._loaded:
            record, data, exchange = self._loaded
            view = self.json if record.kind in _JSON_KINDS and not raw else self.text
            if exchange and (record.kind == "event" or self.http.is_open):
                view = self.headers
                whole = http.as_text(exchange, request=record.kind != "response" or exchange.method == "GET")
                data = whole.encode(errors="replace")
            if view not in self._filled:
                self._filled.add(view)
                (view.set_json if isinstance(view, JsonView) else view.set_text)(data)
            self.body.setCurrentWidget(view)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()

    def _head(self, tone: str, *parts: str) -> None:
        self.heading.setText(" · ".join(filter(None, parts)))
        widgets.restyle(self.heading, tone=tone)


class Detail(QWidget):
    """Shows both sides where there is room. Otherwise a tab picks one, and the other keeps its heading."""

    related_changed = Signal(object)  # the ids of the exchange's records

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._paired = self._is_json = False
        self.sides = (Side(), Side())
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Side of the exchange")
        for side, kind in zip(self.sides, _PAIR, strict=True):
            side.pressed.connect(partial(self.tabs.setCurrentIndex, self.tabs.addTab(_title(kind))))
        self.tabs.currentChanged.connect(self._arrange)
        self._subject = widgets.ElidedLabel(font=theme.font(bold=True))
        self.raw = widgets.button("Raw", kind="pill")
        self.raw.setCheckable(True)
        self.raw.setToolTip("Show the line as it passed")
        self.raw.toggled.connect(self._choose_form)
        self.resend = widgets.button("Edit and resend", kind="link")
        self.open_in_form = widgets.button("Open in the form", kind="link")
        self.sides[0].heading_line.addWidget(self.open_in_form)
        self.copy_as_curl = self.sides[0].http.add_link("Copy as curl")
        self.notes = Notes()
        line = (self.tabs, self._subject, widgets.STRETCH, self.raw, self.resend)
        bar = widgets.panel(widgets.row(*line, margins=(12, 0, 8, 0), spacing=4), "underlined")
        bar.setFixedHeight(33)
        self._divider = widgets.panel(widgets.row(), "card")
        self._divider.setFixedWidth(1)
        self._box = widgets.column(self.sides[0], self._divider, self.sides[1], spacing=0)
        self._box.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(widgets.column(bar, self.notes, self._box, spacing=0))

    def show_record(self, record: Record) -> None:
        self._paired, self._is_json = record.kind in _PAIR, record.kind in _JSON_KINDS
        cells = cells_of(record)
        self._subject.setText(f"{cells.texts[Column.SERVER]} · {cells.texts[Column.TIME]}")
        self.sides[0].wait("request" if self._paired else record.kind, "loading…")
        self.sides[1].wait("response", "loading…")
        self.notes.clear()
        self.tabs.setCurrentIndex(record.kind == "response")
        self._arrange()
        self._worker.start(partial(_load, record.id), self._show_loaded)

    def clear(self) -> None:
        self._worker.cancel()
        self.notes.clear()
        for side, kind in zip(self.sides, _PAIR, strict=True):
            side.wait(kind, "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.notes.updateGeometry()
        self._arrange()

    def _show_loaded(self, loaded: list[_Loaded | _Exchange]) -> None:
        for item in loaded:
            if isinstance(item, _Exchange):
                self._show_exchange(item)
            else:
                self.sides[item[0].kind == "response"].show_record(*item)

    def _show_exchange(self, exchange: _Exchange) -> None:
        record, related = exchange.record, exchange.related
        self.sides[0].explain("request", "not in the traffic")
        why = "none: the request failed" if related.failure else _why_unanswered(record, exchange.waited)
        self.sides[1].explain("response", why)
        self.notes.show_notes(record, related, exchange.problems)
        members = (
            related.request,
            related.response,
            related.cancellation,
            related.failure,
            *related.progress,
        )
        self.related_changed.emit(frozenset(member.id for member in members if member))

    def _choose_form(self, raw: bool) -> None:
        for side in self.sides:
            side.set_raw(raw)

    def _arrange(self) -> None:
        wide = self.width() >= SIDE_BY_SIDE_WIDTH
        tabbed = self._paired and not wide and self.height() < STACKED_HEIGHT
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
        self.tabs.setVisible(tabbed)
        self._subject.setVisible(not tabbed)
        self._divider.setVisible(wide and self._paired)
        self.sides[1].setVisible(self._paired)
        self.raw.setVisible(self._is_json)
        for number, side in enumerate(self.sides):
            is_open = not tabbed or number == self.tabs.currentIndex()
            side.content.setVisible(is_open)
            self._box.setStretchFactor(side, is_open)
