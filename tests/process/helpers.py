import sys
from pathlib import Path

import psutil
import pytest

FAMILY = (sys.executable, "-I", "-S", str(Path(__file__).with_name("family.py")))
RELATIVES = ("plain", "stubborn", "group", "session", "quiet", "orphan")

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses fork, signals or sh")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def script(path, text="#!/bin/sh\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(0o755)
    return path
