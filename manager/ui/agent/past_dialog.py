"""The conversations that are kept."""

import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from manager.agent.store import ConversationStore, Summary
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.ui.dialogs import Dialog
from manager.ui.widgets import button, column, label, panel


class PastDialog(Dialog):
    def __init__(self, parent: QWidget, store: ConversationStore, kept: list[Summary]) -> None:
        self.deleted: set[str] = set()
        self._store, self._kept = store, kept
        self._list = QListWidget()
        self._list.setObjectName("agentPastList")
        self._list.setAccessibleName("Past chats")
        self._list.setUniformItemSizes(True)
        self._list.setSpacing(2)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.addItems([_line(each) for each in kept])
        self._list.setCurrentRow(0)
        self._empty = label("No chat is kept yet. Send a message to begin one.", tone="dim")
        card = panel(column(self._empty, self._list, margins=(8, 8, 8, 8)), "card")
        super().__init__(parent, "Past chats", card, accept="Open")
        self.setObjectName("agentPastDialog")
        self._delete = button("Delete…", lambda: spawn(self._delete_current()))
        self._delete.setObjectName("agentDelete")
        self.buttons.insertWidget(0, self._delete)
        self._list.activated.connect(self.accept)
        self._show_emptiness()

    @property
    def current(self) -> Summary:
        return self._kept[self._list.currentRow()]

    async def _delete_current(self) -> None:
        place, chat = self._list.currentRow(), self.current
        question = Dialog(self, "Delete this chat for good?", label(_line(chat), wrap=True), accept="Delete")
        question.setObjectName("agentDeleteQuestion")
        if await question.ask():
            self.deleted.add(chat.id)
            del self._kept[place]
            self._list.takeItem(place)
            self._show_emptiness()
            await self._store.delete(chat.id)

    def _show_emptiness(self) -> None:
        self._empty.setHidden(bool(self._kept))
        for control in (self._delete, self.accept_button):
            control.setEnabled(bool(self._kept))


def _line(chat: Summary) -> str:
    return f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(chat.updated))}   {one_line(chat.title)}"
