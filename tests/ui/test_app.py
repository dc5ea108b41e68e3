"""The window as a process of its own: however it ends, nothing is left."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import MCP_DECK, SERVERS, is_gone, recorded, until, write_config

STUBBORN = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(120)"

CLOSE_ON_INPUT = """
import sys
from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication
from manager.cli.main import main

app = QApplication([])
notifier = QSocketNotifier(0, QSocketNotifier.Type.Read)
notifier.activated.connect(lambda: (notifier.setEnabled(False), app.closeAllWindows()))
main()
"""


@pytest.mark.parametrize("ending", ["close", signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
async def test_no_process_outlives_the_window(tmp_path, ending):
    script = '"$0" -c "$1" & setsid "$0" -c "$1" & exec "$0" "$2"'
    entry = {"command": "sh", "args": ["-c", script, sys.executable, STUBBORN, str(SERVERS / "plain.py")]}
    config = write_config(tmp_path / "mcp.json", demo=entry)
    program = [sys.executable, "-c", CLOSE_ON_INPUT] if ending == "close" else MCP_DECK
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*program, "--config", config, "--start", "demo"], **pipes) as app:
        try:
            await until(lambda: "tools/list" in [record["method"] for record in recorded()])
            family = [process.pid for process in psutil.Process(app.pid).children(recursive=True)]
            assert len(family) >= 3
            if ending != "close":
                app.send_signal(ending)
            _, errors = app.communicate("\n", timeout=30)
        finally:
            app.kill()
    assert app.returncode == (-9 if ending == signal.SIGKILL else 0)
    assert "Traceback" not in errors
    await until(lambda: all(map(is_gone, family)), seconds=15)
