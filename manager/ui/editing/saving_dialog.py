"""Dialogs that close only once their work is on disk, so that a failure loses nothing that was typed."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QLayout, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line, printable, short_path
from manager.config.editing.operations import Change
from manager.config.model import Source
from manager.ui.dialogs import Dialog
from manager.ui.editing import history
from manager.ui.editing.entry_plan import EntryPlan
from manager.ui.editing.preview import Preview
from manager.ui.widgets import label

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

Plan = Callable[[], Change]  # runs on a worker thread, so it holds plain values and no widget


class SavingDialog(Dialog):
    def __init__(self, window: "MainWindow", heading: str, *body: QWidget | QLayout, accept: str) -> None:
        self.error = label(tone="error", wrap=True)
        self.error.setAccessibleName("Why it was not saved")
        self.error.hide()
        super().__init__(window, heading, *body, self.error, accept=accept)
        self.main_window = window
        self.accept_button.setDefault(True)

    async def save(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        if self.accept_button.isEnabled():
            self.error.hide()
            self._set_busy(True)
            spawn(self._save_and_close())

    def reject(self) -> None:
        if self.cancel_button.isEnabled():  # a write that has begun cannot be called off
            super().reject()

    def show_error(self, error: DeckError) -> None:
        self.error.setText(f"✗ {printable(str(error)[:600])}")
        self.error.show()

    async def _save_and_close(self) -> None:
        try:
            await self.save()
        except DeckError as error:
            self.show_error(error)
        else:
            super().accept()
        finally:
            self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self.accept_button.setEnabled(not busy)
        self.cancel_button.setEnabled(not busy)


class ChangeDialog(SavingDialog):
    """Keeps a preview of the change up to date with its fields."""

    def __init__(
        self, window: "MainWindow", heading: str, *body: QWidget | QLayout, preview: Preview, accept: str
    ) -> None:
        super().__init__(window, heading, *body, accept=accept)
        self.preview = preview
        self._previewing: asyncio.Task[None] | None = None
        self._pause = QTimer(self, interval=120, singleShot=True)
        self._pause.timeout.connect(self._start_preview)
        self._pause.start()
        self.finished.connect(self._stop_preview)

    def plan(self) -> Plan:
        """The change that the fields ask for now. Raises a DeckError if they are not complete."""
        raise NotImplementedError

    def news(self, change: Change) -> str:
        raise NotImplementedError

    def fields_changed(self) -> None:
        self.error.hide()
        self._pause.start()

    async def save(self) -> None:
        plan = self.plan()
        if isinstance(plan, EntryPlan):
            change, store = await asyncio.to_thread(plan.with_secrets)
        else:
            change, store = await asyncio.to_thread(plan), None
        await history.write(self.main_window, change, self.news(change), store)

    def _stop_preview(self) -> None:
        self._pause.stop()
        if self._previewing:
            self._previewing.cancel()

    def _start_preview(self) -> None:
        self._stop_preview()
        self._previewing = spawn(self._show_preview())

    async def _show_preview(self) -> None:
        try:
            change = await asyncio.to_thread(self.plan())
            self.preview.show_change(await asyncio.to_thread(change.diff), list(change.notes))
        except DeckError as error:
            self.preview.show_reason(str(error))


class Destinations(QComboBox):
    def __init__(self, sources: Sequence[Source]) -> None:
        super().__init__()
        self._sources = sources
        self.setAccessibleName("Config file to save in")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(16)
        self.setEnabled(len(sources) > 1)
        self.addItems([one_line(_named(source)) for source in sources])

    @property
    def source(self) -> Source:
        return self._sources[self.currentIndex()]


def _named(source: Source) -> str:
    place = _place(source)
    return place if place == source.title else f"{source.title} · {place}"


def _place(source: Source) -> str:
    if source.path and source.folder and source.path.is_relative_to(source.folder):
        return str(source.path.relative_to(source.folder))
    return short_path(source.path) if source.path else source.detail
