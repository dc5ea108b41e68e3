"""How a server's state reads and looks, wherever it is shown."""

import time
from typing import assert_never

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from manager.base import text
from manager.ui import theme
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running, Starting, State, Stopped, Stopping

_TONES = {Stopped: "dim", Starting: "warn", Running: "ok", Stopping: "warn", Failed: "error"}
_SIGNS = {Stopped: "○", Starting: "◔", Running: "●", Stopping: "◔", Failed: "✗"}


def tone(state: State) -> str:
    return _TONES[type(state)]


def signed_word(state: State) -> str:
    return f"{_SIGNS[type(state)]} {state.word}"


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def brief(server: Server) -> str:
    """The state's word and one fact: "Running · 7 tools"."""
    state, definition = server.state, server.definition
    number = server.offerings.memory.tool_count
    tools = "" if number is None else text.count(number, "tool")
    match state:
        case Stopped():
            fact = tools or ("" if definition.transport == "stdio" else definition.transport.upper())
        case Starting(since):
            fact = text.age(time.monotonic() - since)
        case Running():
            fact = tools
        case Stopping():
            fact = ""
        case Failed(diagnosis):
            fact = diagnosis.brief
        case _:
            assert_never(state)
    return joined(state.word, fact)


def mark(server: Server) -> str:
    """What is special about its entry."""
    if server.removed:
        return "removed"
    if server.outdated:
        return "changed"
    if server.definition.disabled:
        return "disabled"
    return "for a dev container" if server.definition.in_container else ""


def main_verb(state: State) -> str:
    """What the server's main button does now."""
    return {Starting: "Cancel", Running: "Stop", Stopping: "Stop", Failed: "Restart"}.get(
        type(state), "Start"
    )


def paint_sign(painter: QPainter, centre: QPointF, state: State) -> None:
    color = theme.color(tone(state))
    box = QRectF(centre.x() - 4.5, centre.y() - 4.5, 9, 9)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(color, 1.3))
    if isinstance(state, Failed):
        box.adjust(1, 1, -1, -1)
        painter.drawLine(box.topLeft(), box.bottomRight())
        painter.drawLine(box.topRight(), box.bottomLeft())
        return
    painter.setBrush(color if isinstance(state, Running) else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(box)
    if isinstance(state, Starting | Stopping):
        painter.setBrush(color)
        painter.drawPie(box, 0, 90 * 16)
