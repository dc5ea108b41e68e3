import asyncio
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from manager.base.launch import Launch
from manager.process import login_shell
from manager.process.server_process import ServerProcess


@pytest.fixture(autouse=True)
def terminal(monkeypatch):
    """Started from a terminal, by a person whose login shell has nothing to add."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("SHELL", "/usr/bin/false")
    monkeypatch.setattr(login_shell, "_answers", {})


@pytest.fixture
async def start():
    """Starts a server. The result has `process`, and its output so far in `out` and `err`."""
    started = []

    async def start(command, *args, **options):
        out, err = bytearray(), bytearray()
        launch = Launch(command=str(command), args=tuple(map(str, args)), **options)
        started.append(await ServerProcess.spawn(launch, out.extend, err.extend))
        return SimpleNamespace(process=started[-1], out=out, err=err)

    yield start
    await asyncio.gather(*(process.stop() for process in started))


@pytest.fixture
def family():
    """Turns the output of family.py into processes by name, and kills them after the test."""
    met = []

    def family(output):
        named = {name: psutil.Process(int(pid)) for name, pid in map(str.split, output.decode().splitlines())}
        met.extend(named.values())
        return named

    yield family
    for process in met:
        with suppress(psutil.NoSuchProcess):
            process.kill()
