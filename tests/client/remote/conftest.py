import asyncio

import pytest

from manager.client.remote import keeper, streamable
from tests.servers.faulty_http import Faulty


@pytest.fixture(autouse=True)
def local_and_impatient(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    for module in (keeper, streamable):
        monkeypatch.setattr(module, "BACK_OFF_SECONDS", (0.02, 0.05, 0.1, 0.2, 0.4, 0.4))


@pytest.fixture
def faulty():
    made = []

    def make(kind="handshake", **options):
        made.append(Faulty(kind, **options))
        return made[-1]

    yield make
    for remote in made:
        remote.release.set()
        remote.kill()


@pytest.fixture
async def connect(faulty, open_workspace):
    """Starts a server. Its `notes` are what it said about reconnecting."""
    failures = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: failures.append(context))

    async def started(remote, era=None, **entry):
        workspace = await open_workspace(s={"url": remote.url, **entry})
        server = workspace.find("s")
        server.close, server.notes = workspace.close, []
        server.changed.connect(lambda _: server.notes.append(getattr(server.state, "reconnecting", "")))
        await asyncio.wait_for(server.start(era), 60)
        return server

    yield started
    assert not failures
