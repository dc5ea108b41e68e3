"""What tests of every layer use."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

SERVERS = Path(__file__).parent / "servers"
MCP_DECK = [sys.executable, "-m", "manager"]


def run_deck(*args, **options):
    """Runs the real command and returns its CompletedProcess, with text output."""
    command = [*MCP_DECK, *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=150, **options)


async def until(condition, seconds=60):
    """Waits for a condition while the loop runs, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.005)
    return value


def plain_server(*args, **entry):
    """A config entry for the server that breaks rules on demand."""
    return {"command": sys.executable, "args": [str(SERVERS / "plain.py"), *map(str, args)], **entry}


def write_config(path, **servers):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"servers": servers}, indent=2))
    return path


def recorded(*args):
    """The stored traffic, as the `traffic` command gives it."""
    return [json.loads(line) for line in run_deck("traffic", "--json", *args).stdout.split("\n")[:-1]]


def files_holding(folder, text):
    """Every file below the folder that holds the text. The app may be replacing files meanwhile."""
    assert Path(folder).is_dir()
    found = []
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(FileNotFoundError):
                if text.encode() in path.read_bytes():
                    found.append(path)
    return found


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
