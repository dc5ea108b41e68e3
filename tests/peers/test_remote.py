"""Other projects' servers over HTTP, from the window and from the command line."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from manager.traffic.settings import open_store
from tests.peers.node import installed, on_loopback
from tests.support import MCP_DECK, recorded, run_deck, until, write_config
from tests.workspace.problems.support import analysed

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

SDK_SERVER = Path(__file__).with_name("sdk_server.py")
SDK_1 = ["uv", "run", "--isolated", "--no-project", "--with=mcp<2", "python"]
HANDSHAKE, STATELESS = "2025-11-25", "2026-07-28"
# program, transport, the era that is chosen, the revision that results
PEERS = [
    ("everything", "http", "auto", HANDSHAKE),
    ("everything", "sse", "auto", HANDSHAKE),
    ("sdk1", "http", "auto", HANDSHAKE),
    ("sdk1", "sse", "auto", HANDSHAKE),
    ("sdk2", "http", "handshake", HANDSHAKE),
    ("sdk2", "http", "auto", STATELESS),
]


@dataclass
class Peer:
    entry: dict
    era: str
    revision: str
    log: Path
    add: str = "add"
    work: str = "work"
    greet: str = "greet"

    def heard_the_cancel(self):
        """server-everything does not say, so there it is enough that the cancel was sent."""
        if self.work == "work":
            return "work was cancelled" in self.log.read_text()
        return any(record["method"] == "notifications/cancelled" for record in recorded())


@contextmanager
def listening(command, environment, log):
    """Runs a server that takes its port from PORT, and gives the port once it listens there."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with log.open("wb") as output:
        environment = os.environ | environment | {"PORT": str(port)}
        root = psutil.Popen(command, env=environment, stdout=output, stderr=output)

    def family():
        return [root, *root.children(recursive=True)]

    def addresses():
        with suppress(psutil.NoSuchProcess):
            return [tuple(c.laddr) for p in family() for c in p.net_connections() if c.status == "LISTEN"]

    try:
        while not (found := addresses()):
            assert root.poll() is None, log.read_text()
            time.sleep(0.05)
        assert found == [("127.0.0.1", port)]
        yield port
    finally:
        for process in family() if root.poll() is None else ():
            process.kill()
        root.wait()


@pytest.fixture(params=PEERS, ids=lambda peer: "-".join(peer[:3]))
def peer(request, package_tools, tmp_path):
    program, transport, era, revision = request.param
    environment, tools, log = {}, (), tmp_path / "peer.log"
    if program == "everything":
        environment = on_loopback(request.getfixturevalue("shared"))
        folder = installed("@modelcontextprotocol/server-everything", "2026.8.31")
        command = ["node", folder / "dist/index.js", "sse" if transport == "sse" else "streamableHttp"]
        tools = ("get-sum", "trigger-long-running-operation", "trigger-elicitation-request")
    else:
        python = SDK_1 if program == "sdk1" else [sys.executable]
        command = [*python, SDK_SERVER, "sse" if transport == "sse" else "streamable-http"]
    with listening(command, environment, log) as port:
        url = f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
        yield Peer({"type": transport, "url": url}, era, revision, log, *tools)


async def test_from_the_window(peer, open_deck):
    deck = await open_deck(peer=peer.entry)
    server = deck.server("peer")
    server.choose_era(peer.era)
    await deck.start("peer")
    assert server.state.info.revision == peer.revision
    assert "is 5" in await deck.call(peer.add, a=2, b=3)

    await deck.run(peer.greet)
    dialog = await deck.dialog("elicitation")
    deck.fill(name="Ada")
    deck.click(dialog.accept_button)
    assert "Name: Ada" in bytes((await server.last_calls[peer.greet].wait()).result).decode()

    assert "completed" in await deck.call(peer.work, duration=0.2, steps=2)
    await deck.run(peer.work, duration=300, steps=3000)
    await until(lambda: " of 3,000" in deck.widget("result").accessibleDescription())
    server.last_calls[peer.work].cancel()
    assert (await deck.result()).startswith("Cancelled")
    await until(peer.heard_the_cancel)

    assert "is 9" in await deck.call(peer.add, a=4, b=5)
    deck.click("startStop")
    await deck.sees_status("peer", "Stopped")
    assert [problem.sentence for problem in analysed(deck.window.workspace.traffic)] == []


async def test_from_the_command_line(peer, tmp_path):
    def output(*args):
        done = run_deck(*args, "--protocol", peer.era)
        assert done.returncode == 0, done.stderr
        return done.stdout

    url, config = peer.entry["url"], write_config(tmp_path / "mcp.json", peer=peer.entry)
    assert peer.work in output("tools", "peer", "--config", config)
    assert "is 5" in output("call", url, peer.add, "a=2", "b=3")  # a bare URL, so it finds the transport
    assert "Name: Ada" in output("call", url, peer.greet, "--input", "name=Ada")

    command = [*MCP_DECK, "call", url, peer.work, "duration=300", "steps=3000", "--protocol", peer.era]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as call:
        try:
            await until(lambda: any(record["method"] == "notifications/progress" for record in recorded()))
        finally:
            call.send_signal(signal.SIGINT)
    assert call.returncode == 130
    await until(peer.heard_the_cancel)

    store = open_store()
    try:
        assert [problem.sentence for problem in analysed(store)] == []
    finally:
        store.close()
