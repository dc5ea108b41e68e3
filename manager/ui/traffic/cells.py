"""How a record reads in the table."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import IntEnum

from manager.base import text
from manager.traffic.records import Record


class Column(IntEnum):
    TIME = 0
    SERVER = 1
    DIRECTION = 2
    METHOD = 3
    SUMMARY = 4
    SIZE = 5
    DURATION = 6


_METHODS = {"stderr": "stderr", "stdout": "stdout, not MCP"}


@dataclass(frozen=True, slots=True)
class Cells:
    record: Record
    texts: tuple[str, ...]  # one for each column
    tones: tuple[str, ...]  # the theme's colour names
    sign_in_words: str


def cells_of(record: Record) -> Cells:
    sign, sign_tone, words = _sign(record)
    alarm = sign_tone if sign_tone in ("warn", "error") else ""
    method_tone = alarm or ("dim" if record.kind in ("stderr", "event") else "text")
    texts = (
        datetime.fromtimestamp(record.time).time().isoformat("milliseconds"),
        text.one_line(record.server),
        sign,
        text.one_line(_METHODS.get(record.kind) or record.method or ""),
        text.one_line(record.summary),
        "" if record.kind == "event" else text.size(record.size),
        text.duration(record.seconds) if record.kind == "request" and record.seconds is not None else "",
    )
    return Cells(record, texts, ("dim", "text", sign_tone, method_tone, alarm or "dim", "dim", "text"), words)


def hint(cells: Cells, column: int) -> str:
    """What a cell has no room to say."""
    day = date.fromtimestamp(cells.record.time)
    dated = "" if day == date.today() else f"{day:%A} {day} {cells.texts[Column.TIME]}"
    more = cells.texts[column] if column in (Column.SERVER, Column.METHOD, Column.SUMMARY) else ""
    return "\n".join(filter(None, (dated, cells.sign_in_words if column == Column.DIRECTION else more)))


def _sign(record: Record) -> tuple[str, str, str]:
    way = "To the server" if record.direction == "to_server" else "From the server"
    if record.kind == "stdout":
        return "!", "warn", "Printed on stdout, where only MCP messages belong"
    if record.is_error:
        return "✕", "error", "Error" if record.kind == "event" else f"{way}: error"
    if record.kind in ("stderr", "event"):
        return "·", "dim", "Printed on stderr" if record.kind == "stderr" else "Event"
    return ("→", "accent", way) if record.direction == "to_server" else ("←", "ok", way)
