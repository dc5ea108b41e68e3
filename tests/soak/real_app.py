"""The window as the command starts it, with its collector, its watchers and its error reports."""

import sys
import traceback

from PySide6.QtCore import QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from manager.base.tasks import spawn
from manager.ui import app
from manager.ui.main_window import MainWindow
from tests.driver import Deck
from tests.support import until


def in_real_app(config, scenario):
    """Once in a process. Closes the window after the scenario, and returns its traceback if it failed."""
    failures = []

    async def drive():
        [window] = [each for each in application.topLevelWidgets() if isinstance(each, MainWindow)]
        try:
            await until(lambda: window.workspace.servers)
            await scenario(Deck(window))
        except Exception:
            failures.append(traceback.format_exc())
        window.close()

    def on_warning(_kind, _context, text):
        if not text.startswith("This plugin does not support"):  # the offscreen one
            print(text, file=sys.stderr)

    qInstallMessageHandler(on_warning)
    application = QApplication(["mcp-deck"])
    QTimer.singleShot(0, lambda: spawn(drive()))
    app.run(config.parent, [config], [])
    return "".join(failures)
