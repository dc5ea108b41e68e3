"""Above a record's text: its problems, and the rest of its exchange."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from manager.base import text
from manager.traffic.records import Problem, Record, Related
from manager.ui import theme, widgets

MOST_PROBLEMS = 50
LONGEST_SENTENCE = 1000
MOST_HEIGHT = 104  # then it scrolls, so that the record stays in view


class Notes(QScrollArea):
    record_asked = Signal(object)  # an id

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("trafficNotes")
        self.setAccessibleName("Problems and related records")
        self.setWidgetResizable(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._shown: object = None
        self.clear()

    def clear(self) -> None:
        self._shown = None
        self.setAccessibleDescription("")
        self.hide()

    def show_notes(self, record: Record, related: Related, problems: Sequence[Problem]) -> None:
        sentences = []
        for problem in problems[:MOST_PROBLEMS]:
            sentences += [(f"⚠ {problem.sentence}", "warn"), (f"Fix: {problem.fix}", "text")]
        if len(problems) > MOST_PROBLEMS:
            sentences.append((f"And {len(problems) - MOST_PROBLEMS:,} more.", "dim"))
        links = _links(record, related)
        if self._shown == (sentences, links):
            return
        self._shown = sentences, links
        lines = widgets.column(margins=(12, 5, 8, 5), spacing=2)
        for words, tone in sentences:
            shown = text.one_line(words, LONGEST_SENTENCE)
            lines.addWidget(widgets.label(shown, tone=tone, font=theme.font(12), wrap=True))
        for words, record_id in links:
            link = widgets.button("Show", partial(self.record_asked.emit, record_id), kind="link")
            link.setAccessibleName(f"Show: {words}")
            name = widgets.ElidedLabel(words, tone="dim", font=theme.font(12))
            lines.addLayout(widgets.row(name, widgets.STRETCH, link, spacing=4))
        if old := self.takeWidget():
            old.deleteLater()  # one of its links may be in the middle of its click
        self.setWidget(widgets.panel(lines, "underlined"))
        self.setAccessibleDescription("\n".join(words for words, _ in (*sentences, *links)))
        self.setVisible(bool(sentences or links))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        body, holder = self.widget(), self.parentWidget()
        if not body or not holder:
            return QSize()
        return QSize(1, min(max(MOST_HEIGHT, holder.height() // 3), _height(body, holder.width())))

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1)


def _height(body: QWidget, width: int) -> int:
    return body.heightForWidth(width) if body.hasHeightForWidth() else body.sizeHint().height()


def _links(record: Record, related: Related) -> list[tuple[str, int]]:
    request, cancellation, links = related.request, related.cancellation, []
    if request and record.kind == "notification":
        links.append((f"Belongs to {request.method} {request.summary}", request.id))
    if related.progress:
        last = related.progress[-1]
        links.append(
            (f"{text.count(related.progress_count, 'progress notice')}, last: {last.summary}", last.id)
        )
    if request and cancellation and cancellation.id != record.id:
        is_late = related.response and related.response.id > cancellation.id
        after = text.duration(max(0, cancellation.time - request.time))
        links.append((f"Cancelled after {after}{', answered anyway' if is_late else ''}", cancellation.id))
    if related.failure and related.failure.id != record.id:
        links.append((f"Failed: {related.failure.summary.partition(': ')[2]}", related.failure.id))
    return [(text.one_line(words), record_id) for words, record_id in links]
