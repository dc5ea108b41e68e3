"""What the person, the model and the app itself say in the chat."""

from PySide6.QtWidgets import QWidget

from manager.agent.entries import AssistantText, Error, Notice, UserText
from manager.base.text import printable
from manager.ui import theme
from manager.ui.agent.fitted import EntryView, FittedMarkdown, FittedText
from manager.ui.viewers.markdown_view import can_render
from manager.ui.viewers.viewer import LEFT
from manager.ui.widgets import label

MOST_IN_A_LABEL = 2_000
PLAIN_HEIGHT = 320


def _line(text: str, tone: str = "", name: str = "") -> QWidget:
    line = label(printable(text[:MOST_IN_A_LABEL]), tone=tone, wrap=True)
    line.setObjectName(name)
    line.setContentsMargins(LEFT, 2, LEFT, 2)
    return line


def _speaker(name: str, tone: str) -> QWidget:
    line = _line(name, tone)
    line.setFont(theme.font(12, bold=True))
    return line


def user_view(entry: UserText) -> EntryView:
    if len(entry.text) <= MOST_IN_A_LABEL:
        return EntryView(_speaker("You", "accent"), _line(entry.text))
    text = FittedText("Your message", PLAIN_HEIGHT)
    text.set_text(entry.text)
    return EntryView(_speaker("You", "accent"), text)


def remark_view(entry: Error | Notice) -> EntryView:
    if isinstance(entry, Error):
        return EntryView(_line(f"✕ {entry.text}", "error", "agentError"))
    return EntryView(_line(f"○ {entry.text}", "dim", "agentNotice"))


class ReplyView(EntryView):
    """Markdown, until there is too much of it to lay out at once."""

    def __init__(self, entry: AssistantText) -> None:
        self._text: FittedMarkdown | FittedText = FittedMarkdown("The model's reply")
        self._text.setObjectName("agentReply")
        super().__init__(_speaker("Model", "dim"), self._text)
        self._entry = entry
        self._shown = ""

    def refresh(self) -> None:
        text = self._entry.text
        if text == self._shown:
            return
        if isinstance(self._text, FittedText):
            if text.startswith(self._shown):
                self._text.append(text[len(self._shown) :])
            else:
                self._text.set_text(text)
        elif can_render(text):
            self._text.set_markdown(text)
        else:
            self._text.hide()
            self._text.deleteLater()
            self._text = FittedText("The model's reply", PLAIN_HEIGHT)
            self._text.setObjectName("agentReply")
            self._text.set_text(text)
            self.parts.addWidget(self._text)
        self._shown = text
