"""Remakes the pictures in docs/images from the real window: `python -m tests.screenshots`."""

import asyncio
import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from manager.agent import models
from manager.base.folders import RESOURCES
from manager.config import trust
from manager.ui import theme
from manager.ui.loop import new_loop
from manager.ui.main_window import MainWindow
from manager.ui.server_page import AGENT
from tests.driver import Deck
from tests.servers.chat_model import ChatModel
from tests.support import SERVERS, until, write_config

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def furnish(home):
    """A project and a person's configs, with no path of the machine in sight."""
    project = home / "tickets"
    programs = home / "bin"
    for folder in (project, programs):
        folder.mkdir()
    for name in ("python", "uv"):
        (programs / name).write_text(f'#!/bin/sh\nexec "{Path(sys.executable).with_name(name)}" "$@"\n')
        (programs / name).chmod(0o755)
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    shutil.copy(RESOURCES / "examples" / "calculator.py", home / "sums.py")
    shutil.copy(SERVERS / "tickets.py", project / "server.py")
    write_config(
        project / ".vscode" / "mcp.json",
        tickets={"command": "python", "args": ["server.py"]},
        reports={
            "command": "uv",
            "args": ["run", "python", "-c", "import pandas"],
            "env": {"API_TOKEN": "example"},
        },
    )
    write_config(
        home / ".config" / "Code" / "User" / "mcp.json",
        filesystem={"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "~/notes"]},
        sums={"command": "python", "args": ["~/sums.py"]},
        github={"url": "https://api.githubcopilot.com/mcp/"},
    )
    return project


async def save(deck, name, *, dark):
    theme.apply(QApplication.instance(), dark=dark)
    await asyncio.sleep(0.6)
    deck.window.grab().save(str(IMAGES / f"{name}.png"))


async def chat(deck):
    """With the tests' scripted model."""
    with ChatModel() as model:
        models.choose(deck.window.workspace.settings, models.ModelChoice(model.url, "scripted"))
        await deck.start("sums")
        deck.window.page.open_tab(AGENT)
        deck.window.page.tab(AGENT).rehearse([(deck.server("sums").key, "add")], "Sums")
        QTest.keyClicks(deck.widget("agentInput"), "Please calculate 2+3.")
        QTest.keyClick(deck.widget("agentInput"), Qt.Key_Return)
        await until(lambda: deck.window.findChild(QWidget, "agentContinue"))
        deck.window.dock.show_server_only()
        await save(deck, "agent-light", dark=False)
        await deck.window.page.tab(AGENT).shut_down()


async def story(project):
    window = MainWindow(project)
    window.resize(1440, 900)
    window.show()
    window.splitters["sidebar"].setSizes([272, 1168])
    window.splitters["traffic"].setSizes([540, 310])
    await window.workspace.load()
    deck = Deck(window)
    for name in ("tickets", "reports"):
        trust.grant(deck.server(name).definition)
    await deck.start("reports", expect="Error")
    await save(deck, "error-light", dark=False)
    await deck.start("tickets")
    await deck.call("get_ticket", id=7)
    deck.select("tools", "search_tickets")
    window.page.tools.pane.form.set_value(
        {"query": "login timeout", "state": "open", "labels": ["auth", "web"]}
    )
    await deck.call("search_tickets")
    await deck.sees_traffic("search_tickets")
    await asyncio.sleep(0.3)
    deck.widget("traffic").selectRow(deck.widget("traffic").model().rowCount() - 2)
    await save(deck, "window-dark", dark=True)
    await chat(deck)
    await window.shut_down()


def main():
    gc.disable()
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, MCP_DECK_HOME=f"{home}/deck", QT_QPA_PLATFORM="offscreen")
        os.environ.pop("XDG_CONFIG_HOME", None)
        theme.apply(QApplication([]), dark=True)
        loop = new_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(story(furnish(Path(home))))


if __name__ == "__main__":
    main()
