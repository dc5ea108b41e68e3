"""The chat's entries. Only the latest have widgets, so a long chat costs no more than a short one."""

import time
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from manager.agent.conversation import Conversation
from manager.agent.entries import AssistantText, Entry, ToolCall, UserText
from manager.base.text import count
from manager.ui.agent.call_card import CallCard
from manager.ui.agent.fitted import EntryView
from manager.ui.agent.said import ReplyView, remark_view, user_view
from manager.ui.viewers.viewer import LEFT
from manager.ui.widgets import STRETCH, button, column, label, panel, row

PAGE = 30  # entries
CALLS_AHEAD = 8  # shown from the first call that is still open
REPAINT_MS = 50
BUILD_SECONDS = 0.008  # a repaint builds widgets for this long, and leaves the rest to the next


class Transcript(QScrollArea):
    repainted = Signal()

    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self.setObjectName("agentChat")
        self.setAccessibleName("Chat")
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._conversation = conversation
        self._views: dict[Entry, EntryView] = {}
        self._first = 0
        self._following = True
        self._from_end: int | None = None  # where the person was, while earlier entries are put in
        self._earlier = button("Show earlier messages", self._show_earlier, kind="link")
        self._earlier.setObjectName("agentEarlier")
        self._status = label(tone="dim")
        self.retry = button("Retry", lambda: self._conversation.retry())
        self.retry.setObjectName("agentRetry")
        self._list = column(spacing=10)
        sides = (LEFT, 0, LEFT, 0)
        head = row(self._earlier, STRETCH, margins=sides)
        foot = row(self._status, self.retry, STRETCH, margins=sides)
        self.setWidget(panel(column(head, self._list, foot, STRETCH, margins=(4, 8, 4, 8))))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._repaint)
        self._pause = REPAINT_MS
        self.verticalScrollBar().rangeChanged.connect(self._keep_place)
        self.verticalScrollBar().valueChanged.connect(self._note_place)
        conversation.changed.connect(self._repaint_soon)

    def show_conversation(self, conversation: Conversation) -> None:
        self._conversation.changed.disconnect(self._repaint_soon)
        self._conversation, self._first = conversation, 0
        conversation.changed.connect(self._repaint_soon)
        self.follow()

    def follow(self) -> None:
        self._following, self._from_end = True, None
        self._keep_place()
        self._repaint()

    def reveal(self, entry: Entry) -> bool:
        """Whether it was on screen already."""
        view = self._views.get(entry)
        seen = view is not None and not view.visibleRegion().isEmpty()
        if view and not seen:
            self.ensureWidgetVisible(view)
        return seen

    def _repaint_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(self._pause)

    def _repaint(self) -> None:
        began, chat = time.perf_counter(), self._conversation
        asked = next((at for at, each in enumerate(chat.entries) if _is_open(each)), len(chat.entries))
        end = min(len(chat.entries), asked + CALLS_AHEAD)
        if self._following or not self._views or self._first >= end:
            self._first = max(0, end - PAGE)
        wanted = chat.entries[self._first : end]
        for entry in self._views.keys() - set(wanted):
            view = self._views.pop(entry)
            self._list.removeWidget(view)
            view.hide()
            view.deleteLater()
        for view in self._views.values():
            view.refresh()
        self._pause = max(REPAINT_MS, int((time.perf_counter() - began) * 4000))
        if not self._build(wanted):
            self._timer.start(1)
        self._earlier.setVisible(self._first > 0)
        self._show_status(len(chat.entries) - end)
        self.retry.setVisible(chat.can_retry)
        self.repainted.emit()

    def _build(self, wanted: list[Entry]) -> bool:
        """Newest first. Says whether all are there."""
        deadline = time.perf_counter() + BUILD_SECONDS
        for later, entry in enumerate(reversed(wanted)):
            if entry not in self._views:
                if time.perf_counter() > deadline:
                    return False
                self._views[entry] = view = self._view_for(entry)
                self._list.insertWidget(self._list.count() - later, view)
                view.refresh()
                view.show()
        return True

    def _view_for(self, entry: Entry) -> EntryView:
        match entry:
            case UserText():
                return user_view(entry)
            case AssistantText():
                return ReplyView(entry)
            case ToolCall():
                return CallCard(self._conversation, entry)
        return remark_view(entry)

    def order_tab_stops(self, after: QWidget) -> None:
        """Qt would visit the entries in the order they were built, after all else in the window."""
        views = (self._views[each] for each in self._conversation.entries if each in self._views)
        parts = (part for view in views for part in view.findChildren(QWidget))
        stops = [part for part in parts if part.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for first, second in pairwise([self, self._earlier, *stops, self.retry, after]):
            QWidget.setTabOrder(first, second)

    def _show_status(self, unshown: int) -> None:
        chat = self._conversation
        if unshown:
            text = f"The model asked for {count(unshown, 'more call')}."
        else:
            text = "◔ The model is at work…" if chat.busy and not _is_open(chat.entries[-1]) else ""
        self._status.setText(text)
        self._status.setVisible(bool(text))

    def _show_earlier(self) -> None:
        bar = self.verticalScrollBar()
        self._following, self._from_end = False, bar.maximum() - bar.value()
        self._first = max(0, self._first - PAGE)
        self._repaint()

    def _keep_place(self) -> None:
        bar = self.verticalScrollBar()
        if self._following or self._from_end is not None:
            bar.setValue(bar.maximum() - (self._from_end or 0))

    def _note_place(self, place: int) -> None:
        from_end = self.verticalScrollBar().maximum() - place
        if from_end != self._from_end:
            self._following, self._from_end = from_end <= 4, None


def _is_open(entry: Entry) -> bool:
    return isinstance(entry, ToolCall) and entry.is_open
