import os
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = os.environ.get("MCP_DECK_TEST_PLATFORM", "offscreen")

import pytest
from hypothesis import HealthCheck, settings
from PySide6.QtWidgets import QApplication

from manager.ui import theme
from manager.ui.loop import new_loop

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_asyncio_loop_factories(config, item):
    """Async tests run on the window's loop, which has traps that plain asyncio lacks."""
    return {"qt": new_loop}


@pytest.fixture(scope="session", autouse=True)
def themed_app(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    theme.apply(qapp, dark=False)
    return QApplication.instance()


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
