"""Other projects' servers, installed from the package registries."""

import json
import os
import shutil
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


@pytest.fixture
def chromium_flags(tmp_path):
    """Make Playwright's server use the system's chromium, which then can reach only 127.0.0.1."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    quiet = [
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    ]
    settings = tmp_path / "playwright.json"
    settings.write_text(json.dumps({"browser": {"launchOptions": {"args": quiet}}}))
    flags = ["--headless", "--executable-path", chromium, "--config", str(settings)]
    return flags + (["--no-sandbox"] if os.geteuid() == 0 else [])
