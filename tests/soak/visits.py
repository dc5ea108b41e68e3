"""Short visits to the real window, each in a process of its own: python -m tests.soak.visits NAME CONFIG

The config has the plain server, as `it`. A visit prints what it saw as JSON.
"""

import asyncio
import json
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from tests.soak.real_app import in_real_app
from tests.support import until


def dialogs(deck):
    return [each for each in deck.window.findChildren(QDialog) if each.isVisible()]


def words(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


async def use(deck):
    await deck.start("it")
    results = [await deck.call("flood", count=2000), await deck.call("big", size=3_000_000)]
    results.append(await deck.call("echo", text="still here"))
    deck.window.dock.show_filter("tool:echo")
    await deck.sees_traffic("still here")
    return {"results": results, "dialogs": list(map(words, dialogs(deck))), "shown": words(deck.window)}


async def use_without_disk(deck):
    seen = await use(deck)
    await until(lambda: deck.window.workspace.traffic.fault in words(deck.window), 20)
    return seen | {"fault": deck.window.workspace.traffic.fault}


async def use_beside_another(deck):
    await deck.start("it")
    print("ready", flush=True)
    await asyncio.to_thread(input)
    for number in range(10):
        deck.window.workspace.settings.set(f"{sys.argv[3]}{number}", number)
        await deck.call("flood", count=500)
    await deck.call("echo", text=f"from {sys.argv[3]}")
    deck.window.dock.show_filter("tool:echo")
    await deck.sees_traffic("from left")
    await deck.sees_traffic("from right")
    workspace = deck.window.workspace
    return {
        "dialogs": list(map(words, dialogs(deck))),
        "faults": [workspace.traffic.fault, workspace.history.fault],
    }


async def meet_errors(deck):
    await deck.start("it")
    secret = deck.server("it").run.launch.env["API_TOKEN"]
    ticks = []

    def in_slot():
        ticks.append(1)
        raise ValueError(f"slot {len(ticks)} {secret}")

    def refuse():
        raise DeckError("Not now.")

    def in_thread():
        raise KeyError(f"thread {secret}")

    async def in_task():
        raise OSError(f"task {secret} {'x' * 100_000}")

    async def more_ticks():
        goal = len(ticks) + 20
        await until(lambda: len(ticks) > goal)

    timer = QTimer(deck.window, interval=5)
    timer.timeout.connect(in_slot)
    timer.timeout.connect(refuse)
    timer.start()
    spawn(in_task())
    threading.Thread(target=in_thread).start()
    await more_ticks()
    opened = len(dialogs(deck))
    deck.widget("copyReport").click()
    for dialog in dialogs(deck):
        dialog.reject()
    await more_ticks()
    timer.stop()
    return {
        "dialogs": [opened, len(dialogs(deck))],
        "report": QApplication.clipboard().text(),
        "result": await deck.call("echo", text="still here"),
    }


async def visit(deck):
    print(json.dumps(await globals()[sys.argv[1]](deck)))


if __name__ == "__main__":
    sys.exit(in_real_app(Path(sys.argv[2]), visit) or 0)
