"""The traffic dock: a bar, and under it the live table with the selected exchange, or another view."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QLabel, QMenu, QStackedWidget, QWidget

from manager.base.masking import Masker
from manager.traffic.records import Query, Record, ToolStatistics
from manager.traffic.store import TrafficStore
from manager.ui import theme, widgets
from manager.ui.traffic.actions import DOCK_ACTIONS
from manager.ui.traffic.bar import THIS_SERVER, TrafficBar, View
from manager.ui.traffic.commands import Commands
from manager.ui.traffic.feed import Feed
from manager.ui.traffic.menus import add_actions, fill_row_menu
from manager.ui.traffic.model import TrafficModel
from manager.ui.traffic.table import TrafficTable
from manager.ui.traffic.worker import Summing, Worker

if TYPE_CHECKING:
    from manager.traffic.reader import Reader
    from manager.ui.traffic.detail import Detail
    from manager.ui.traffic.log import StderrLog
    from manager.ui.traffic.statistics import Statistics
    from manager.ui.traffic.timeline import Timeline

_COMPLETED_FIELDS = ("server", "method", "tool", "client")


class TrafficDock(QWidget):
    """All but the table is imported and built when first shown, so that the first paint is quick."""

    count_changed = Signal(int)
    resend_asked = Signal(object, object)  # a request's Record, and its bytes
    open_in_form_asked = Signal(object, object)

    def __init__(self, store: TrafficStore, *, read_only: bool = False) -> None:
        super().__init__()
        self.read_only = read_only
        self.maskers: Callable[[], list[Masker]] = list
        self.store = store
        self.query = Query()
        self.server_key: str | None = None
        self._server_name = ""
        self._is_live = False
        self._shown_id: int | None = None
        self._values: dict[str, list[str]] = {}
        self._workers = [Worker(store, self) for _ in range(7)]  # a thread starts with its first job
        searcher, doer, counter, completer, summer, self._loader, self._log_worker = self._workers

        self.bar = TrafficBar(read_only=read_only)
        self.model = TrafficModel(lambda ids: self._reader.records(ids))
        self.table: TrafficTable = TrafficTable(self.model)
        self.commands: Commands = Commands(self, store, doer)
        self.detail: Detail | None = None
        self.log: StderrLog | None = None
        self.digests: dict[View, Timeline | Statistics] = {}
        self.fault = _banner("error")
        self.refusal = _banner("warn")
        self._feed = Feed(store, searcher, self.model, self.table)
        self._problems: Summing[int] = Summing(counter, self.bar.show_problem_count)
        self._completions: Summing[dict[str, list[str]]] = Summing(
            completer, self._values.update, _read_values
        )
        self._digest: Summing[Sequence[Any]] = Summing(summer, self._show_digest)
        summer.failed.connect(lambda message: self._show_digest((), message))
        doer.failed.connect(self.refuse)
        self._lay_out()
        self._wire()

    @cached_property
    def _reader(self) -> Reader:
        return self.store.reader()

    @property
    def view(self) -> View:
        return View(self.bar.views.currentIndex())

    @property
    def record(self) -> Record | None:
        """That of the current row if it is selected, or else of the first that is."""
        spans, row = self.table.selected_rows(), self.table.currentIndex().row()
        if spans and not any(row in span for span in spans):
            row = spans[0].start
        cells = self.model.cells(range(row, row + 1))[0] if spans else None
        return cells.record if cells else None

    def went_over_http(self, record: Record) -> bool:
        return self._reader.extra(record.id) is not None

    def set_server(self, key: str | None, name: str) -> None:
        """The server that "This server" and the stderr log mean."""
        if (key, name) != (self.server_key, self._server_name):
            self.server_key, self._server_name = key, name
            self._apply_query()
            if self.view == View.LOG:
                self._fill_view()

    def show_view(self, view: View) -> None:
        self.bar.views.setCurrentIndex(view)

    def show_server_only(self) -> None:
        self.show_view(View.ROWS)
        self.bar.scope.setCurrentIndex(THIS_SERVER)

    def show_filter(self, text: str, server_only: bool = False) -> None:
        """Shows the rows that the filter finds, with nothing else hiding any."""
        self.show_view(View.ROWS)
        self.bar.reset(text, server_only=server_only)

    def show_record(self, record_id: int) -> None:
        """Selects its row, and lifts the filter if that hides it."""
        self.show_view(View.ROWS)
        if self.model.ids.row_of(record_id) is None:
            self.show_filter("")
        self._feed.sought_id = record_id
        self._feed.select_sought()
        self.table.setFocus()

    def focus_filter(self) -> None:
        self.bar.filter.setFocus()
        self.bar.filter.selectAll()

    def refuse(self, reason: str) -> None:
        _say(self.refusal, f"! {reason}")

    def shut_down(self) -> None:
        for worker in self._workers:
            worker.shut_down()
        self.model.clear()  # so that no late paint opens the store again
        self._reader.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._is_live:
            self._is_live = True
            QTimer.singleShot(0, self, self._search)

    def _lay_out(self) -> None:
        self._prompt = widgets.label("Select a row to see it in full", tone="dim", wrap=True)
        self._prompt.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._aside = QStackedWidget()
        self._aside.addWidget(self._prompt)
        self._records = widgets.splitter((self.table, 780), (self._aside, 400))
        self._records.setStretchFactor(0, 1)
        self._records.setStretchFactor(1, 1)
        self._body = QStackedWidget()
        self._body.addWidget(self._records)
        layout = widgets.column(self.bar, self.fault, self.refusal, self._body, spacing=0)
        layout.setStretchFactor(self._body, 1)
        self.setLayout(layout)

    def _wire(self) -> None:
        bar, table, feed = self.bar, self.table, self._feed
        self._more = QMenu(self)
        self._more.aboutToShow.connect(self._fill_more)
        bar.more.setMenu(self._more)
        bar.changed.connect(self._on_bar_changed)
        bar.views.currentChanged.connect(self._fill_view)
        bar.filter.returnPressed.connect(self._focus_view)
        bar.filter.set_values_provider(lambda field: self._values.get(field, ()))
        bar.filter.textEdited.connect(lambda: self._completions.refresh())
        bar.follow.toggled.connect(table.set_following)
        bar.export.clicked.connect(lambda: self.commands.export_shown())
        table.following_changed.connect(bar.follow.setChecked)
        table.selection_changed.connect(self._show_selection)
        table.copy_asked.connect(self.commands.copy)
        table.customContextMenuRequested.connect(self._show_row_menu)
        feed.count_changed.connect(self.count_changed)
        feed.marks_changed.connect(self._problems.refresh)
        feed.caught_up.connect(self._on_caught_up)

    def _on_bar_changed(self) -> None:
        if self.view == View.LOG:
            self.show_view(View.ROWS)
        self._apply_query()

    def _apply_query(self) -> None:
        query = self.bar.query(self.server_key)
        if query != self.query:
            self.query = query
            if self._is_live:
                self._search()

    def _search(self) -> None:
        sought = self._shown_id or self._feed.sought_id
        self._feed.search(self.query)
        self._show_selection()
        self._feed.sought_id = sought
        self._problems.start(partial(_count_problems, self.query))
        if self.view in self.digests:
            self._fill_view()

    def _on_caught_up(self, fault: str) -> None:
        _say(self.fault, fault and f"✕ {fault} New traffic is held in memory, not on disk.")
        self._digest.refresh()

    def _show_selection(self) -> None:
        record = self.record
        if (record and record.id) == self._shown_id:
            return
        _say(self.refusal, None)
        self.table.set_related(frozenset())
        if record is None:
            self._shown_id = None
            self._aside.setCurrentWidget(self._prompt)
            if self.detail:
                self.detail.clear()
        else:
            self._shown_id, self._feed.sought_id = record.id, None
            detail = self.detail = self.detail or self._new_detail()
            detail.resend.setVisible(self.commands.can_resend)
            detail.open_in_form.setVisible(self.commands.can_open_in_form)
            self._aside.setCurrentWidget(detail)
            detail.show_record(record)

    def _new_detail(self) -> Detail:
        from manager.ui.traffic.detail import Detail

        detail = Detail(self._loader)
        detail.related_changed.connect(self.table.set_related)
        detail.notes.record_asked.connect(self.show_record)
        detail.copy_as_curl.clicked.connect(lambda: self.commands.copy_as_curl())
        detail.resend.clicked.connect(lambda: self.commands.resend())
        detail.open_in_form.clicked.connect(lambda: self.commands.open_in_form())
        self._aside.addWidget(detail)
        return detail

    def _fill_view(self) -> None:
        self._digest.stop()
        if self.log:
            self.log.stop()
        shown: QWidget = self._records
        if self.view == View.LOG:
            from manager.ui.traffic.log import StderrLog

            shown = self.log = self.log or StderrLog(self._log_worker)
            self.log.follow(self.server_key, self._server_name)
        elif self.view != View.ROWS:
            shown = digest = self.digests[self.view] = self.digests.get(self.view) or self._new_digest()
            digest.show_items((), "Reading the calls…")
            self._digest.start(partial(digest.read, self.query))
        if self._body.indexOf(shown) < 0:
            self._body.addWidget(shown)
        self._body.setCurrentWidget(shown)
        self.bar.follow.setEnabled(self.view == View.ROWS)

    def _new_digest(self) -> Timeline | Statistics:
        from manager.ui.traffic.statistics import Statistics
        from manager.ui.traffic.timeline import Timeline

        if self.view == View.STATISTICS:
            statistics = Statistics()
            statistics.chosen.connect(self._show_tool)
            return statistics
        timeline = Timeline()
        timeline.chosen.connect(lambda call: self.show_record(call.id))
        timeline.ticked.connect(self._digest.refresh)
        return timeline

    def _show_digest(self, items: Sequence[Any], notice: str = "") -> None:
        if digest := self.digests.get(self.view):
            digest.show_items(items, notice or digest.empty)

    def _show_tool(self, tool: ToolStatistics) -> None:
        self.show_view(View.ROWS)
        self.bar.filter.add_term("server", tool.server)
        self.bar.filter.add_term("tool", tool.tool)
        self.table.setFocus()

    def _focus_view(self) -> None:
        self.digests.get(self.view, self.table).setFocus()

    def _fill_more(self) -> None:
        self._more.clear()
        add_actions(self._more, self, DOCK_ACTIONS)

    def _show_row_menu(self, point: QPoint) -> None:
        if record := self.record:
            menu = QMenu(self)
            menu.setObjectName("trafficRowMenu")
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            fill_row_menu(menu, self, record, self.table.columnAt(point.x()))
            menu.popup(self.table.viewport().mapToGlobal(point))


def _count_problems(query: Query, reader: Reader) -> Iterator[int]:
    yield reader.problem_count(query)


def _read_values(reader: Reader) -> Iterator[dict[str, list[str]]]:
    yield {field: reader.values(field) for field in _COMPLETED_FIELDS}


def _banner(tone: str) -> QLabel:
    banner = widgets.label(tone=tone, font=theme.font(12), wrap=True)
    banner.setContentsMargins(12, 5, 12, 5)
    banner.hide()
    return banner


def _say(banner: QLabel, message: str | None) -> None:
    banner.setText(message or "")
    banner.setVisible(bool(message))
