"""The lines under a result that say whether it keeps to the protocol and to its output schema."""

import threading
from collections.abc import Callable
from functools import partial

import msgspec
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLabel

from manager.base.text import count
from manager.ui import widgets
from manager.ui.viewers.background import Background
from manager.ui.viewers.viewer import LEFT, RIGHT
from manager.workspace import result_checks
from manager.workspace.tools import Tool

DELAY_MS = 20  # the result is painted first
LONG_DELAY_MS = 300  # a large one is read and folded first too
SHOWN_FAULTS = 4
SLOW_BYTES = 100_000


class Verdict(Background):
    changed = Signal()

    def __init__(self, label: QLabel, is_loading: Callable[[], bool]) -> None:
        """The check waits until the result has loaded: sharing the GIL would stretch each slice of that."""
        super().__init__(label)
        self._is_loading = is_loading
        self._label = label
        label.setObjectName("verdict")
        label.setStyleSheet(f"#verdict {{ padding: 6px {RIGHT}px 6px {LEFT}px; font-size: 12px }}")
        label.setIndent(0)
        self.report = result_checks.Report()
        self._abandoned = threading.Event()
        self._waiting: tuple[msgspec.Raw, str, Tool | None] | None = None
        self._delay = QTimer(self, singleShot=True)
        self._delay.timeout.connect(self._begin)

    @property
    def busy(self) -> bool:
        return self._delay.isActive() or super().busy

    def check(self, result: msgspec.Raw, method: str, tool: Tool | None) -> None:
        self.clear()
        self._abandoned = threading.Event()
        self._waiting = result, method, tool
        self._delay.start(DELAY_MS if len(result) <= SLOW_BYTES else LONG_DELAY_MS)

    def clear(self) -> None:
        self._abandoned.set()
        self._delay.stop()
        self.stop()
        self._waiting = None
        self._show(result_checks.Report())

    def _begin(self) -> None:
        assert self._waiting
        result, method, tool = self._waiting
        schema = tool.output_schema if tool else None
        if schema is not None and len(result) > SLOW_BYTES:
            self._say(["◔ Checking against the tool's output schema…"], "dim")
        if self._is_loading():
            self._delay.start(DELAY_MS)
            return
        self.run(
            partial(result_checks.check_result, result, method, schema, self._abandoned.is_set), self._show
        )

    def _show(self, report: result_checks.Report) -> None:
        self.report = report
        faults = [fault.message for fault in report.faults if not fault.place]
        lines = [f"⚠ {fault}" for fault in faults[:SHOWN_FAULTS]]
        if more := faults[SHOWN_FAULTS:]:
            lines.append(f"{count(len(more), 'more fault')}: point here to read on.")
        if places := list(dict.fromkeys(fault.place for fault in report.faults if fault.place)):
            rest = ", …" if places[SHOWN_FAULTS:] else "."
            lines.append(f"⚠ Breaks the protocol in {', '.join(places[:SHOWN_FAULTS])}{rest}")
        if report.matches:
            lines.append(f"✓ {result_checks.MATCHES}")
        if report.unchecked:
            lines.append(f"○ {report.unchecked}")
        self._label.setToolTip(widgets.tooltip("\n".join(map(str, report.faults))))
        self._say(lines, "warn" if report.faults else "dim")

    def _say(self, lines: list[str], tone: str) -> None:
        if (text := "\n".join(lines)) != self._label.text():
            self._label.setText(text)
            widgets.restyle(self._label, tone=tone)
            self.changed.emit()
