"""A call while it runs, and then its outcome."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QButtonGroup, QMenu, QProgressBar, QPushButton, QStackedLayout, QWidget

from manager.base import rawjson
from manager.base.tasks import spawn
from manager.base.text import count, duration, one_line, printable, size
from manager.ui import theme, widgets
from manager.ui.results import outcomes, saving
from manager.ui.results.block_list import BlockList
from manager.ui.results.find_bar import FindBar
from manager.ui.results.verdict import Verdict
from manager.ui.viewers.background import Background
from manager.ui.viewers.clipboard import copy_slices
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, RIGHT
from manager.workspace import result_data, results
from manager.workspace.call import Answered, Call, Outcome
from manager.workspace.result_checks import MOST_FAULTS

TICK_MS = 100  # how often a running call is redrawn, however much progress it reports
BAR_STEPS = 1000
READ_AT_ONCE_BYTES = 4_000_000  # a larger result is opened on another thread
FOLDED_AT_ONCE_BYTES = 30_000
FOLD_DELAY_MS = 60  # a large result is painted first


class ResultPane(QWidget):
    resource_asked = Signal(str)  # the URI of a resource link whose Read was pressed

    def __init__(self, object_name: str = "result", verb: str = "Run") -> None:
        super().__init__()
        self.setObjectName(object_name)
        self.setAccessibleName("Result")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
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
        self._source: Callable[[], Iterable[results.Block]] = tuple
        self._cancel = widgets.button("Cancel", self._cancel_call, kind="link")
        self._cancel.setAccessibleName("Cancel the call")
        self._faults = widgets.badge(tone="warn")
        self._faults.hide()
        self._more = widgets.button("⋯", self._open_menu, kind="pill")
        self._more.setAccessibleName("Find, copy or save the result")
        self._more.setToolTip(self._more.accessibleName())
        pills = widgets.row(self._pill_row, self._more, spacing=0)
        head = widgets.panel(
            widgets.row(self._word, self._figures, self._faults, widgets.STRETCH, self._cancel, pills)
        )
        head.setFixedHeight(22)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._note = widgets.label(wrap=True)
        top = widgets.column(head, self._bar, self._note, margins=(LEFT, 10, RIGHT, 0))

        self.blocks, self.raw = BlockList(), TextView()
        self.raw.setAccessibleName("Raw result")
        self.blocks.resource_asked.connect(self.resource_asked)
        self._reading, self._folding = Background(self), Background(self)
        self._verdict = Verdict(self.blocks.foot, lambda: self._folding.busy or self.blocks.busy)
        self._verdict.changed.connect(self._show_verdict)
        self.finder = FindBar()
        self.finder.hide()
        self.finder.closed.connect(self._focus_content)
        self._offer("Find", QKeySequence.StandardKey.Find, self.finder.open)
        self._offer("Copy all", "", self.copy_all)
        self._offer("Save the result as JSON…", "", self._save)
        self._empty = widgets.label(f"Press {verb} to see the result here.", tone="dim", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body = QStackedLayout()
        layout = widgets.column(top, self.finder, spacing=4, margins=(4, 0, 4, 0))
        layout.addLayout(self._body, 1)
        self.setLayout(layout)  # before any page is added: one with no parent would show as a window
        self._body.addWidget(self._empty)
        self._result_pill = self.add_page("Result", self.blocks)
        self._result_pill.setChecked(True)
        self._raw_pill = self.add_page("Raw", self.raw)
        self.show_call(None)

    @property
    def busy(self) -> bool:
        """Whether the result is still being read or checked."""
        return self._reading.busy or self._folding.busy or self.blocks.busy or self._verdict.busy

    def copy_all(self) -> None:
        """What the blocks say, each once; on the Raw page, the result as it was sent."""
        if not (self._call and self._call.outcome):
            return
        if self._body.currentWidget() is self.raw and self._status and self._status.raw is not None:
            copy_slices(rawjson.slices(self._status.raw))
        else:
            copy_slices(result_data.said(self._source()))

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
        self._reading.stop()
        self._folding.stop()
        self.raw.clear()
        self._show_blocks(tuple)
        self._verdict.clear()
        self._cancel.setVisible(call is not None)
        self._bar.setVisible(call is not None)
        self._show_page()
        if not call:
            self._show_head("", "", "dim", "", "")
            self.setAccessibleDescription(self._empty.text())
            return
        call.changed.connect(self._on_change)
        if call.outcome:
            self._take_outcome(call, call.outcome)
        else:
            self._tick.start()
            self._show_progress()

    def _on_change(self) -> None:
        if self._call and self._call.outcome and not self._status:
            self._take_outcome(self._call, self._call.outcome)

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
        note = " · ".join(filter(None, (one_line(self._call.status), note)))
        seconds = self._call.seconds
        self._show_head("◔", "Running", "warn", duration(seconds) if seconds >= 0.1 else "", note)

    def _take_outcome(self, call: Call, outcome: Outcome) -> None:
        self._tick.stop()
        self._status = status = outcomes.status(outcome)
        unread = outcomes.blocks(outcome, call.method)
        show = partial(self._show_outcome, call, outcome, status, unread)
        if status.raw is not None and len(status.raw) > READ_AT_ONCE_BYTES:
            self._show_progress()
            self._reading.run(partial(next, unread, None), show)
        else:
            show(next(unread, None))

    def _show_outcome(
        self,
        call: Call,
        outcome: Outcome,
        status: outcomes.Status,
        unread: Iterator[results.Block],
        first: results.Block | None,
    ) -> None:
        figures = duration(call.seconds) + ("" if status.raw is None else f" · {size(len(status.raw))}")
        note = printable(status.note[:600]) or ("" if first else "The result is empty.")
        self._cancel.hide()
        self._bar.hide()
        self._show_head(
            status.sign, status.word, status.tone, figures, note, results.opening(first) if first else ""
        )
        self._show_page()
        if isinstance(outcome, Answered):
            self._verdict.check(outcome.result, call.method, call.tool)
            if call.method == "tools/call":
                fold = partial(results.without_repeats, outcome.result)
                if len(outcome.result) > FOLDED_AT_ONCE_BYTES:
                    self._folding.run(fold, self._show_folded, after_ms=FOLD_DELAY_MS)
                elif folded := fold():
                    self._show_folded(folded)
                    return
        begun = [chain([first], unread)] if first else []  # spares the first page a second reading
        self._show_blocks(lambda: begun.pop() if begun else outcomes.blocks(outcome, call.method))

    def _show_folded(self, blocks: list[results.Block] | None) -> None:
        if blocks:
            self._show_blocks(blocks.copy)

    def _show_blocks(self, source: Callable[[], Iterable[results.Block]]) -> None:
        self._source = source
        self.blocks.show_blocks(source)

    def _show_verdict(self) -> None:
        faults = len(self._verdict.report.faults)
        self._faults.setText(f"⚠ {count(faults, 'fault')}" if faults < MOST_FAULTS else "⚠ Many faults")
        self._faults.setToolTip(self.blocks.foot.toolTip())
        self._faults.setVisible(faults > 0)
        self.blocks.rearrange()

    def _offer(self, title: str, keys: QKeySequence.StandardKey | str, run: Callable[[], object]) -> None:
        action = QAction(title, self, shortcut=QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.triggered.connect(run)
        self.addAction(action)

    def _open_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))

    def _save(self) -> None:
        if self._status and self._status.raw is not None:
            spawn(saving.save(self, results.Other(self._status.raw, "Result")))

    def _focus_content(self) -> None:
        self.blocks.drop_match()
        shown = (self.raw, *(view.viewer for view in self.blocks.views), self._more)
        next((widget for widget in shown if widget and widget.isVisible()), self).setFocus()

    def _show_head(self, sign: str, word: str, tone: str, figures: str, note: str, start: str = "") -> None:
        self._word.setText(f"{sign} {word}")
        widgets.restyle(self._word, tone=tone)
        self._figures.setText(figures)
        self._word.setToolTip(widgets.tooltip(figures))  # a narrow pane has no room for them
        self._note.setText(note)
        self._note.setVisible(bool(note))
        self.setAccessibleDescription("\n".join(filter(None, (f"{word} {figures}".strip(), note, start))))

    def _show_page(self) -> None:
        sent = self._status.raw if self._status else None
        self._raw_pill.setVisible(sent is not None)
        self._result_pill.setVisible(sent is not None or len(self._pages) > 2)
        page = self._pages[self._pills.checkedId()]
        if page is self.raw and sent is not None:
            self.raw.set_slices(rawjson.slices(sent))
        elif page in (self.raw, self.blocks):
            page = self.blocks if self._call else self._empty
        self._body.setCurrentWidget(page)
        target = page if sent is not None and isinstance(page, TextView | BlockList) else None
        self.finder.aim(target)
        self._more.setVisible(target is not None)
        for action in self.actions():
            action.setEnabled(target is not None)
        if not target:
            self.finder.hide()
