import asyncio
import gc
import os
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = os.environ.get("MCP_DECK_TEST_PLATFORM", "offscreen")

import pytest
from hypothesis import HealthCheck, settings
from PySide6.QtWidgets import QApplication

from manager.ui import theme
from manager.ui.loop import new_loop
from tests.driver import Deck
from tests.support import write_config

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_asyncio_loop_factories(config, item):
    """Async tests run on the window's loop, which has traps that plain asyncio lacks."""
    return {"qt": loop_for_tests}


def loop_for_tests():
    """Qt also fires the loop's callbacks between a test's phases, when asyncio thinks no loop runs."""
    loop = new_loop()
    call_later = loop.call_later

    def as_running(callback, *args):
        before = asyncio._get_running_loop()
        asyncio._set_running_loop(loop)
        try:
            callback(*args)
        finally:
            asyncio._set_running_loop(before)

    loop.call_later = lambda delay, *call, context=None: call_later(delay, as_running, *call, context=context)
    return loop


@pytest.fixture(scope="session", autouse=True)
def themed_app(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    theme.apply(qapp, dark=False)
    return QApplication.instance()


@pytest.fixture(autouse=True)
def light_afterwards(themed_app):
    """The theme belongs to the application, which all tests of a process share."""
    light = theme.color("bg")
    yield
    if theme.color("bg") != light:
        theme.apply(themed_app, dark=False)


@pytest.fixture(scope="session", autouse=True)
def collected_by_hand():
    """As in the app: a Qt object that another thread collects would crash the run."""
    gc.disable()
    gc.freeze()


def pytest_runtest_logfinish():
    if gc.get_count()[0] > 50_000:
        gc.collect()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a home folder of its own, with our state in `deck` inside it."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith("XDG_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("MCP_DECK_HOME", str(folder / "deck"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return folder


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data."""
    folder = os.environ.get("MCP_DECK_TEST_DATA")
    if not folder:
        pytest.skip("MCP_DECK_TEST_DATA is not set")
    return Path(folder).resolve()


class Trusting:
    """Trusts every server, and accepts every form with its defaults."""

    can_answer = frozenset(["form"])

    async def responds(self, definition, question):
        from manager.client.questions import Answer, FormQuestion

        return (
            Answer("accept", question.defaults) if isinstance(question, FormQuestion) else Answer("decline")
        )

    async def trusts(self, definition):
        return True


@pytest.fixture
async def open_workspace(tmp_path):
    """Opens a workspace, with no window, on the given config entries."""
    from manager.workspace.context import Context
    from manager.workspace.workspace import Workspace

    opened = []

    async def open_with(**servers):
        workspace = Workspace(Context(tmp_path, Trusting()), [write_config(tmp_path / "mcp.json", **servers)])
        opened.append(workspace)
        await workspace.load()
        return workspace

    yield open_with
    for workspace in opened:
        await workspace.close()


@pytest.fixture
async def open_deck(tmp_path):
    """Opens the real window on the given config entries or, with none, on what it finds by itself."""
    from manager.ui.main_window import MainWindow

    opened, failures = [], []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: failures.append(context))

    async def open_with(**servers):
        window = MainWindow(tmp_path, [write_config(tmp_path / "mcp.json", **servers)] if servers else [])
        opened.append(window)
        window.resize(1440, 900)
        window.show()
        window.activateWindow()
        await window.workspace.load()
        return Deck(window)

    yield open_with
    for window in opened:
        await window.shut_down()
        window.deleteLater()
    assert not failures
