"""Runs saved calls in order, and shows for each a pass or the difference."""

import textwrap
from typing import Any

from PySide6.QtWidgets import QWidget

from manager.base.tasks import spawn
from manager.base.text import duration, one_line, printable
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import ElidedLabel, column, panel, restyle
from manager.workspace.saved.checking import Verdict, judge, tally
from manager.workspace.saved.model import SavedCall
from manager.workspace.server import Server

_MARKS = {"passed": "✓ Passed   ", "failed": "✕ Failed   ", "error": "! No answer"}


def framed_text(name: str, text: str = "", height: int = 160) -> tuple[QWidget, TextView]:
    view = TextView()
    view.setAccessibleName(name)
    view.setMinimumSize(640, height)
    view.set_text(text)
    return panel(column(view, margins=(6, 6, 6, 6)), "card"), view


class RunDialog(Dialog):
    def __init__(
        self, parent: QWidget, server: Server, steps: list[tuple[SavedCall, dict[str, Any]]]
    ) -> None:
        status = ElidedLabel(font=theme.font(13, bold=True))
        frame, view = framed_text("Results of the saved calls", height=min(140 + 40 * len(steps), 420))
        super().__init__(parent, f"Saved calls of {one_line(server.name, 60)}", status, frame)
        self.setObjectName("savedRun")
        status.setObjectName("savedStatus")
        self._status, self._view, self._server, self._steps = status, view, server, steps
        self._verdicts: list[Verdict] = []
        self.cancel_button.setText("Stop")
        self.cancel_button.setFocus()

    async def run(self) -> bool:
        """Returns once it is closed: whether none has failed."""
        work = spawn(self._run_steps())
        self.finished.connect(lambda: work.cancel())
        try:
            await self.ask()
        finally:
            work.cancel()
        return self._all_passed()

    def _all_passed(self) -> bool:
        return all(verdict.status == "passed" for verdict in self._verdicts)

    async def _run_steps(self) -> None:
        for number, (saved, arguments) in enumerate(self._steps, 1):
            self._status.setText(f"Running {number:,} of {len(self._steps):,}: {one_line(saved.name)}")
            verdict = await judge(saved, self._server.call_tool(saved.tool, arguments), self._server.masker)
            self._verdicts.append(verdict)
            self._view.append(_lines(verdict))
            if not self._server.active:
                break
        left = len(self._steps) - len(self._verdicts)
        rest = f", {left:,} not run" if left else ""
        self._status.setText(f"{'✓' if self._all_passed() else '✕'} {tally(self._verdicts)}{rest}")
        restyle(self._status, tone="ok" if self._all_passed() else "error")
        self.cancel_button.setText("Close")


def _lines(verdict: Verdict) -> str:
    saved = verdict.saved
    facts = f"{one_line(saved.tool)}, {duration(verdict.seconds)}"
    detail = textwrap.indent(printable(verdict.detail), " " * 4) + "\n" if verdict.detail else ""
    return f"{_MARKS[verdict.status]} {one_line(saved.name)}  ({facts})\n{detail}"
