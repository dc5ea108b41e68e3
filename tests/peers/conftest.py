"""Other projects' servers, installed from the package registries."""

import os
import sys
from pathlib import Path

import pytest

REAL_HOME = Path.home()


@pytest.fixture(autouse=True)
def package_tools(home, monkeypatch):
    """Each test has its own home, but they share download caches and the machine's registry settings."""
    cache = REAL_HOME / ".cache" / "mcp-deck-tests"
    monkeypatch.setenv("UV_CACHE_DIR", str(cache / "uv"))
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    monkeypatch.setenv("npm_config_cache", str(cache / "npm"))
    monkeypatch.setenv("npm_config_userconfig", str(REAL_HOME / ".npmrc"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
