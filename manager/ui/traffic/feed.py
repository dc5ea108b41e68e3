"""Keeps the table's rows the same as what a query finds in the store."""

from contextlib import nullcontext
from functools import partial

from PySide6.QtCore import QObject, Signal

from manager.traffic.records import Extent, Query
from manager.traffic.store import TrafficStore
from manager.ui.traffic import jobs
from manager.ui.traffic.model import TrafficModel
from manager.ui.traffic.table import TrafficTable
from manager.ui.traffic.worker import Worker


class Feed(QObject):
    caught_up = Signal(str)  # with the store's fault, if it has one
    marks_changed = Signal()
    count_changed = Signal(int)

    def __init__(self, store: TrafficStore, worker: Worker, model: TrafficModel, table: TrafficTable) -> None:
        super().__init__(table)
        self._store, self._worker, self._model, self._table = store, worker, model, table
        self._query = Query()
        self._held: Extent | None = None
        self.sought_id: int | None = None  # selected as soon as the search finds it
        worker.failed.connect(table.set_notice)

    def search(self, query: Query) -> None:
        self._query = query
        self._model.clear()
        self._table.set_following(True)
        self._table.set_notice("" if query == Query() else "Searching…")
        self._worker.start(partial(jobs.watch, self._store, query), self._take)

    def select_sought(self) -> None:
        if self.sought_id and (row := self._model.ids.row_of(self.sought_id)) is not None:
            self.sought_id = None
            self._table.reveal(row)

    def _take(self, news: list[jobs.News]) -> None:
        end = next((item for item in reversed(news) if isinstance(item, jobs.CaughtUp)), None)
        before = self._held
        marks_changed = end and (not before or _marks(before) != _marks(end.held))
        if end:
            (self._model.reread_all if marks_changed else self._model.reread_unanswered)()
            self._model.read_ahead(end.tail)
        with self._table.keeping_place() if any(map(self._moves_rows, news)) else nullcontext():
            for item in news:
                self._apply(item)
        self.select_sought()
        if not end:
            return
        self._held, self.sought_id = end.held, None
        self._table.set_notice("" if self._model.ids else self._why_empty(end.held.count))
        if not before or before.count != end.held.count:
            self.count_changed.emit(end.held.count)
        if marks_changed:
            self.marks_changed.emit()
        self.caught_up.emit(end.fault or "")

    def _moves_rows(self, item: jobs.News) -> bool:
        ids = self._model.ids
        if isinstance(item, jobs.Newer):
            return bool(ids) and ids[len(ids) - 1] > item.after
        return isinstance(item, jobs.Older) and bool(item.batches or item.through)

    def _apply(self, item: jobs.News) -> None:
        if isinstance(item, jobs.Older):
            self._model.drop_through(item.through)
            for batch in reversed(item.batches):
                self._model.prepend(batch)
        elif isinstance(item, jobs.Newer):
            self._model.drop_after(item.after)
            self._model.append(item.batches)

    def _why_empty(self, total: int) -> str:
        if not total:
            return "No traffic yet. Start a server to see every line that it sends and receives."
        if self._query.text:
            return "No record matches. Shorten or clear the filter."
        if self._query.kinds is not None:
            return "Nothing to show. Turn on Messages and stderr to see more."
        return "No traffic from this server yet. Start it, or choose All servers."


def _marks(held: Extent) -> tuple[int, ...]:
    return held.marks, held.generation, held.dropped_through
