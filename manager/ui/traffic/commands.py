"""What the dock's actions do with the selected rows and with the store."""

import asyncio
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QGuiApplication

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.traffic.records import Record
from manager.traffic.store import TrafficStore
from manager.ui import widgets
from manager.ui.dialogs import Dialog
from manager.ui.traffic import jobs
from manager.ui.traffic.cells import Column, cells_of
from manager.ui.traffic.worker import Worker

if TYPE_CHECKING:
    from manager.ui.traffic.dock import TrafficDock

MOST_ROWS_COPIED = 100_000
MOST_ROWS_PINNED = 10_000


class Commands:
    def __init__(self, dock: "TrafficDock", store: TrafficStore, worker: Worker) -> None:
        self._dock, self._store, self._worker = dock, store, worker

    @property
    def can_resend(self) -> bool:
        """True for a request to the server, and for its response."""
        record = self._dock.record
        return (
            record is not None
            and not self._dock.read_only
            and (
                (record.kind, record.direction) == ("request", "to_server")
                or (record.kind, record.direction, bool(record.method)) == ("response", "from_server", True)
            )
        )

    @property
    def can_open_in_form(self) -> bool:
        record = self._dock.record
        return record is not None and self.can_resend and record.method == "tools/call"

    @property
    def can_copy_as_curl(self) -> bool:
        record = self._dock.record
        return record is not None and self._dock.went_over_http(record)

    @property
    def is_pinned(self) -> bool:
        return self._dock.record is not None and self._dock.record.is_pinned

    def resend(self) -> None:
        self._hand_over(self._dock.resend_asked)

    def open_in_form(self) -> None:
        self._hand_over(self._dock.open_in_form_asked)

    def toggle_pin(self) -> None:
        if self._dock.table.selected_count > MOST_ROWS_PINNED:
            self._dock.refuse(
                f"At most {MOST_ROWS_PINNED:,} rows can be pinned at once. Export them instead."
            )
        else:
            spawn(asyncio.to_thread(self._store.pin, list(self._selected_ids()), not self.is_pinned))

    def compare(self) -> None:
        spawn(self._compare(list(self._selected_ids())))

    def copy(self) -> None:
        dock, ids = self._dock, self._dock.model.ids
        if dock.table.selected_count > MOST_ROWS_COPIED:
            dock.refuse(f"At most {MOST_ROWS_COPIED:,} rows can be copied. Select fewer, or export them.")
        else:
            spans = [(ids[span[0]], ids[span[-1]]) for span in dock.table.selected_rows()]
            self._worker.start(partial(jobs.rows_as_text, dock.query, spans), _to_clipboard)

    def copy_as_curl(self) -> None:
        if record := self._dock.record:
            spawn(self._copy_as_curl(record))

    def step_run(self, way: int) -> None:
        """Among the runs of the selected row's server, or else of the current server."""
        dock, record, ids = self._dock, self._dock.record, self._dock.model.ids
        if not ids:
            return
        unselected = ids[len(ids) - 1] + 1 if way < 0 else ids[max(0, dock.table.rowAt(0))] - 1
        start = (record.server_key, record.id) if record else (dock.server_key, unselected)

        def go(found: list[int]) -> None:
            if found[-1]:
                dock.show_record(found[-1])
            else:
                dock.refuse(f"These rows hold no {'earlier' if way < 0 else 'later'} run of this server.")

        self._worker.start(partial(jobs.run_start, dock.query, *start, way), go)

    def export_shown(self) -> None:
        from manager.ui.traffic import sharing  # late: the first paint needs none of it

        spawn(sharing.export(self._dock, self._store, self._dock.query, self._dock.maskers()))

    def export_selection(self) -> None:
        spawn(self._export_selection(self._selected_ids()))

    def open_file(self) -> None:
        from manager.ui.traffic import sharing  # late, as above

        spawn(sharing.open_file(self._dock))

    def clear(self) -> None:
        spawn(self._clear())

    def _selected_ids(self) -> Iterator[int]:
        """As they are now, however late they are gone through."""
        ids, spans = self._dock.model.ids, self._dock.table.selected_rows()
        return chain(*(batch for span in spans for batch in ids.batches(span)))

    async def _export_selection(self, ids: Iterator[int]) -> None:
        from manager.ui.traffic import sharing  # late, as above

        # A generator, because a loop in C would hold the GIL for all of a million rows.
        chosen = await asyncio.to_thread(array, "q", (record_id for record_id in ids))
        await sharing.export(self._dock, self._store, chosen, self._dock.maskers())

    async def _copy_as_curl(self, record: Record) -> None:
        _to_clipboard([await asyncio.to_thread(_curl, self._store, record)])

    async def _clear(self) -> None:
        what = "This erases the recorded traffic of every server, whatever the filter. Pinned records stay."
        dialog = Dialog(self._dock, "Clear all traffic?", widgets.label(what, wrap=True), accept="Clear")
        dialog.setObjectName("clearTraffic")
        if await dialog.ask():
            await asyncio.to_thread(self._store.clear)

    async def _compare(self, ids: list[int]) -> None:
        from manager.ui.compare import CompareDialog  # late, as above

        (left, left_text), (right, right_text) = await asyncio.to_thread(_read, self._store, ids)
        CompareDialog(self._dock, _title(left), left_text, _title(right), right_text).show()

    def _hand_over(self, signal: SignalInstance) -> None:
        async def hand_over(record: Record) -> None:
            signal.emit(*await asyncio.to_thread(_read_request, self._store, record))

        if self._dock.record:
            spawn(hand_over(self._dock.record))


def _read(store: TrafficStore, ids: Sequence[int]) -> list[tuple[Record, bytes]]:
    with closing(store.reader()) as reader:
        found = [(record, reader.text(record.id)) for record in reader.records(ids)]
    if len(found) < len(ids):
        raise DeckError("That record is no longer in the traffic.")
    return found


def _read_request(store: TrafficStore, record: Record) -> tuple[Record, bytes]:
    with closing(store.reader()) as reader:
        if request := reader.related(record.id).request:
            return request, reader.text(request.id)
    raise DeckError("That request is no longer in the traffic.")


def _curl(store: TrafficStore, record: Record) -> str:
    from manager.traffic.curl import curl_for  # late, as above

    with closing(store.reader()) as reader:
        return curl_for(reader, record)


def _title(record: Record) -> str:
    texts = cells_of(record).texts
    return " ".join(texts[: Column.SUMMARY])


def _to_clipboard(results: list[str]) -> None:
    if results[-1]:
        QGuiApplication.clipboard().setText(results[-1])
