"""One server's stderr as a plain log."""

from functools import partial

from PySide6.QtWidgets import QWidget

from manager.base.text import one_line
from manager.ui import theme, widgets
from manager.ui.traffic import jobs
from manager.ui.traffic.worker import Worker
from manager.ui.viewers.text_view import TextView


class StderrLog(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._name = ""
        self.heading = widgets.ElidedLabel(tone="dim", font=theme.font(11))
        self.view = TextView()
        self.view.setObjectName("stderrLog")
        self.view.setAccessibleName("stderr log")
        self._copy = widgets.button("Copy", self.view.copy, kind="link")
        self._copy.setToolTip("Copy the selection, or the whole log")
        line = widgets.row(self.heading, widgets.STRETCH, self._copy, margins=(12, 0, 12, 0))
        bar = widgets.panel(line, "underlined")
        bar.setFixedHeight(23)
        self.setLayout(widgets.column(bar, self.view, spacing=0))

    def follow(self, key: str | None, name: str) -> None:
        self.stop()
        self._name = one_line(name)
        if key is None:
            self.heading.setText("Select a server to read its stderr.")
        else:
            self._show_nothing()
            self._worker.start(partial(jobs.stderr_lines, key), self._append)

    def stop(self) -> None:
        self._worker.cancel()
        self.view.clear()
        self._copy.hide()

    def _show_nothing(self) -> None:
        self.heading.setText(f"Nothing on stderr from {self._name} so far. Lines appear as it writes them.")
        self.view.clear()
        self._copy.hide()

    def _append(self, news: list[bytes | jobs.Anew]) -> None:
        parts: list[bytes] = []
        for item in news:
            if isinstance(item, bytes):
                parts.append(item)
            else:
                parts.clear()
                self._show_nothing()
        if lines := b"".join(parts):
            self.heading.setText(f"stderr of {self._name}, all runs")
            self._copy.show()
            self.view.append(lines)
