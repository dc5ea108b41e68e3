"""Servers that are reached through a SOCKS5 proxy."""

import json
import socket

import pytest

from manager.client.remote import lookout, wire
from manager.workspace.states import Failed
from tests.client.remote.calls import every_kind, text_of
from tests.servers.socks import socks_proxy
from tests.support import recorded, until

PASSWORD = "hunter2222"


@every_kind
@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
async def test_a_call_goes_through_and_the_proxy_resolves_the_name(
    faulty, connect, monkeypatch, kind, scheme
):
    remote = faulty(kind)
    with socks_proxy(("me", PASSWORD)) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:{PASSWORD}@{proxy.address}")
        server = await connect(remote, url=remote.url.replace("127.0.0.1", "localhost"))
        assert await text_of(server.call_tool("echo", {})) == "{}"
        await server.close()
    assert set(proxy.asked) == {"localhost"}
    assert PASSWORD not in json.dumps(recorded())


async def test_an_idle_server_that_dies_behind_the_proxy_ends_in_error(faulty, connect, monkeypatch):
    monkeypatch.setattr(lookout, "NEAR_KNOCK_SECONDS", 0.02)
    remote = faulty(unasked=False)
    with socks_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        server = await connect(remote)
        await until(lambda: server.tools.items and remote.verbs("GET"))
        remote.kill()
        await until(lambda: isinstance(server.state, Failed))
    assert server.state.diagnosis.cause == f"The proxy cannot reach 127.0.0.1:{remote.port}"


@pytest.mark.parametrize("login", ["", f"me:{PASSWORD}@"])
async def test_a_refused_login_is_blamed_on_the_proxy(faulty, connect, monkeypatch, login):
    remote = faulty()
    with socks_proxy(("me", "another")) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{login}{proxy.address}")
        found = (await connect(remote)).state.diagnosis
    assert found.kind == "proxy" and "password" in found.advice
    assert PASSWORD not in repr(found)
    assert not remote.seen


async def test_a_proxy_that_never_answers_ends_the_start(faulty, connect, monkeypatch):
    monkeypatch.setattr(wire, "TIMEOUT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{silent.getsockname()[1]}")
        assert (await connect(faulty())).state.diagnosis.kind == "proxy"


async def test_another_kind_of_proxy_is_refused_by_name(faulty, connect, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:1")
    assert "socks5://" in (await connect(faulty())).state.diagnosis.cause
