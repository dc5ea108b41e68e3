"""A call while it runs, and then its outcome."""

from itertools import chain

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QButtonGroup, QProgressBar, QPushButton, QStackedLayout, QWidget

from manager.base.text import duration, one_line, printable, size
from manager.ui import theme, widgets
from manager.ui.results import outcomes
from manager.ui.results.block_list import BlockList
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, RIGHT
from manager.workspace import results
from manager.workspace.call import Call, Outcome

TICK_MS = 100  # how often a running call is redrawn, however much progress it reports
BAR_STEPS = 1000
RAW_SLICE = 1_000_000


class ResultPane(QWidget):
    resource_asked = Signal(str)  # the URI of a resource link whose Read was pressed

    def __init__(self, object_name: str = "result") -> None:
        super().__init__()
        self.setObjectName(object_name)
        self.setAccessibleName("Result")
        self._call: Call | None = None
        self._status: outcomes.Status | None = None
        self._tick = QTimer(self, interval=TICK_MS)
        self._tick.timeout.connect(self._show_progress)

        self._word = widgets.label(font=theme.font(bold=True))
        self._figures = widgets.ElidedLabel(tone="dim")
        self._pills = QButtonGroup(self)
        self._pills.idClicked.connect(self._show_page)
        self._pill_row = widgets.row(spacing=0)
        self._pages: list[QWidget] = []
        self._cancel = widgets.button("Cancel", self._cancel_call, kind="link")
        self._cancel.setAccessibleName("Cancel the call")
        head = widgets.panel(
            widgets.row(self._word, self._figures, widgets.STRETCH, self._cancel, self._pill_row)
        )
        head.setFixedHeight(22)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._note = widgets.label(wrap=True)
        top = widgets.column(head, self._bar, self._note, margins=(LEFT, 10, RIGHT, 0))

        self.blocks, self.raw = BlockList(), TextView()
        self.raw.setAccessibleName("Raw result")
        self._empty = widgets.label("Press Run to see the result here.", tone="dim", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body = QStackedLayout()
        self._body.addWidget(self._empty)
        self._result_pill = self.add_page("Result", self.blocks)
        self._result_pill.setChecked(True)
        self._raw_pill = self.add_page("Raw", self.raw)
        layout = widgets.column(top, spacing=4, margins=(4, 0, 4, 0))
        layout.addLayout(self._body, 1)
        self.setLayout(layout)
        self.show_call(None)

    def add_page(self, title: str, page: QWidget) -> QPushButton:
        """One more pill beside Result and Raw. It is there with no call too."""
        pill = widgets.button(title, kind="pill")
        pill.setCheckable(True)
        self._pills.addButton(pill, len(self._pages))
        self._pill_row.addWidget(pill)
        self._pages.append(page)
        self._body.addWidget(page)
        if len(self._pages) > 2:
            self._result_pill.show()
        return pill

    def show_result_page(self) -> None:
        self._result_pill.setChecked(True)
        self._show_page()

    def show_call(self, call: Call | None) -> None:
        if call and call is self._call:
            return
        if self._call:
            self._call.changed.disconnect(self._on_change)
        self._call, self._status = call, None
        self._tick.stop()
        self.raw.clear()
        self.blocks.show_blocks(tuple)
        self._cancel.setVisible(call is not None)
        self._bar.setVisible(call is not None)
        self._show_page()
        if not call:
            self._show_head("", "", "dim", "", "")
            self.setAccessibleDescription(self._empty.text())
            return
        call.changed.connect(self._on_change)
        if call.outcome:
            self._show_outcome(call, call.outcome)
        else:
            self._tick.start()
            self._show_progress()

    def _on_change(self) -> None:
        if self._call and self._call.outcome and not self._status:
            self._show_outcome(self._call, self._call.outcome)

    def _cancel_call(self) -> None:
        if self._call:
            self._call.cancel()

    def _show_progress(self) -> None:
        assert self._call
        progress, note = self._call.progress, ""
        if progress and progress.total and progress.total > 0:
            self._bar.setRange(0, BAR_STEPS)
            self._bar.setValue(int(max(0, min(1, progress.done / progress.total)) * BAR_STEPS))
            note = f"{progress.done:,.12g} of {progress.total:,.12g}"
        else:
            self._bar.setRange(0, 0)
            note = f"{progress.done:,.12g} done" if progress else ""
        if progress and progress.message:
            note += f" · {one_line(progress.message)}"
        note = " · ".join(filter(None, (one_line(getattr(self._call, "status", "")), note)))
        seconds = self._call.seconds
        self._show_head("◔", "Running", "warn", duration(seconds) if seconds >= 0.1 else "", note)

    def _show_outcome(self, call: Call, outcome: Outcome) -> None:
        self._tick.stop()
        self._status = status = outcomes.status(outcome)
        figures = duration(call.seconds) + ("" if status.raw is None else f" · {size(len(status.raw))}")
        unread = outcomes.blocks(outcome)
        first = next(unread, None)
        note = printable(status.note[:600]) or ("" if first else "The result is empty.")
        self._cancel.hide()
        self._bar.hide()
        self._show_head(
            status.sign, status.word, status.tone, figures, note, results.opening(first) if first else ""
        )
        begun = [chain([first], unread)] if first else []  # spares the first page a second reading
        self.blocks.show_blocks(lambda: begun.pop() if begun else outcomes.blocks(outcome))
        self._show_page()

    def _show_head(self, sign: str, word: str, tone: str, figures: str, note: str, start: str = "") -> None:
        self._word.setText(f"{sign} {word}")
        widgets.restyle(self._word, tone=tone)
        self._figures.setText(figures)
        self._note.setText(note)
        self._note.setVisible(bool(note))
        self.setAccessibleDescription("\n".join(filter(None, (f"{word} {figures}".strip(), note, start))))

    def _show_page(self) -> None:
        sent = self._status.raw if self._status else None
        self._raw_pill.setVisible(sent is not None)
        self._result_pill.setVisible(sent is not None or len(self._pages) > 2)
        page = self._pages[self._pills.checkedId()]
        if page is self.raw and sent is not None:
            view = memoryview(sent)
            self.raw.set_slices(bytes(view[at : at + RAW_SLICE]) for at in range(0, len(view), RAW_SLICE))
        elif page in (self.raw, self.blocks):
            page = self.blocks if self._call else self._empty
        self._body.setCurrentWidget(page)
