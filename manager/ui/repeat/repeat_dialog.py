"""How many calls and how many at once; then their progress, figures and plot."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from manager.base.errors import DeckError
from manager.base.text import one_line, printable
from manager.schema.values import parse_number, preview
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.repeat.plot import LatencyPlot
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, label, panel, restyle, row
from manager.workspace.history.masks import mask_arguments
from manager.workspace.repeat import Repeat, latency, repeat
from manager.workspace.server import Server

REFRESH_MS = 100

_FIGURES = ("p50", "p95", "p99", "min", "max", "calls/s")


class RepeatDialog(Dialog):
    def __init__(self, parent: QWidget, server: Server, tool_name: str, arguments: dict[str, Any]) -> None:
        body = column(spacing=12)
        super().__init__(parent, f"Repeat {one_line(tool_name, 60)}", body)
        self.setObjectName("repeat")
        self._request = (server, tool_name, arguments)
        self._run: Repeat | None = None
        self._times = _number_box("Times", "100")
        self._concurrency = _number_box("Concurrency", "1")
        self._start = button("Start", self._start_or_stop, kind="primary")
        self._start.setObjectName("repeatStart")
        self._start.setDefault(True)
        self._progress = QProgressBar()
        self._progress.setTextVisible(False)
        self._progress.setAccessibleName("Calls made")
        tool = server.tool(tool_name)
        warning = "⚠ The server marks this tool as destructive. " if tool and tool.destructive else ""
        self._status = label(
            f"{warning}Every call really runs. Press Start.", tone="warn" if warning else "dim", wrap=True
        )
        self._status.setObjectName("repeatStatus")
        self._figures = {name: label("–", font=theme.font(15, bold=True)) for name in _FIGURES}
        self._plot = LatencyPlot()
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)

        shown = printable(preview(mask_arguments(server, tool_name, arguments), 600))
        body.addWidget(ElidedLabel(shown, tone="dim", font=theme.mono()))
        body.addLayout(
            row(label("Times"), self._times, label("Concurrency"), self._concurrency, self._start, STRETCH)
        )
        body.addLayout(column(self._progress, self._status, spacing=6))
        figures = row()
        for name, value in self._figures.items():
            value.setObjectName(f"figure:{name}")
            figures.addLayout(column(label(name, tone="dim", font=theme.font(11)), value, spacing=0), 1)
        body.addLayout(figures)
        body.addWidget(panel(column(self._plot, margins=(4, 8, 4, 4)), "card"), 1)
        self.setMinimumWidth(700)
        self._times.selectAll()
        self._times.setFocus()

    def stop(self) -> None:
        if self._run:
            self._run.cancel()

    def _start_or_stop(self) -> None:
        if self._timer.isActive():
            self.stop()
            return
        try:
            self._run = repeat(*self._request, _number(self._times), _number(self._concurrency))
        except DeckError as error:
            self._say(str(error), "error")
            return
        self._plot.clear()
        self._progress.setRange(0, self._run.times)
        self._timer.start()
        self._refresh()

    def _refresh(self) -> None:
        if not (run := self._run):
            return
        if not run.running:
            self._timer.stop()
        self._start.setText("Stop" if run.running else "Start")
        for box in (self._times, self._concurrency):
            box.setReadOnly(run.running)
        self._progress.setValue(run.done)
        ranks = run.percentiles()
        texts = {name: latency(value) for name, value in ranks.items()} | {
            "calls/s": f"{run.per_second:,.1f}"
        }
        for name, figure in self._figures.items():
            figure.setText(texts.get(name, "–"))
        self._plot.follow(run.latencies, run.failed, {name: ranks[name] for name in ("p50", "p99") if ranks})
        state = "Running" if run.running else "Done" if run.done == run.times else "Stopped"
        parts = [
            f"{state}: {run.done:,} of {run.times:,} in {latency(run.seconds)}",
            run.errors_in_words() or "no errors",
        ]
        if run.lost:
            parts.append(one_line(run.lost.reason))
        self._say("  ·  ".join(parts), "error" if run.errors else "dim")

    def _say(self, text: str, tone: str) -> None:
        self._status.setText(text)
        restyle(self._status, tone=tone)


def _number_box(name: str, text: str) -> QLineEdit:
    box = QLineEdit(text)
    box.setObjectName(f"repeat{name}")
    box.setAccessibleName(name)
    box.setFixedWidth(90)
    return box


def _number(box: QLineEdit) -> int:
    try:
        return int(parse_number(box.text()[:20], integer=True))
    except DeckError as error:
        raise DeckError(f"{box.accessibleName()}: {error}") from None
