"""The window's process, from first paint to the last server's end."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLoggingCategory
from PySide6.QtWidgets import QApplication

from manager.base import keychain
from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.ui import theme
from manager.ui.error_report import ErrorReporter
from manager.ui.garbage import Collector
from manager.ui.layout_memory import LayoutMemory
from manager.ui.loop import new_loop
from manager.ui.main_window import MainWindow

# Qt calls into Python for every cell that it paints, and each call waits this long for a busy thread.
SWITCH_INTERVAL_SECONDS = 0.0002
LIST_FIRST_SECONDS = 0.03
PAINT_FIRST_SECONDS = 0.05


def run(folder: Path, config_files: Sequence[Path], start: Sequence[str]) -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    app = QApplication.instance() or QApplication(["mcp-deck"])
    assert isinstance(app, QApplication)
    QLoggingCategory.setFilterRules("qt.text.font.db=false")  # a line for each glyph that no font has
    app.setApplicationName("MCP Deck")
    app.setDesktopFileName("mcp-deck")
    app.setQuitOnLastWindowClosed(False)  # the servers are stopped first
    collector = Collector(app)
    theme.prepare(app)
    loop = new_loop()
    asyncio.set_event_loop(loop)
    window = MainWindow(folder, config_files)
    memory = LayoutMemory(window, with_selection=not start)
    _follow_theme(app, window)  # only now: under a style sheet, each widget is styled anew for every parent
    _report_errors(window, loop)
    _close_on_signals(window, loop)
    life = loop.create_task(_live(window, start, memory, collector))
    life.add_done_callback(lambda _: loop.stop())
    while not life.done():
        loop.run_forever()
        window.closed.set()  # the desktop can end Qt's loop, at log-out for one
    keychain.stop_waiting()
    loop.close()
    life.result()


async def _live(window: MainWindow, start: Sequence[str], memory: LayoutMemory, collector: Collector) -> None:
    listed = asyncio.Event()
    window.workspace.listed.connect(listed.set)
    opening = spawn(_open(window, start, memory))
    opening.add_done_callback(lambda _: collector.begin())
    following = [spawn(window.workspace.follow_configs()), spawn(_follow_traffic(window))]
    with suppress(TimeoutError):  # usual configs are read by then, and the first frame holds the list
        await asyncio.wait_for(listed.wait(), LIST_FIRST_SECONDS)
    window.show()
    await window.closed.wait()
    for task in (opening, *following):
        task.cancel()
    memory.save()
    await window.shut_down()


async def _open(window: MainWindow, start: Sequence[str], memory: LayoutMemory) -> None:
    workspace = window.workspace
    try:
        await workspace.load()
        _start_named(window, start)
    except DeckError as error:
        sys.excepthook(DeckError, error, None)
    await asyncio.sleep(PAINT_FIRST_SECONDS)
    QApplication.setWindowIcon(theme.icon())  # only now: it loads Qt's SVG library
    await window.page.tools.prepare()
    memory.restore_panes()
    window.keychain_notice.follow(spawn(_start_chosen(window)))
    await workspace.prepare()
    if not workspace.config_files:
        with suppress(DeckError):  # a read-only home is no reason for a dialog at every launch
            workspace.settings.note_folder(workspace.folder)


def _start_named(window: MainWindow, names: Sequence[str]) -> None:
    """One wrong name stops no other. Raises for all that the command line asked for in vain."""
    workspace, faults = window.workspace, list[str]()
    for name in reversed(names):
        try:
            server = workspace.find(name)
        except DeckError as error:
            faults.insert(0, str(error))
        else:
            window.sidebar.select(server)
            window.keychain_notice.follow(spawn(server.start()))
    if faults:
        raise DeckError("\n\n".join(faults))
    if workspace.servers:  # or else the empty window says it
        workspace.catalog.require_readable()


async def _start_chosen(window: MainWindow) -> None:
    if outcome := await window.workspace.start_chosen():
        window.notify(outcome)


async def _follow_traffic(window: MainWindow) -> None:
    await asyncio.sleep(4 * PAINT_FIRST_SECONDS)
    await window.workspace.follow_traffic()


def _follow_theme(app: QApplication, window: MainWindow) -> None:
    settings = window.workspace.settings
    with suppress(DeckError):  # loading the workspace reports it
        settings.load()

    def follow() -> None:
        theme.follow(settings.get(theme.SETTING))

    follow()
    app.styleHints().colorSchemeChanged.connect(follow)


def _report_errors(window: MainWindow, loop: asyncio.AbstractEventLoop) -> None:
    reporter = ErrorReporter(window, window.workspace)

    def on_loop_error(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            reporter.report(error)

    loop.set_exception_handler(on_loop_error)
    sys.excepthook = lambda _kind, error, _trace: reporter.report(error)


def _close_on_signals(window: MainWindow, loop: asyncio.AbstractEventLoop) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # the Job object ends the servers
    else:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(number, window.closed.set)
