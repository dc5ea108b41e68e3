"""Other projects' servers, installed from the package registries."""

import os
import sys
from pathlib import Path

import pytest

from tests.peers.node import CACHE

REAL_HOME = Path.home()


@pytest.fixture(autouse=True)
def package_tools(home, monkeypatch):
    """Each test has its own home, but they share download caches and the machine's registry settings."""
    monkeypatch.setenv("UV_CACHE_DIR", str(CACHE / "uv"))
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    monkeypatch.setenv("npm_config_cache", str(CACHE / "npm"))
    monkeypatch.setenv("npm_config_userconfig", str(REAL_HOME / ".npmrc"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
