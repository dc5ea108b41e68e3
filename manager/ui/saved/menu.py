"""The menu of a server's saved calls, read afresh each time that it opens."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from manager.base.tasks import spawn
from manager.base.text import count, one_line
from manager.ui.saved.flows import Flows
from manager.ui.widgets import literal
from manager.workspace.saved.model import SavedCall
from manager.workspace.server import Server

MOST_LISTED = 60


async def open_menu(anchor: QWidget, flows: Flows, server: Server, tool_name: str) -> None:
    calls, faults = await flows.read(server)
    menu = QMenu(anchor)
    menu.setObjectName("savedMenu")
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    listed = sorted(calls, key=lambda call: call.tool != tool_name)[:MOST_LISTED]
    for own, heading in ((False, "In this project"), (True, "Only for you")):
        if group := [call for call in listed if call.place.own == own]:
            menu.addAction(heading).setEnabled(False)
            for call in group:
                _add_call(menu, flows, server, call)
            menu.addSeparator()
    if len(calls) > len(listed):
        menu.addAction(f"{len(calls) - len(listed):,} more; the current tool's come first").setEnabled(False)
    for fault in faults:
        menu.addAction("⚠ A file of saved calls cannot be read…", partial(flows.explain, fault))
    if calls:
        menu.addAction(f"Run all ({count(len(calls), 'call')})", lambda: spawn(flows.run_all(server)))
    elif not faults:
        menu.addAction("None yet: fill in the form and press Save call").setEnabled(False)
    menu.popup(anchor.mapToGlobal(anchor.rect().bottomLeft()))


def _add_call(menu: QMenu, flows: Flows, server: Server, call: SavedCall) -> None:
    inner = menu.addMenu(literal(f"{one_line(call.name, 60)}  ·  {one_line(call.tool, 40)}"))
    inner.addAction("Run and check", lambda: spawn(flows.run(server, [call])))
    inner.addAction("Load into the form", lambda: spawn(flows.load(server, call)))
    inner.addSeparator()
    inner.addAction("Rename…", lambda: spawn(flows.rename(call)))
    inner.addAction("Delete…", lambda: spawn(flows.delete(call)))
