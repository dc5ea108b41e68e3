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


def elsewhere(server: Server) -> str:
    """As in "Running in VS Code", while a tap says so."""
    clients = server.context.taps.clients_of(server)
    more = f" and {len(clients) - 1} more" if len(clients) > 1 else ""
    return f"Running in {clients[0]}{more}" if clients else ""


def only_elsewhere(server: Server) -> bool:
    """Our own run, or its error, comes first."""
    return isinstance(server.state, Stopped) and bool(elsewhere(server))


def brief(server: Server) -> str:
    """The state's word and one fact: "Running · 7 tools"."""
    if only_elsewhere(server):
        return elsewhere(server)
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
    if server.definition.in_container:
        return "for a dev container"
    return "watched" if server.definition.tap else ""


def main_verb(state: State) -> str:
    """What the server's main button does now."""
    return {Starting: "Cancel", Running: "Stop", Stopping: "Stop", Failed: "Restart"}.get(
        type(state), "Start"
    )


def paint_elsewhere_sign(painter: QPainter, centre: QPointF) -> None:
    color = theme.color("accent")
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(color, 1.1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, 4.6, 4.6)
    painter.setBrush(color)
    painter.drawEllipse(centre, 2, 2)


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


def why_idle(server: Server, things: str) -> tuple[str, str]:
    """A heading and a hint for a tab of a stopped server."""
    if where := elsewhere(server):
        return where, f"Its traffic shows below. Press Start to run a copy here and see its {things}."
    return f"{text.one_line(server.name, 60)} is not running", f"Press Start, or Ctrl+R, to see its {things}."
