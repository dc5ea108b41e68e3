"""Exporting traffic from the window, and opening an export in a window of its own."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

from manager.base.masking import Masker
from manager.base.text import count, one_line, short_path
from manager.traffic import sharing
from manager.traffic.records import Query
from manager.traffic.store import TrafficStore
from manager.ui import dialogs, theme, widgets
from manager.ui.toast import Toast
from manager.workspace.problems.watch import ProblemWatch

T = TypeVar("T")

QUIET_SECONDS = 0.3  # shorter work shows no dialog
_PROGRESS_MS = 100


class _Cancelled(Exception):
    pass


async def export(
    parent: QWidget, store: TrafficStore, which: Query | Sequence[int], maskers: Iterable[Masker]
) -> None:
    suggested = Path.home() / f"traffic-{datetime.now():%Y-%m-%d-%H%M%S}.jsonl"
    path = await dialogs.choose_path(parent, "Export traffic", suggested, kind="save")
    if path is None:
        return
    work = partial(sharing.export, store, path, which, list(maskers))
    written = await _with_progress(parent, "Exporting traffic", work)
    if written is not None:
        text = f"Exported {count(written, 'record')} to {short_path(path)}. Known secrets are masked."
        Toast(parent.window(), text, "", None).show()


async def open_file(parent: QWidget) -> "ExportWindow | None":
    path = await dialogs.choose_path(parent, "Open exported traffic", Path.home(), kind="open")
    if path is None:
        return None
    store = await _with_progress(parent, "Opening traffic", partial(sharing.open_export, path))
    if store is None:
        return None
    window = ExportWindow(parent.window(), path, store)
    window.show()
    return window


class ExportWindow(QWidget):
    """Knows no workspace, so nothing in it can start a server or send to one. Closing it closes the store."""

    def __init__(self, parent: QWidget, path: Path, store: TrafficStore) -> None:
        from manager.ui.traffic.dock import TrafficDock  # late: the dock imports this module

        super().__init__(parent, Qt.WindowType.Window)
        self.setObjectName("exportWindow")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{one_line(path.name)} (read-only) - MCP Deck")
        self.resize(1280, 720)
        self.store = store
        self.dock = TrafficDock(store, read_only=True)
        self._problems = ProblemWatch(store)
        self._problems.start()
        name = widgets.ElidedLabel(short_path(path), font=theme.mono())
        header = widgets.row(name, widgets.badge("Read-only"), widgets.STRETCH, margins=(12, 8, 12, 8))
        layout = widgets.column(header, self.dock, spacing=0)
        layout.setStretchFactor(self.dock, 1)
        self.setLayout(layout)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)
        QShortcut(QKeySequence.StandardKey.Find, self, self.dock.focus_filter)
        if app := QApplication.instance():
            app.aboutToQuit.connect(self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.dock.shut_down()
        self._problems.close()
        self.store.close()


async def _with_progress(parent: QWidget, heading: str, work: Callable[[sharing.Progress], T]) -> T | None:
    """Runs the work on a thread. None if the person cancels it."""
    cancelled, done = threading.Event(), [0]

    def on_progress(records: int) -> None:
        done[0] = records
        if cancelled.is_set():
            raise _Cancelled

    task = asyncio.ensure_future(asyncio.to_thread(work, on_progress))
    dialog = None
    try:
        await asyncio.wait([task], timeout=QUIET_SECONDS)
        if not task.done():
            dialog = _progress_dialog(parent, heading, lambda: done[0])
            dialog.rejected.connect(cancelled.set)
        return await task
    except _Cancelled:
        return None
    finally:
        cancelled.set()
        if dialog:
            dialog.hide()
            dialog.deleteLater()


def _progress_dialog(parent: QWidget, heading: str, done: Callable[[], int]) -> dialogs.Dialog:
    status = widgets.label("Starting…", tone="dim")
    dialog = dialogs.Dialog(parent, heading, status)
    dialog.cancel_button.setText("Cancel")
    timer = QTimer(dialog, interval=_PROGRESS_MS)
    timer.timeout.connect(lambda: status.setText(f"{count(done(), 'record')} so far"))
    timer.start()
    dialog.show()
    return dialog
