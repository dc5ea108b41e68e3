"""Opens each tab and dialog of the window in turn."""

import sys

from PySide6.QtWidgets import QApplication, QDialog

from manager.ui.history.page import HistoryPage
from manager.ui.server_page import TABS, TOOLS
from tests.support import SERVERS, plain_server, until

LONG = "顧客サポートのチケット検索サーバー-客户支持工单搜索服务器-with-a-name-that-goes-on-and-on-and-on"
CONFIG = {
    "tickets": {
        "command": sys.executable,
        "args": [str(SERVERS / "tickets.py")],
        "env": {"API_KEY": "k" * 20},
    },
    "library": {"command": sys.executable, "args": [str(SERVERS / "library.py")]},
    LONG: plain_server(),
    "broken": {"command": sys.executable, "args": ["-c", "import 存在しない"]},
    "needs-a-secret": plain_server(env={"TOKEN": "${secrets.TOKEN}"}),
    "remote": {"url": "http://127.0.0.1/never-started"},
    **{f"server-{number}": plain_server() for number in range(34)},
}
DIALOGS = {
    "tickets": (
        "Add server…",
        "New server…",
        "Edit…",
        "Rename…",
        "Copy to…",
        "Move a secret out…",
        "Roots…",
        "Repeat…",
        "Save call…",
        "Compose a request…",
        "Clear traffic…",
        "Choose model…",
        "Cloud agent's view…",
        "Export for the cloud agent…",
    ),
    "remote": ("Edit…", "Sign-in settings…"),
}


async def screens(deck):
    """Yields a title and the window or dialog that shows it."""
    window = deck.window
    yield "stopped", window
    await deck.start("broken", expect="Error")
    yield "error", window
    await deck.start(LONG)
    await until(lambda: deck.rows("tools"))
    yield "long name", window
    await deck.start("library")
    for place, tab in enumerate(TABS):
        window.page.open_tab(place)
        yield tab.title, window
    window.page.open_tab(TOOLS)
    await deck.start("tickets")
    await deck.call("search_tickets", query="login")
    await deck.sees_traffic("search_tickets")
    deck.widget("traffic").selectRow(deck.widget("traffic").model().rowCount() - 1)
    yield "result", window
    for title in ("History", "Timeline", "Statistics", "stderr log", "Rows"):
        window.menus.item(title).trigger()
        yield title, window
    await deck.call("search_tickets", query="登录 ログイン")
    window.menus.item("History").trigger()
    history = window.findChild(HistoryPage)
    await until(lambda: history.model.rowCount() == 2)
    history.calls.selectAll()
    await until(lambda: all(history.model.index(row).data() for row in range(2)))
    history.calls.setFocus()
    next(action for action in history.menu.actions() if action.text() == "Compare").trigger()
    yield "Compare", (dialog := await deck.dialog())
    await close(dialog)
    await deck.run("delete_ticket", id=1)
    yield "destructive tool", (dialog := await deck.dialog())
    await close(dialog)
    deck.select("tools", "search_tickets")
    deck.select("servers", "needs-a-secret")
    deck.click("startStop")
    yield "inputs", (dialog := await deck.dialog())
    await close(dialog)
    for server, titles in DIALOGS.items():
        deck.select("servers", server)
        for title in titles:
            window.menus.item(title).trigger()
            yield f"{server}: {title}", (dialog := await deck.dialog())
            await close(dialog)


async def close(dialog):
    dialog.reject()
    await until(lambda: not any(map(is_open_dialog, QApplication.topLevelWidgets())))


def is_open_dialog(widget):
    return isinstance(widget, QDialog) and widget.isVisible()
