"""Opens each tab and dialog of the window in turn."""

import sys
from dataclasses import replace

from PySide6.QtWidgets import QApplication, QDialog, QWidget

from manager.agent import models
from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.client.questions import FormQuestion, SamplingQuestion, UrlQuestion
from manager.ui.error_report import ErrorReporter
from manager.ui.history.page import HistoryPage
from manager.ui.questions import Questions
from manager.ui.server_page import AGENT, RESOURCES, TABS, TOOLS
from tests.servers.chat_model import ChatModel, calls, says
from tests.support import SERVERS, plain_server, until

LONG = "顧客サポートのチケット検索サーバー-客户支持工单搜索服务器-with-a-name-that-goes-on-and-on-and-on"
PROSE = "ログインできません。登录超时。 The customer cannot sign in since the update. " * 8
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
    "needs-many": plain_server(env={f"T{number}": f"${{secrets.T{number}}}" for number in range(9)}),
    "remote": {"url": "http://127.0.0.1/never-started"},
    **{f"server-{number}": plain_server() for number in range(33)},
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
        "Settings…",
        "Keyboard shortcuts",
        "About MCP Deck",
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
    for title in ("Hide the traffic", "Traffic only"):
        window.menus.item(title).trigger()
        yield title, window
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


async def crowded_screens(deck):
    """As `screens`: those that grow with what a server, a config or a model says."""
    window, names = deck.window, [f"VALUE_{number}" for number in range(12)]
    asking, definition = Questions(window), deck.server(LONG).definition
    crowded = replace(definition, env=dict.fromkeys(names, "some value"))
    fields = {"type": "object", "properties": {name: {"type": "string"} for name in names}}
    reporter = ErrorReporter(window, window.workspace)
    openers = {
        "trust": lambda: spawn(asking.trusts(crowded)),
        "many inputs": lambda: spawn(deck.server("needs-many").start()),
        "form": lambda: spawn(asking.responds(definition, FormQuestion(PROSE, fields))),
        "URL": lambda: spawn(asking.responds(definition, UrlQuestion(PROSE, "http://a@127.0.0.1:9/"))),
        "sampling": lambda: spawn(asking.responds(definition, SamplingQuestion({}))),
        "refusals": lambda: [reporter.report(DeckError(f"{name}: {PROSE}")) for name in names],
        "own fault": lambda: reporter.report(ValueError(PROSE)),
    }
    for title, open_it in openers.items():
        open_it()
        yield title, (dialog := await deck.dialog())
        await close(dialog)
    await deck.start(LONG)
    await deck.call("refuse")
    window.dock.bar.show_problem_count(12)
    yield "failed call", window
    await deck.start("library")
    await deck.sees_traffic("prompts/list")
    deck.widget("traffic").selectRow(0)
    window.page.open_tab(RESOURCES)
    await until(lambda: "book" in deck.rows("resources"))
    deck.select("resources", "book")
    await until(lambda: window.dock.detail)
    yield "a template and a record", window
    with ChatModel(calls(("echo", {"text": PROSE}), text=PROSE), says(PROSE)) as model:
        models.choose(window.workspace.settings, models.ModelChoice(model.url, LONG))
        window.page.open_tab(AGENT)
        agent = window.page.tab(AGENT)
        agent.rehearse([(definition.key, "echo")], LONG)
        agent.input.setPlainText(PROSE)
        agent.run()
        await until(lambda: window.findChild(QWidget, "agentContinue"))
        yield "approval", window
        deck.click("agentEdit")
        yield "arguments", (dialog := await deck.dialog())
        await close(dialog)
        deck.click("agentContinue")
        await until(
            lambda: deck.widget("agentSend").isVisible() and window.findChild(QWidget, "agentTraffic")
        )
        yield "reply", window
        for name in ("agentFullResult", "agentPast"):
            deck.click(name)
            yield name, (dialog := await deck.dialog())
            await close(dialog)
