"""How a server's state reads and looks, wherever it is shown."""

import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, assert_never

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from manager.base import text
from manager.ui import theme
from manager.workspace.listing import Listing
from manager.workspace.server import Server
from manager.workspace.states import (
    Failed,
    NeedsSignIn,
    Running,
    SigningIn,
    Starting,
    State,
    Stopped,
    Stopping,
)

VERBS: dict[str, Callable[[Server], Coroutine[Any, Any, object]]] = {
    "Start": Server.start,
    "Cancel": Server.stop,
    "Stop": Server.stop,
    "Restart": Server.restart,
    "Sign in": Server.sign_in,
}
# tone, sign, and what the main button does
_LOOKS = {
    Stopped: ("dim", "○", "Start"),
    Starting: ("warn", "◔", "Cancel"),
    SigningIn: ("warn", "◔", "Cancel"),
    Running: ("ok", "●", "Stop"),
    Stopping: ("warn", "◔", "Stop"),
    Failed: ("error", "✗", "Restart"),
    NeedsSignIn: ("warn", "◇", "Sign in"),
}


def is_reconnecting(state: State) -> bool:
    return isinstance(state, Running) and bool(state.reconnecting)


def word(state: State) -> str:
    return "Reconnecting" if is_reconnecting(state) else state.word


def tone(state: State) -> str:
    return _look(state)[0]


def signed_word(state: State) -> str:
    return f"{_look(state)[1]} {word(state)}"


def _look(state: State) -> tuple[str, str, str]:
    return _LOOKS[Starting if is_reconnecting(state) else type(state)]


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
        case Stopping() | NeedsSignIn():
            fact = ""
        case Failed(diagnosis):
            fact = diagnosis.brief
        case _:
            assert_never(state)
    return joined(word(state), fact)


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
    return _LOOKS[type(state)][2]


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
    between = isinstance(state, Starting | Stopping) or is_reconnecting(state)
    painter.setBrush(color if isinstance(state, Running) and not between else Qt.BrushStyle.NoBrush)
    if isinstance(state, NeedsSignIn):
        painter.drawPolygon([centre + QPointF(x, y) for x, y in ((0, -5), (5, 0), (0, 5), (-5, 0))])
        return
    painter.drawEllipse(box)
    if between:
        painter.setBrush(color)
        painter.drawPie(box, 0, 90 * 16)


def listing_fault(server: Server, listings: Sequence[Listing[Any]]) -> str:
    errors = (listing.error for listing in listings if listing.error)
    return text.one_line(str(next(errors, "")), 600) if isinstance(server.state, Running) else ""


def why_none(server: Server, things: str, listings: Sequence[Listing[Any]]) -> tuple[str, str]:
    """A heading and a hint for a tab with nothing to list."""
    name = text.one_line(server.name, 60)
    match server.state:
        case Starting():
            last = text.one_line("".join(server.stderr_tail()[-1:]))
            return f"Starting {name}…", last or "A first start by npx or uvx can take a while."
        case Running() if fault := listing_fault(server, listings):
            return f"The {things} could not be listed", fault
        case Running() if not all(listing.fresh for listing in listings):
            return f"Listing {things}…", f"The server has not answered {things}/list yet."
        case Running():
            return f"{name} has no {things}", "The Overview tab shows what it offers."
        case Failed():
            return f"{name} failed", "The Overview tab says why."
    return _why_idle(server, things)


def _why_idle(server: Server, things: str) -> tuple[str, str]:
    if isinstance(server.state, NeedsSignIn):
        hint = f"{text.one_line(server.state.reason, 400)} Press Sign in to see its {things}."
        return f"{text.one_line(server.name, 60)} needs a sign-in", hint
    if where := elsewhere(server):
        return where, f"Its traffic shows below. Press Start to run a copy here and see its {things}."
    return f"{text.one_line(server.name, 60)} is not running", f"Press Start, or Ctrl+R, to see its {things}."
