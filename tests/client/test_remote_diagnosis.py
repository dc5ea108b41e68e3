import socket

import pytest

from manager.workspace.states import Failed, Running
from tests.servers.canned import canned, certificate

TOKEN = "tok-9f8e7d6c5b4a"
HTML = {"Content-Type": "text/html; charset=utf-8"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "node_extra_ca_certs"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def state_of(open_workspace):
    async def start(url, **entry):
        server = (await open_workspace(demo={"url": url, **entry})).find("demo")
        await server.start()
        return server.state

    return start


@pytest.fixture
def diagnosis_of(state_of):
    async def start(url, **entry):
        state = await state_of(url, **entry)
        assert isinstance(state, Failed)
        assert state.diagnosis.advice
        assert state.diagnosis.evidence
        return state.diagnosis

    return start


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("answer", "path", "entry", "kind", "words"),
    [
        ((401,), "/mcp", {"headers": {"Authorization": f"Bearer {TOKEN}"}}, "unauthorized", "rejected"),
        ((403,), "/mcp", {}, "forbidden", "HTTP 403"),
        ((421, {}, b"Invalid Host header"), "/mcp", {}, "host-refused", "allowed hosts"),
        ((404, HTML, b"<html>"), "/?a=1", {}, "not-found", "/mcp?a=1"),
        ((404,), "/mcp", {}, "not-found", "README"),
        ((405,), "/api", {}, "method-not-allowed", "`/mcp`"),
        ((405,), "/mcp", {"type": "sse"}, "wrong-transport", "--transport http"),
        ((429, {"Retry-After": "120"}), "/mcp", {}, "rate-limited", "in 2 min"),
        ((500, {}, b"KeyError: 'x'\nHTTP 401"), "/mcp", {}, "server-error", "| KeyError"),
        ((503, HTML), "/mcp", {}, "server-error", "gateway"),
        ((200, HTML, b"<!doctype html>"), "/", {}, "html-page", "web page"),
        ((200, {"Content-Type": "text/plain"}, b"ok"), "/", {}, "not-mcp", "| ok"),
    ],
)
async def test_an_answer_is_explained(diagnosis_of, answer, path, entry, kind, words):
    with canned(*answer) as server:
        found = await diagnosis_of(server.url + path, **entry)
    assert found.kind == kind
    assert words in str(found)


async def test_a_secret_that_a_refusal_echoes_is_masked(diagnosis_of):
    with canned(403, {}, f"{TOKEN} and q-5a4b3c2d1e are wrong".encode()) as server:
        found = await diagnosis_of(f"{server.url}/mcp?key=q-5a4b3c2d1e", headers={"X-Api-Key": TOKEN})
    assert "are wrong" in str(found)
    assert TOKEN not in repr(found)
    assert "5a4b3c2d1e" not in repr(found)


async def test_a_redirect_to_another_origin_is_named_and_not_followed(diagnosis_of):
    with canned() as other, canned(307, {"Location": f"{other.url}/mcp"}) as server:
        found = await diagnosis_of(server.url, headers={"X-Api-Key": TOKEN})
    assert (found.kind, found.command, other.requests) == ("redirect", f"{other.url}/mcp", [])


async def test_a_closed_port(diagnosis_of, closed_port):
    assert (await diagnosis_of(closed_port)).kind == "connection-refused"


async def test_an_unknown_host(diagnosis_of, monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert (await diagnosis_of("http://mcp.invalid/mcp")).cause == "The host mcp.invalid was not found"


async def test_https_to_a_plain_port(diagnosis_of):
    with canned() as server:
        found = await diagnosis_of(server.url.replace("http:", "https:") + "/mcp")
    assert (found.kind, found.command) == ("https-to-plain-port", f"{server.url}/mcp")


@pytest.mark.parametrize(
    ("made", "is_trusted", "kind"),
    [
        ({}, False, "certificate-untrusted"),
        ({"days": -1}, True, "certificate-expired"),
        ({"address": "127.0.0.2"}, True, "certificate-wrong-name"),
    ],
)
async def test_a_bad_certificate(diagnosis_of, tmp_path, made, is_trusted, kind):
    pem = certificate(tmp_path / "ca.pem", **made)
    with canned(pem=pem) as server:
        found = await diagnosis_of(server.url, **({"caFile": str(pem)} if is_trusted else {}))
    assert (found.kind, server.requests) == (kind, [])


@pytest.mark.parametrize(
    ("variable", "entry"), [("CA", {"caFile": "${env:CA}"}), ("NODE_EXTRA_CA_CERTS", {})]
)
async def test_a_named_certificate_is_trusted(state_of, tmp_path, monkeypatch, variable, entry):
    pem = certificate(tmp_path / "ca.pem")
    monkeypatch.setenv(variable, str(pem))
    with canned(pem=pem) as server:
        assert isinstance(await state_of(server.url, **entry), Running)


async def test_a_proxy_that_is_down_is_not_taken_for_the_server(diagnosis_of, closed_port, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", closed_port.replace("//", "//me:hunter2222@"))
    with canned() as server:
        found = await diagnosis_of(server.url)
    assert found.kind == "proxy"
    assert "hunter2222" not in repr(found)


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_proxy_that_refuses(diagnosis_of, closed_port, monkeypatch, scheme):
    with canned(407) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert (await diagnosis_of(closed_port.replace("http", scheme))).kind == "proxy"
