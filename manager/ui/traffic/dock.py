"""The traffic dock: a bar, the live table, and the selected exchange beside it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from manager.traffic.records import Query
from manager.traffic.store import TrafficStore
from manager.ui import theme, widgets
from manager.ui.traffic import jobs
from manager.ui.traffic.bar import THIS_SERVER, TrafficBar
from manager.ui.traffic.model import TrafficModel
from manager.ui.traffic.table import TrafficTable
from manager.ui.traffic.worker import Worker

if TYPE_CHECKING:
    from manager.ui.traffic.detail import Detail
    from manager.ui.traffic.log import StderrLog

MOST_ROWS_COPIED = 100_000


class TrafficDock(QWidget):
    count_changed = Signal(int)

    def __init__(self, store: TrafficStore) -> None:
        super().__init__()
        self._store = store
        self._reader = store.reader()
        self._server: tuple[str | None, str] = (None, "")
        self._query = Query()
        self._is_live = False
        self._total: int | None = None
        self._shown_id: int | None = None
        self._sought_id: int | None = None  # selected again if the next search finds it
        self._workers = [Worker(store, self) for _ in range(4)]  # a thread starts with its first job
        self._searcher, self._loader, self._copier, self._log_worker = self._workers

        self.bar = TrafficBar()
        self.model = TrafficModel(self._reader.records)
        self.table = TrafficTable(self.model)
        self.detail: Detail | None = None
        self.log: StderrLog | None = None
        self.fault = _banner("error")
        self.refusal = _banner("warn")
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

        self.bar.changed.connect(self._on_bar_changed)
        self.bar.filter.returnPressed.connect(self.table.setFocus)
        self.bar.follow.toggled.connect(self.table.set_following)
        self.bar.log.toggled.connect(self._show_log)
        self.table.following_changed.connect(self.bar.follow.setChecked)
        self.table.selection_changed.connect(self._show_selection)
        self.table.copy_asked.connect(self._copy_rows)
        self._searcher.failed.connect(self.table.set_notice)

    def set_server(self, key: str | None, name: str) -> None:
        """The server that "This server" and the stderr log mean."""
        if (key, name) != self._server:
            self._server = key, name
            self._apply_query()
            self._show_log(self.bar.log.isChecked())

    def show_server_only(self) -> None:
        self.bar.log.setChecked(False)
        self.bar.scope.setCurrentIndex(THIS_SERVER)

    def focus_filter(self) -> None:
        self.bar.filter.setFocus()
        self.bar.filter.selectAll()

    def shut_down(self) -> None:
        for worker in self._workers:
            worker.shut_down()
        self.model.clear()  # so that no late paint opens the store again
        self._reader.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._is_live:
            self._is_live = True
            QTimer.singleShot(0, self, self._search)

    def _on_bar_changed(self) -> None:
        self.bar.log.setChecked(False)
        self._apply_query()

    def _apply_query(self) -> None:
        query = self.bar.query(self._server[0])
        if query != self._query:
            self._query = query
            if self._is_live:
                self._search()

    def _search(self) -> None:
        sought = self._sought_id if self._shown_id is None else self._shown_id
        self.model.clear()
        self._show_selection()
        self._sought_id = sought
        self.table.set_following(True)
        self.table.set_notice("" if self._query == Query() else "Searching…")
        self._searcher.start(partial(jobs.watch, self._store, self._query), self._take)

    def _take(self, news: list[jobs.Found | jobs.CaughtUp]) -> None:
        found = [item.ids for item in news if isinstance(item, jobs.Found) and item.ids]
        end = next((item for item in reversed(news) if isinstance(item, jobs.CaughtUp)), None)
        self.model.reread_unanswered()
        self.model.append(found, end.tail if end else ())
        if end is None:
            return
        self.model.drop_below(end.first_id)
        self._select_sought()
        self.table.set_notice("" if self.model.ids else self._why_empty(end.total))
        _say(self.fault, end.fault and f"✕ {end.fault} New traffic is held in memory, not on disk.")
        if end.total != self._total:
            self._total = end.total
            self.count_changed.emit(end.total)

    def _select_sought(self) -> None:
        sought, self._sought_id = self._sought_id, None
        if sought is not None:
            row = self.model.ids.count_below(sought)
            if row < len(self.model.ids) and self.model.ids[row] == sought:
                self.table.reveal(row)

    def _why_empty(self, total: int) -> str:
        if not total:
            return "No traffic yet. Start a server to see every line that it sends and receives."
        if self._query.text:
            return "No record matches. Shorten or clear the filter."
        if self._query.kinds is not None:
            return "Nothing to show. Turn on Messages and stderr to see more."
        return "No traffic from this server yet. Start it, or choose All servers."

    def _show_selection(self) -> None:
        _say(self.refusal, None)
        spans, row = self.table.selected_rows(), self.table.currentIndex().row()
        if spans and not any(row in span for span in spans):
            row = spans[0].start
        cells = self.model.cells(range(row, row + 1))[0] if spans else None
        if cells is None:
            self._shown_id = None
            self._aside.setCurrentWidget(self._prompt)
            if self.detail:
                self.detail.clear()
        elif cells.record.id != self._shown_id:
            self._shown_id, self._sought_id = cells.record.id, None
            if not self.detail:
                from manager.ui.traffic.detail import Detail  # late: the first paint needs no viewers

                self.detail = Detail(self._loader)
                self._aside.addWidget(self.detail)
            self._aside.setCurrentWidget(self.detail)
            self.detail.show_record(cells.record)

    def _show_log(self, wanted: bool) -> None:
        if wanted and not self.log:
            from manager.ui.traffic.log import StderrLog  # late, as above

            self.log = StderrLog(self._log_worker)
            self._body.addWidget(self.log)
        if self.log and wanted:
            self.log.follow(*self._server)
        elif self.log:
            self.log.stop()
        self._body.setCurrentIndex(wanted)
        self.bar.follow.setEnabled(not wanted)

    def _copy_rows(self) -> None:
        rows, ids = self.table.selected_rows(), self.model.ids
        if sum(map(len, rows)) > MOST_ROWS_COPIED:
            limit = f"! At most {MOST_ROWS_COPIED:,} rows can be copied."
            _say(self.refusal, f"{limit} Select fewer, or print them with mcp-deck traffic.")
        else:
            spans = [(ids[span[0]], ids[span[-1]]) for span in rows]
            self._copier.start(partial(jobs.rows_as_text, self._query, spans), _to_clipboard)


def _to_clipboard(results: list[str]) -> None:
    if results[-1]:
        QGuiApplication.clipboard().setText(results[-1])


def _banner(tone: str) -> QLabel:
    banner = widgets.label(tone=tone, font=theme.font(12), wrap=True)
    banner.setContentsMargins(12, 5, 12, 5)
    banner.hide()
    return banner


def _say(banner: QLabel, message: str | None) -> None:
    banner.setText(message or "")
    banner.setVisible(bool(message))
