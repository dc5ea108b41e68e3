"""What tests of every layer use."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path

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
