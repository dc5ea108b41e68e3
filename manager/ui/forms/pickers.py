"""Ways to fill in a string other than typing it: a file, a folder, a calendar, the clock."""

import asyncio
import base64
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtWidgets import QCalendarWidget, QWidget
from shiboken6 import isValid

from manager.base.errors import DeckError
from manager.base.limits import MAX_MESSAGE_BYTES
from manager.base.tasks import spawn
from manager.base.text import size
from manager.schema.formats import Purpose
from manager.ui.dialogs import choose_path
from manager.ui.forms.editor import Offers

_LARGEST_FILE = MAX_MESSAGE_BYTES * 3 // 4
_ISO = Qt.DateFormat.ISODate


def pickers(purpose: Purpose, row: QWidget, text: Callable[[], str], put: Callable[[str], None]) -> Offers:
    def choose(kind: Literal["open", "folder"]) -> Callable[[], object]:
        return lambda: spawn(_choose(row, kind, purpose, put))

    offers: Offers = {}
    if purpose in ("path", "file", "base64", "base64url", "data-url"):
        offers["File…"] = choose("open")
    if purpose in ("path", "folder"):
        offers["Folder…"] = choose("folder")
    if purpose in ("date", "date-time"):
        offers["Date…"] = lambda: _show_calendar(row, text(), purpose, put)
    if purpose in ("time", "date-time"):
        offers["Now"] = lambda: put(_now().removeprefix(_now()[:11] * (purpose == "time")))
    return offers


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


async def _choose(
    row: QWidget, kind: Literal["open", "folder"], purpose: Purpose, put: Callable[[str], None]
) -> None:
    title = "Choose a file" if kind == "open" else "Choose a folder"
    if path := await choose_path(row.window(), title, Path.cwd(), kind=kind):
        is_path = purpose in ("path", "file", "folder")
        text = str(path) if is_path else await asyncio.to_thread(_encoded, path, purpose)
        if isValid(row):
            put(text)


def _encoded(path: Path, purpose: Purpose) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise DeckError(f"{path} is over {size(_LARGEST_FILE)}, too large for one message")
        text = base64.b64encode(path.read_bytes(), b"-_" if purpose == "base64url" else None).decode()
    except OSError as error:
        raise DeckError(f"Cannot read {path}: {error.strerror}") from None
    if purpose != "data-url":
        return text
    import mimetypes

    return f"data:{mimetypes.guess_type(path)[0] or 'application/octet-stream'};base64,{text}"


def _show_calendar(row: QWidget, text: str, purpose: Purpose, put: Callable[[str], None]) -> None:
    def take(date: QDate) -> None:
        calendar.close()
        clock = (text[10:] if shown.isValid() else "") or "T00:00:00Z"
        put(date.toString(_ISO) + clock * (purpose == "date-time"))

    calendar = QCalendarWidget(row)
    calendar.setWindowFlags(Qt.WindowType.Popup)
    calendar.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    calendar.setAccessibleName("Choose a date")
    calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
    for day in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(day, calendar.weekdayTextFormat(Qt.DayOfWeek.Monday))
    if (shown := QDate.fromString(text[:10], _ISO)).isValid():
        calendar.setSelectedDate(shown)
    calendar.clicked.connect(take)
    calendar.activated.connect(take)
    calendar.move(row.mapToGlobal(QPoint(max(row.width() - calendar.sizeHint().width(), 0), 20)))
    calendar.show()
    calendar.setFocus()
