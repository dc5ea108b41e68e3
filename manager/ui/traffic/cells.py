"""How a record reads in the table."""

import time
from datetime import date, datetime
from enum import IntEnum

import msgspec

from manager.base import text
from manager.traffic.records import CallSpan, Record
from manager.workspace.taps import tidy_client


class Column(IntEnum):
    TIME = 0
    SERVER = 1
    DIRECTION = 2
    METHOD = 3
    SUMMARY = 4
    SIZE = 5
    DURATION = 6


_METHODS = {"stderr": "stderr", "stdout": "stdout, not MCP"}


class Cells(msgspec.Struct, frozen=True):
    record: Record
    texts: tuple[str, ...]  # one for each column
    tones: tuple[str, ...]  # the theme's colour names
    sign_in_words: str

    @property
    def is_waiting(self) -> bool:
        return self.record.is_pending and self.record.is_live

    @property
    def mark(self) -> str:
        return "◆" if self.record.is_pinned else "⚠" if self.record.problems else ""


def cells_of(record: Record) -> Cells:
    sign, sign_tone, words = _sign(record)
    alarm = sign_tone if sign_tone in ("warn", "error") else "warn" if record.problems else ""
    method_tone = alarm or ("dim" if record.kind in ("stderr", "event") else "text")
    is_sent = record.direction == "to_server" and record.kind != "response"
    warning = "⚠ " if record.problems and record.is_pinned else ""  # the pin has its place
    texts = (
        clock(record.time),
        text.one_line(record.server),
        sign,
        warning + text.one_line(_METHODS.get(record.kind) or record.method or record.kind),
        " · ".join(filter(None, (text.one_line(record.summary), origin(record) if is_sent else ""))),
        "" if record.kind == "event" else text.size(record.size),
        duration_of(record, time.time()),
    )
    tones = ("dim", "text", sign_tone, method_tone, alarm or "dim", "dim", outcome_tone(record))
    return Cells(record, texts, tones, words)


def clock(moment: float) -> str:
    return datetime.fromtimestamp(moment).time().isoformat("milliseconds")


def origin(record: Record) -> str:
    """Names the client of a run that a tap recorded."""
    if not (record.is_tapped and record.client):
        return ""
    return f"from {tidy_client(record.client)}"


def duration_of(record: Record, now: float) -> str:
    return outcome(record, now - record.time) if record.kind == "request" else ""


def outcome(call: Record | CallSpan, age: float) -> str:
    if call.is_cancelled:
        return "cancelled"
    if call.is_pending:
        return f"◔ {text.age(max(0, age))}" if call.is_live else "no answer"
    return "" if call.seconds is None else text.duration(call.seconds)


def outcome_tone(call: Record | CallSpan) -> str:
    return "warn" if call.is_pending else "dim" if call.is_cancelled else "text"


def mark_in_words(record: Record) -> str:
    problems = text.count(record.problems, "problem") if record.problems else ""
    return ", ".join(filter(None, (problems, "pinned" if record.is_pinned else "")))


def hint(cells: Cells, column: int) -> str:
    """What a cell has no room to say."""
    day = date.fromtimestamp(cells.record.time)
    dated = "" if day == date.today() else f"{day:%A} {day} {cells.texts[Column.TIME]}"
    more: dict[int, str] = {
        each: cells.texts[each] for each in (Column.SERVER, Column.METHOD, Column.SUMMARY)
    }
    more[Column.TIME] = mark_in_words(cells.record)
    more[Column.DIRECTION] = cells.sign_in_words
    more[Column.DURATION] = "Waiting for an answer" if cells.is_waiting else ""
    return "\n".join(filter(None, (dated, more.get(column))))


def _sign(record: Record) -> tuple[str, str, str]:
    way = "To the server" if record.direction == "to_server" else "From the server"
    if record.kind == "stdout":
        return "!", "warn", "Printed on stdout, where only MCP messages belong"
    if record.is_error:
        return "✕", "error", "Error" if record.kind == "event" else f"{way}: error"
    if record.kind in ("stderr", "event"):
        return "·", "dim", "Printed on stderr" if record.kind == "stderr" else "Event"
    return ("→", "accent", way) if record.direction == "to_server" else ("←", "ok", way)
