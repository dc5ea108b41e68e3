"""Exported records as captures, so that they are paired and stored like any others."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from manager.base.masking import Masker
from manager.traffic.capture import Capture, Run
from manager.traffic.message import Line, MalformedAnswer, Message, parse
from manager.traffic.records import DIRECTIONS, EVENT, KINDS, NOTIFICATION, RESPONSE, STDOUT, Entry

_BYTES_AT_ONCE = 65_536


def captures_of(entries: Iterable[Entry]) -> Iterator[Capture]:
    runs: dict[tuple[str, int], Run] = {}
    capture, shared, size = None, None, 0
    messages: list[Message | None] = []
    for entry in entries:
        if (run := runs.get((entry.server, entry.run))) is None:
            run = Run(entry.server, entry.server, Masker(), entry.time, entry.tap is True, is_imported=True)
            runs[entry.server, entry.run] = run
        if entry.client and not run.client:
            run.client = _line(entry.client).decode()
        line, kind = _line(entry.text), KINDS.index(entry.kind)
        name = _line(entry.method or "").decode() if kind in (EVENT, RESPONSE) else ""
        about = (run, entry.time, STDOUT if kind <= NOTIFICATION else kind)
        rest = (DIRECTIONS.index(entry.direction), name, entry.is_error and kind == EVENT)
        size += len(line) + 1
        if capture is None or shared != (about, rest, entry.extra) or size > _BYTES_AT_ONCE:
            if capture:
                yield capture
            shared, size, messages = (about, rest, entry.extra), len(line), []
            extra = msgspec.json.encode(entry.extra) if entry.extra else None
            capture = Capture(*about, rest[0], [], messages, *rest[1:], extra)
        capture.lines.append(line)
        messages.append(_message(line) if kind <= NOTIFICATION else None)
    if capture:
        yield capture


def _line(text: str) -> bytes:
    return text.encode(errors="replace").replace(b"\n", b" ")


def _message(line: Line) -> Message | None:
    with suppress(MalformedAnswer):
        if len(found := parse(line)) == 1:
            return found[0][1]
    return None
